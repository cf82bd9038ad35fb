package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const foreignServiceEntry = `
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: theirs}
spec:
  hosts: [%s]
  ports: [{name: http, number: 8080, protocol: HTTP}]
  resolution: STATIC
  endpoints: [{address: 203.0.113.9}]
`

func TestMappedObjects(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {resyncPeriod: 10s}"})
	t.Run("writes follow change", func(t *testing.T) { writesOnlyWhatChanged(f.within(t)) })
	t.Run("foreign host", func(t *testing.T) { leavesForeignHostAlone(f.within(t)) })
	t.Run("bad registration", func(t *testing.T) { reportsBadRegistration(f.within(t)) })
	t.Run("restart", func(t *testing.T) { keepsAddressAndPort(f.within(t)) })
}

func writesOnlyWhatChanged(f *fixture) {
	one, two := taggedInstance("calm", 1, 8080, "version|v1", "version|v2", "blue"), instance("calm", 2)
	f.register(one)
	f.waitEndpoints("calm", one)

	since := time.Now()
	slices.Reverse(one.Tags)
	noisy := one.Registration()
	noisy.Check.Output = "200 OK in 3 ms"
	f.must(f.Consul.Put(f.ctx(), noisy))
	// These come after it in the same service, so any write for it would be done before theirs.
	f.register(two)
	f.waitEndpoints("calm", one, two)
	f.deregister(two)
	f.waitEndpoints("calm", one)

	f.eventually(func(context.Context) error {
		var got []string
		for _, write := range f.istioWrites(since) {
			got = append(got, write.Verb+" "+write.Resource)
		}
		if want := []string{"create workloadentries", "delete workloadentries"}; !slices.Equal(got, want) {
			return fmt.Errorf("the writes are %v, want %v", got, want)
		}
		return nil
	})
}

func leavesForeignHostAlone(f *fixture) {
	host := f.host("taken")
	f.apply(fmt.Sprintf(foreignServiceEntry, host))
	f.waitHost(host, "203.0.113.9:8080")
	f.register(instance("taken", 1))
	if p := f.waitSinkProblem("taken", "HostClaimed"); !strings.Contains(p.Message, "theirs") {
		f.t.Errorf("the problem doesn't name the other ServiceEntry: %s", p.Message)
	}
	if entry := f.serviceEntryOf(host); entry.Name != "theirs" || entry.Generation != 1 || len(entry.Labels) > 0 {
		f.t.Errorf("the other ServiceEntry was touched: %+v", entry.ObjectMeta)
	}
	f.waitHost(host, "203.0.113.9:8080")

	f.delete(f.ref("serviceentry", "theirs"))
	f.waitEndpoints("taken", instance("taken", 1))
}

func reportsBadRegistration(f *fixture) {
	good, bad := instance("mixed", 1), instance("mixed", 2)
	bad.ID, bad.Port = "the-bad-one", 70000
	f.register(good, bad)
	f.waitEndpoints("mixed", good)
	if p := f.waitSinkProblem("mixed", "InvalidPort"); !strings.Contains(p.Message, bad.ID) || !strings.Contains(p.Message, "70000") {
		f.t.Errorf("the problem names neither the instance nor its port: %s", p.Message)
	}
	f.eventually(func(ctx context.Context) error {
		options := metav1.ListOptions{FieldSelector: "involvedObject.kind=IstioSink,reason=InvalidPort,type=Warning"}
		list, err := f.stack.Client.CoreV1().Events(f.Namespace).List(ctx, options)
		if err == nil && (len(list.Items) == 0 || !strings.Contains(list.Items[0].Message, bad.ID)) {
			return fmt.Errorf("no Kubernetes event names %s: %v", bad.ID, list.Items)
		}
		return err
	})
	pod := f.readyPod(f.Sink())
	f.eventually(func(ctx context.Context) error {
		metrics, err := pod.Metrics(ctx)
		problems, skipped := metrics.Sum("eventing_consul_sink_problems", "reason=InvalidPort"), metrics.Sum("eventing_consul_sink_skipped_instances")
		if err == nil && (problems != 1 || skipped != 1) {
			return fmt.Errorf("the metrics count %v problems and %v skipped instances, want 1 of each", problems, skipped)
		}
		return err
	})
}

func keepsAddressAndPort(f *fixture) {
	host := f.host("batch")
	first, second, third := taggedInstance("batch", 1, 21001), taggedInstance("batch", 2, 22002), taggedInstance("batch", 3, 23003)
	f.register(first)
	f.waitEndpoints("batch", first)
	before := f.serviceEntryOf(host)

	f.register(second)
	f.waitEndpoints("batch", first, second)
	f.deregister(first)
	f.waitCluster(host, first.Port, "", second.Endpoint())

	f.delete(f.ref("pod", f.readyPod(f.Sink()).Name))
	f.register(third)
	f.waitEndpoints("batch", second, third)
	f.deregister(second)
	f.waitCluster(host, first.Port, "", third.Endpoint())
	if after := f.serviceEntryOf(host); after.UID != before.UID || after.Generation != before.Generation {
		f.t.Errorf("the ServiceEntry changed from %v to %v", &before.Spec, &after.Spec)
	}
}
