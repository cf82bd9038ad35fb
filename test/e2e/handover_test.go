package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

var (
	handoverServices  = flag.Int("handover-services", 10, "services of five instances in TestPlannedHandover")
	handoverEndpoints = flag.String("handover-endpoints", "WorkloadEntries", "the sink's endpoints in TestPlannedHandover")
)

// The times that this logs are the manual's figures for a handover.
func TestPlannedHandover(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{TLS: true}, sink: "spec: {endpoints: " + *handoverEndpoints + "}"})
	services := map[string][]consul.Instance{}
	for n := range *handoverServices * 5 {
		service := fmt.Sprint("service-", n/5)
		services[service] = append(services[service], instance(service, 1+n%5))
	}
	f.register(slices.Concat(slices.Collect(maps.Values(services))...)...)
	f.applyBridge()
	for service, instances := range services {
		f.waitEndpoints(service, instances...)
	}
	f.keepRouted(instance("toggled", 1))
	f.timeChanges("no handover", func() { time.Sleep(3 * time.Second) })

	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		evictHolder := func(holder pods.Pod) { f.must(f.stack.Delete(f.ctx(), f.ref("pod", holder.Name))) }
		f.handOver(owner, "eviction of the only pod", evictHolder)
		f.handOver(owner, "rollout", func(pods.Pod) { f.patch(owner, "spec: {pods: {labels: {rolled: out}}}") })
		f.scale(owner, 3)
		f.handOver(owner, "eviction beside standbys", evictHolder)
		f.scale(owner, 3)
		f.handOver(owner, "scale-in from 3 to 1", func(holder pods.Pod) {
			f.patch(f.ref("pod", holder.Name), `metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-1"}}`)
			f.patch(owner, "spec: {pods: {replicas: 1}}")
		})
	}

	t.Log("A holder that can have no successor doesn't wait for one.")
	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		holder := f.holderPod(owner)
		f.patch(owner, "spec: {pods: {replicas: 0}}")
		f.wantCleanExit(holder)
	}
}

func (f *fixture) scale(owner kube.Ref, replicas int) {
	f.t.Helper()
	f.patch(owner, fmt.Sprintf("spec: {pods: {replicas: %d}}", replicas))
	f.eventually(func(ctx context.Context) error {
		all, err := f.stack.Pods.OwnedBy(ctx, owner)
		if len(all) != replicas || slices.ContainsFunc(all, func(pod pods.Pod) bool { return !pod.Ready() }) {
			return errors.Join(fmt.Errorf("%s has %d pods, want %d that are Ready", owner, len(all), replicas), err)
		}
		return err
	})
}

// holderPod waits until a pod that isn't terminating holds the Lease, and is Ready.
func (f *fixture) holderPod(owner kube.Ref) (holder pods.Pod) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		name, _, _ := strings.Cut(ptr.Deref(readAs[coordinationv1.Lease](f, f.leaseOf(owner)).Spec.HolderIdentity, ""), "_")
		all, err := f.stack.Pods.OwnedBy(ctx, owner)
		i := slices.IndexFunc(all, func(pod pods.Pod) bool { return pod.Name == name && pod.Ready() })
		if i < 0 {
			return errors.Join(fmt.Errorf("the holder %q is no Ready pod of %s", name, owner), err)
		}
		holder = all[i]
		return nil
	})
	return holder
}

// handOver has the holder leave, and checks that it released the Lease only to a pod that was ready for it.
func (f *fixture) handOver(owner kube.Ref, how string, displace func(holder pods.Pod)) {
	f.t.Helper()
	holder := f.holderPod(owner)
	lease := readAs[coordinationv1.Lease](f, f.leaseOf(owner))
	history, err := f.stack.Client.CoordinationV1().Leases(f.Namespace).Watch(f.t.Context(),
		metav1.ListOptions{FieldSelector: "metadata.name=" + lease.Name, ResourceVersion: lease.ResourceVersion})
	f.must(err)
	defer history.Stop()
	f.timeChanges(owner.Kind+", "+how, func() {
		displace(holder)
		f.wantCleanExit(holder)
		f.holderPod(owner)
	})
	for event := range history.ResultChan() {
		if lease := event.Object.(*coordinationv1.Lease); *lease.Spec.HolderIdentity == "" {
			var handover struct{ Ready bool }
			text := lease.Annotations["consul.knative.dev/handover"]
			if err := json.Unmarshal([]byte(text), &handover); err != nil || !handover.Ready {
				f.t.Errorf("%s, %s: the Lease was released with no successor ready: %q", owner.Kind, how, text)
			}
			return
		}
	}
	f.t.Errorf("%s, %s: the Lease was not released", owner.Kind, how)
}

func (f *fixture) wantCleanExit(pod pods.Pod) {
	f.t.Helper()
	code := f.waitExit(pod)
	logs, err := pod.Logs()
	f.must(err)
	if code != 0 || strings.Contains(logs, "Stopping before another pod") || strings.Contains(logs, "The Lease can't be watched") {
		f.t.Errorf("%s ended with the code %d, and logged:\n%s", pod.Name, code, logs)
	}
}

// timeChanges makes one change in Consul after another during an action, and logs the longest that any took to be routed.
func (f *fixture) timeChanges(what string, action func()) {
	f.t.Helper()
	steady, toggled := instance("toggled", 1), instance("toggled", 2)
	ctx := f.ctx()
	var over atomic.Bool
	var changing errgroup.Group
	var longest time.Duration
	change := func(write func(context.Context, ...consul.Instance) error, want ...consul.Instance) error {
		began, routed := time.Now(), f.sidecar.Expect(xds.HasEndpoints(f.host("toggled"), endpoints(want)...))
		if err := write(ctx, toggled); err != nil {
			return err
		}
		arrived, err := routed.Wait(ctx)
		longest = max(longest, arrived.Sub(began))
		return err
	}
	changing.Go(func() (err error) {
		for err == nil && !over.Load() {
			err = errors.Join(change(f.Consul.Register, steady, toggled), change(f.Consul.Deregister, steady))
		}
		return err
	})
	action()
	over.Store(true)
	f.must(changing.Wait())
	f.t.Logf("time: %s: the slowest change was routed in %s", what, longest.Round(10*time.Millisecond))
}
