//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const handovers = 3

// The times that this logs are the manual's figures for a handover in real pods.
func TestPlannedHandoverLosesNothing(t *testing.T) {
	needCurrent(t)
	rollOut := func(b *bridge, component string, _ []corev1.Pod) {
		b.kubectl("rollout", "restart", "deployment/"+workloads[component])
	}
	for _, way := range []struct {
		name     string
		replicas int
		replace  func(b *bridge, component string, old []corev1.Pod)
	}{
		{"rollout of one", 1, rollOut},
		{"rollout of two", 2, rollOut},
		// Until its replacement is ready, the sink's Service has only a terminating pod.
		{"eviction of one", 1, func(b *bridge, _ string, old []corev1.Pod) { must(b.t, evict(step(b.t), old[0])) }},
	} {
		t.Run(way.name, func(t *testing.T) {
			pods := fmt.Sprintf("spec: {pods: {replicas: %d}}", way.replicas)
			b := startBridge(t, patches{"ConsulSource": pods, "IstioSink": pods})
			checkKept := b.guard(b.carry("web"))
			for _, component := range []string{"adapter", "sink"} {
				for range handovers {
					old := b.waitPods(component, way.replicas)
					delays := b.delaysDuring(func() {
						way.replace(b, component, old)
						b.waitEnded(old...)
						b.waitPods(component, way.replicas)
					})
					t.Logf("The %s: of %d changes, the median took %s and the slowest %s", component, len(delays), median(delays), slices.Max(delays))
				}
			}
			checkKept()
		})
	}
}

// delaysDuring flips a check for as long as the work lasts, and times each flip from Consul to the sidecar.
// Each follows as soon as the last has arrived, so no pause can fall between two.
func (b *bridge) delaysDuring(work func()) (delays []time.Duration) {
	b.t.Helper()
	steady, flipping := b.instance("flip", 1), b.instance("flip", 2)
	b.register(steady, flipping)
	b.waitEndpoints(steady, flipping)

	ctx := step(b.t)
	working, done := context.WithCancel(ctx)
	defer done()
	var group errgroup.Group
	group.Go(func() error {
		for working.Err() == nil {
			for _, status := range []string{api.HealthCritical, api.HealthPassing} {
				want := hasOnly(steady)
				if status == api.HealthPassing {
					want = hasOnly(steady, flipping)
				}
				delay, err := b.timeChange(ctx, flipping.WithStatus(status), want)
				if err != nil {
					return err
				}
				delays = append(delays, delay)
			}
		}
		return nil
	})
	work()
	done()
	must(b.t, group.Wait())
	return delays
}

func (b *bridge) timeChange(ctx context.Context, instance consul.Instance, want xds.Condition) (time.Duration, error) {
	if err := shared.consul.Register(ctx, instance); err != nil {
		return 0, err
	}
	start := time.Now()
	arrived, err := b.sidecar.WaitUntil(ctx, want)
	if err != nil {
		return 0, fmt.Errorf("a change to %s didn't reach the sidecar: %w", instance.Status, err)
	}
	return arrived.Sub(start).Round(time.Millisecond), nil
}

func median(durations []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(durations))[len(durations)/2]
}
