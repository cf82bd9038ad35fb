package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func (f *fixture) eventually(check func(context.Context) error) {
	f.t.Helper()
	ctx := f.ctx()
	f.must(poll.Until(ctx, func() error { return check(ctx) }))
}

// waitEndpoints waits until the sidecar has a service, with exactly these instances.
func (f *fixture) waitEndpoints(service string, instances ...consul.Instance) {
	f.t.Helper()
	f.waitHost(f.host(service), endpoints(instances)...)
}

// waitHost is waitEndpoints for any host and any address:port pairs.
func (f *fixture) waitHost(host string, want ...string) {
	f.t.Helper()
	if _, err := f.sidecar.WaitUntil(f.ctx(), xds.HasEndpoints(host, want...)); err != nil {
		view := f.sidecar.View()
		f.t.Fatalf("%s has endpoints %v, want %v: %v\nhosts: %v", host, view.Addresses(host), want, err, view.Hosts())
	}
}

// keepsEndpoints fails if the sidecar has anything but these instances at any time during a period.
func (f *fixture) keepsEndpoints(period time.Duration, service string, instances ...consul.Instance) {
	f.t.Helper()
	host, want := f.host(service), endpoints(instances)
	ctx, cancel := context.WithTimeout(f.t.Context(), period)
	defer cancel()
	holds := xds.HasEndpoints(host, want...)
	_, err := f.sidecar.WaitUntil(ctx, func(v *xds.View) bool { return !holds(v) })
	if !errors.Is(err, context.DeadlineExceeded) {
		f.must(err)
		f.t.Fatalf("%s did not keep endpoints %v, and now has %v", host, want, f.sidecar.View().Addresses(host))
	}
}

func (f *fixture) waitReady(refs ...kube.Ref) {
	f.t.Helper()
	f.must(f.stack.WaitReady(f.ctx(), refs...))
}

// waitReason waits until any condition of an object has a reason, and returns that condition.
func (f *fixture) waitReason(ref kube.Ref, reason string) kube.Condition {
	f.t.Helper()
	condition, err := f.stack.WaitCondition(f.ctx(), ref, kube.Condition{Reason: reason})
	f.must(err)
	return condition
}

func (f *fixture) waitEvent(matches ...recorder.Match) recorder.Event {
	f.t.Helper()
	event, err := f.events.Wait(f.ctx(), matches...)
	f.must(err)
	return event
}

// readyPod waits for a Ready pod of a source or a sink.
func (f *fixture) readyPod(owner kube.Ref) (pod pods.Pod) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		all, err := f.stack.Pods.OwnedBy(ctx, owner)
		i := slices.IndexFunc(all, pods.Pod.Ready)
		if i < 0 {
			return errors.Join(fmt.Errorf("%s has no Ready pod", owner), err)
		}
		pod = all[i]
		return nil
	})
	return pod
}

// istioWrites returns the writes to the namespace's ServiceEntries and WorkloadEntries since a time.
func (f *fixture) istioWrites(since time.Time) []kube.Write {
	f.t.Helper()
	writes, err := f.stack.Writes(kube.WriteFilter{
		Since: since, Namespace: f.Namespace, Resources: []string{"serviceentries", "workloadentries"},
	})
	f.must(err)
	return writes
}

func endpoints(instances []consul.Instance) []string {
	var addresses []string
	for _, instance := range instances {
		addresses = append(addresses, instance.Endpoint())
	}
	return addresses
}
