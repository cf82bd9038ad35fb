//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const guardedService = `
apiVersion: v1
kind: Service
metadata: {name: guarded}
spec: {selector: {app: guarded}, ports: [{name: http, port: 8080}]}
`

func withZtunnel(t *testing.T, test func(*mesh)) {
	t.Helper()
	if !hasZtunnel {
		t.Skip("ambient mode is left out, because ZTUNNEL_BIN names no ztunnel")
	}
	within(t, setup{}, test)
}

func TestAPodThatRegistersItselfKeepsMutualTLS(t *testing.T) {
	t.Parallel()
	withZtunnel(t, func(m *mesh) {
		m.apply(m.bridge.Namespace, strict)
		pod := m.register("orders", m.serve(m.addPod(podSpec{mode: ambient}).Machine, calls.HTTP, 8080))
		vm := m.addInstance("orders", calls.HTTP, 8080)
		if answer, err := calls.To(vm.Machine, calls.HTTP, pod.registered.Endpoint())(m.ctx()); err == nil {
			t.Fatalf("%s has answered a call in plain text", answer)
		}
		callers := m.addCallers(ambient)
		m.judge(callers, map[string]call{
			"by its name":    {protocol: calls.HTTP, to: "orders.service.consul:8080", reaches: servers(pod, vm)},
			"by its address": {protocol: calls.HTTP, to: pod.registered.Endpoint(), reaches: servers(pod)},
		}, "spec: {endpoints: Inline}")
		m.callSteadily(callers, calls.HTTP, "orders.service.consul:8080").wait(evenly(pod, vm))
	})
}

// The waypoint has an address, but doesn't run. So a call that is answered has skipped it.
func TestARegistrationAtAClusterIPLeavesItsWaypointInPlace(t *testing.T) {
	t.Parallel()
	withZtunnel(t, func(m *mesh) {
		m.eventually(func(ctx context.Context) error {
			return istiod.ApplyWaypoint(ctx, cluster.Cluster, m.apps, "waypoint.invalid")
		})
		m.apply(m.apps, guardedService)
		m.serve(m.addPod(podSpec{mode: ambient, labels: map[string]string{"app": "guarded"}}).Machine, calls.HTTP, 8080)
		service, err := cluster.Client.CoreV1().Services(m.apps).Get(m.ctx(), "guarded", metav1.GetOptions{})
		m.must(err)
		get := calls.To(m.addPod(podSpec{mode: ambient}).Machine, calls.HTTP, service.Spec.ClusterIP+":8080")
		m.waitAnswer(get)
		isGuarded := func(ctx context.Context) error {
			if answer, err := get(ctx); err == nil {
				return fmt.Errorf("%s has answered a call that skipped the waypoint", answer)
			}
			return nil
		}
		m.patch(kube.Ref{Kind: "service", Namespace: m.apps, Name: "guarded"}, "metadata: {labels: {istio.io/use-waypoint: waypoint}}")
		m.eventually(isGuarded)

		m.must(m.bridge.Consul.Register(m.ctx(), consul.Instance{Service: "guarded", Address: service.Spec.ClusterIP, Port: 8080}))
		m.turnOn("spec: {endpoints: WorkloadEntries}")
		m.must(isGuarded(m.ctx()))
	})
}
