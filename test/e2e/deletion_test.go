package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"knative.dev/pkg/kmeta"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

const twoReplicas = "spec: {pods: {replicas: 2}}"

// deleteBridge returns once the source and the sink are gone.
func (f *fixture) deleteBridge(cascade string) {
	f.t.Helper()
	_, err := f.stack.Kubectl(f.ctx(), "delete", "-n", f.Namespace, "--cascade="+cascade, "consulsource/consul", "istiosink/istio")
	f.must(err)
}

// holdForegroundDeletion deletes the source, and returns when only a finalizer of the test's keeps it.
func (f *fixture) holdForegroundDeletion() {
	f.t.Helper()
	f.patch(f.Source(), "metadata: {finalizers: [example.com/hold]}")
	_, err := f.stack.Kubectl(f.ctx(), "delete", "-n", f.Namespace, "--cascade=foreground", "--wait=false", "consulsource/consul")
	f.must(err)
	f.eventually(func(context.Context) error {
		if finalizers := readAs[sources.ConsulSource](f, f.Source()).Finalizers; len(finalizers) > 1 {
			return fmt.Errorf("the source has the finalizers %q", finalizers)
		}
		return nil
	})
}

// workloadObjects lists what the controller has made, pods included.
func (f *fixture) workloadObjects() []string {
	f.t.Helper()
	names, err := f.stack.Kubectl(f.ctx(), "get", "-n", f.Namespace, "-l", "consul.knative.dev/workload", "-o", "name",
		"deployments,pods,services,secrets,serviceaccounts,roles,rolebindings,leases,poddisruptionbudgets")
	f.must(err)
	return strings.Fields(names)
}

func (f *fixture) waitNoWorkloadObjects() {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if left := f.workloadObjects(); len(left) > 0 {
			return fmt.Errorf("these are left: %q", left)
		}
		return nil
	})
}

func TestDeletionEndsUnderEveryCascadePolicy(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: twoReplicas, sink: twoReplicas})
	f.keepRouted(instance("steady", 1))
	f.scale(f.Source(), 2)
	f.scale(f.Sink(), 2)

	t.Log("What is orphaned stays, and a new source and sink adopt it.")
	before := f.workloadObjects()
	f.deleteBridge("orphan")
	if after := f.workloadObjects(); !slices.Equal(before, after) {
		t.Errorf("there were %q, and are %q", before, after)
	}
	for _, cascade := range []string{"foreground", "background"} {
		f.applyBridge()
		f.waitReady(f.Source(), f.Sink())
		t.Logf("A %s deletion takes all of it.", cascade)
		f.deleteBridge(cascade)
		f.waitNoWorkloadObjects()
	}
}

// Knative's controller keeps an EventType for each of a source's ceAttributes, and makes a deleted one again.
func TestASourceThatIsBeingDeletedStatesNoEventTypes(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	f.applySourceAlone("consul")
	f.waitReady(f.Source())
	if len(readAs[sources.ConsulSource](f, f.Source()).Status.CloudEventAttributes) == 0 {
		t.Fatal("the source states no event types to begin with")
	}
	f.holdForegroundDeletion()
	f.eventually(func(context.Context) error {
		if types := readAs[sources.ConsulSource](f, f.Source()).Status.CloudEventAttributes; len(types) > 0 {
			return fmt.Errorf("the source states %v", types)
		}
		return nil
	})
	f.waitNoWorkloadObjects()
	f.patch(f.Source(), "metadata: {finalizers: null}")
	f.waitGone(f.Source())
}

func TestDeletionOfANamespaceAndOfTheReleaseEnds(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	own := ownStack(t, stack.Options{})
	f := prepare(t, setup{stack: own})
	doomed := stack.Bridge{Namespace: "doomed", Consul: f.Consul}
	f.must(own.ApplyBridge(f.ctx(), doomed))
	f.must(own.WaitBridge(f.ctx(), doomed))
	f.delete(kube.Ref{Kind: "namespace", Name: doomed.Namespace})

	// This ends once the garbage collector knows the two kinds, which it couldn't learn after their CRDs have gone.
	f.applyBridge()
	f.deleteBridge("foreground")
	f.applyBridge()
	f.waitReady(f.Source(), f.Sink())

	// The controller goes at the same time as the CRDs, so nothing may wait for it.
	_, err := own.Kubectl(f.ctx(), "delete", "-k", "config")
	f.must(err)
	f.waitNoWorkloadObjects()
}

// The admission plugin OwnerReferencesPermissionEnforcement asks this of whoever makes a source's EventTypes.
func TestKnativesRolesMayBlockASourcesDeletionAndViewersMayNot(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	f.applySourceAlone("consul")
	source := readAs[sources.ConsulSource](f, f.Source())
	f.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: maker}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create]}]}`)
	for user, label := range map[string]string{"knative": "duck.knative.dev/source", "viewer": "rbac.authorization.k8s.io/aggregate-to-view"} {
		roles, err := f.stack.Client.RbacV1().ClusterRoles().List(f.ctx(), metav1.ListOptions{LabelSelector: label + "=true,app.kubernetes.io/name=eventing-consul"})
		f.must(err)
		bind := func(kind, role string) {
			f.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s-%[3]s},
  subjects: [{kind: User, name: %[1]s}], roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[2]s, name: %[3]s}}`, user, kind, role))
		}
		for _, role := range roles.Items {
			bind("ClusterRole", role.Name)
		}
		bind("Role", "maker")
		config := rest.CopyConfig(f.stack.Config)
		config.Impersonate.UserName = user
		client, err := kubernetes.NewForConfig(config)
		f.must(err)
		dependent := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: user, OwnerReferences: []metav1.OwnerReference{*kmeta.NewControllerRef(source)}}}
		f.eventually(func(ctx context.Context) error {
			_, err := client.CoreV1().ConfigMaps(f.Namespace).Create(ctx, dependent, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if user == "viewer" && !strings.Contains(fmt.Sprint(err), "cannot set blockOwnerDeletion") {
				return errors.Join(errors.New("a viewer was not refused by the admission plugin"), err)
			} else if user == "knative" {
				return err
			}
			return nil
		})
	}
}
