package e2e

import (
	"context"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

func TestADrainTakesOneReplicaAtATime(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.waitObjectCount("poddisruptionbudget", 0)
	evict := func(ctx context.Context, pod pods.Pod, dryRun ...string) error {
		return f.stack.Client.CoreV1().RESTClient().Post().Namespace(f.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
			MaxRetries(0).Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{DryRun: dryRun}}).
			Do(ctx).Error()
	}
	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		f.scale(owner, 2)
		f.waitObjectCount("poddisruptionbudget", 1)
		both, err := f.stack.Pods.OwnedBy(f.ctx(), owner)
		f.must(err)
		// As on a full cluster, an evicted pod is not replaced.
		f.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {pods: 0}}}`)
		_, err = f.stack.Kubectl(f.ctx(), "patch", "-n", f.Namespace, "resourcequota/full", "--subresource=status", "--type=merge",
			"-p", `{"status": {"hard": {"pods": "0"}, "used": {"pods": "0"}}}`)
		f.must(err)
		f.eventually(func(ctx context.Context) error { return evict(ctx, both[0]) })
		if err := evict(f.ctx(), both[1]); !apierrors.IsTooManyRequests(err) {
			t.Errorf("the eviction of the last pod of %s gave %v, want a refusal", owner, err)
		}
		f.delete(f.ref("resourcequota", "full"))
		f.scale(owner, 1)
		f.waitObjectCount("poddisruptionbudget", 0)
	}

	t.Log("The controller's budget gives way to the user's, since a pod with two can't be evicted.")
	f.scale(f.Sink(), 2)
	f.waitObjectCount("poddisruptionbudget", 1)
	f.apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: mine},
  spec: {minAvailable: 1, selector: {matchLabels: {app.kubernetes.io/component: sink}}}}`)
	f.waitGone(f.ref("poddisruptionbudget", "istiosink-istio"))
	f.eventually(func(ctx context.Context) error { return evict(ctx, f.readyPod(f.Sink()), metav1.DryRunAll) })
}

func TestAllPodsStayOutOfTheMesh(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	for _, ref := range []kube.Ref{f.ref("deployment", "consulsource-consul"), f.ref("deployment", "istiosink-istio"), controllerDeployment} {
		labels := readAs[appsv1.Deployment](f, ref).Spec.Template.Labels
		if got := fmt.Sprint(labels["sidecar.istio.io/inject"], " ", labels["istio.io/dataplane-mode"]); got != "false none" {
			t.Errorf("the pods of %s are labelled %q", ref, labels)
		}
	}
}
