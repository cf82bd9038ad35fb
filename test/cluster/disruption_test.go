//go:build cluster

package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestDrainLeavesAReplica(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, twoReplicas)
	checkKept := b.guard(b.carry("web"))
	pods := map[string][]corev1.Pod{"adapter": b.waitPods("adapter", 2), "sink": b.waitPods("sink", 2)}

	// As in a drain with no room elsewhere, no replacement can start.
	uncordon := cordonAll(t)
	for component, pair := range pods {
		// A new budget refuses everything until Kubernetes has counted its pods.
		eventually(t, func(ctx context.Context) error { return evict(ctx, pair[0]) })
		if err := evict(step(t), pair[1]); !apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause) {
			t.Errorf("the eviction of the second %s gave %v, want a refusal by its budget", component, err)
		}
	}
	for _, pair := range pods {
		b.waitEnded(pair[0])
	}
	b.carry("db")

	t.Log("Once the replacements run, the drain goes on")
	uncordon()
	for _, pair := range pods {
		eventually(t, func(ctx context.Context) error { return evict(ctx, pair[1]) })
	}
	b.carry("cache")

	t.Log("A lone replica doesn't block a drain")
	for component, owner := range map[string]kube.Ref{"adapter": b.source, "sink": b.sink} {
		must(t, cluster.Patch(step(t), owner, "spec: {pods: {replicas: 1}}"))
		lone := b.waitPods(component, 1)[0]
		eventually(t, func(ctx context.Context) error { return evict(ctx, lone) })
	}
	b.waitCount("poddisruptionbudget", none)
	b.carry("queue")
	checkKept()
}

func cordonAll(t *testing.T) (uncordon func()) {
	t.Helper()
	nodes := strings.Fields(kubectl(t, "get", "nodes", "--field-selector", "spec.unschedulable=false", "--output", "name"))
	uncordon = func() { kubectl(t, append([]string{"uncordon"}, nodes...)...) }
	t.Cleanup(uncordon)
	kubectl(t, append([]string{"cordon"}, nodes...)...)
	return uncordon
}

// evict asks once, where client-go would ask again for as long as it is refused.
func evict(ctx context.Context, pod corev1.Pod) error {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	return cluster.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("eviction").Body(eviction).MaxRetries(0).Do(ctx).Error()
}

func (b *bridge) waitEnded(pods ...corev1.Pod) {
	b.t.Helper()
	for _, pod := range pods {
		eventually(b.t, func(ctx context.Context) error {
			_, err := cluster.Client.CoreV1().Pods(b.namespace).Get(ctx, pod.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				return nil
			}
			return errors.Join(fmt.Errorf("%s is still there", pod.Name), err)
		})
	}
}
