//go:build cluster

package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// labelTests marks the namespaces that these tests have made, and so may delete.
const labelTests = "consul.knative.dev/cluster-tests"

// checkUnused refuses a cluster on which someone else has installed what the tests replace and delete.
func checkUnused(ctx context.Context) error {
	for _, name := range []string{systemNamespace, manualNamespace, knative.Namespace, istioNamespace, consulNamespace} {
		namespace, err := cluster.Client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		if namespace.Labels[labelTests] != "true" {
			return fmt.Errorf("the cluster has a namespace %s that these tests didn't make: give them a cluster of their own", name)
		}
	}
	return nil
}

// claimNamespace makes a namespace, or takes one that exists, and holds its pods to Pod Security's strictest level.
func claimNamespace(ctx context.Context, name string) error {
	namespace := applycorev1.Namespace(name).WithLabels(map[string]string{labelTests: "true", "pod-security.kubernetes.io/enforce": "restricted"})
	_, err := cluster.Client.CoreV1().Namespaces().Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: "cluster-tests"})
	return err
}

const ownerProbe = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: owner-probe}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: owner-probe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: owner-probe}
subjects: [{kind: User, name: owner-probe}]
`

// checkOwnerReferencesEnforced fails without that admission plugin, as the tests would then pass with rights missing.
// No API tells of it, so a user who lacks those rights tries a dry run.
func checkOwnerReferencesEnforced(ctx context.Context) error {
	if err := errors.Join(claimNamespace(ctx, consulNamespace), applyYAML(ctx, consulNamespace, ownerProbe)); err != nil {
		return err
	}
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate.UserName = "owner-probe"
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	create := func(owners ...metav1.OwnerReference) error {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "owner-probe", OwnerReferences: owners}}
		_, err := client.CoreV1().ConfigMaps(consulNamespace).Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	if err := poll.Until(ctx, func() error { return create() }); err != nil {
		return err
	}
	err = create(metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Name: "owner", UID: "owner", BlockOwnerDeletion: new(true)})
	switch {
	case err == nil:
		return errors.New("the API server must run with --enable-admission-plugins=OwnerReferencesPermissionEnforcement")
	case strings.Contains(err.Error(), "blockOwnerDeletion"):
		return nil
	}
	return err
}
