package e2e

import (
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
)

func TestInlineEndpoints(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	one, two := instance("web", 1), instance("web", 2)
	f.keepRouted(one)
	addresses := f.virtualIPsByHost()

	t.Log("The WorkloadEntries of a running sink give way to inline endpoints.")
	f.patch(f.Sink(), "spec: {endpoints: Inline}")
	f.waitObjectCount("workloadentry", 0)
	if got := f.virtualIPsByHost(); got[f.host("web")][0] != addresses[f.host("web")][0] {
		t.Errorf("the virtual IPs went from %v to %v", addresses, got)
	}

	t.Log("Each change is one write.")
	began := time.Now()
	f.register(two)
	f.waitEndpoints("web", one, two)
	f.register(two.WithStatus(api.HealthCritical))
	f.waitEndpoints("web", one)
	f.waitListings(1)
	if writes := f.istioWrites(began); len(writes) != 2 {
		t.Errorf("two changes took the writes %v", writes)
	}
	if tracked := f.serviceEntryOf(f.host("web")).ManagedFields; len(tracked) > 0 {
		t.Errorf("the API server still tracks the fields of a host that each change rewrites: %v", tracked)
	}

	t.Log("A restart while the source is silent writes nothing.")
	adapter := f.readyPod(f.Source())
	f.patch(f.Source(), "spec: {pods: {replicas: 0}}")
	f.waitExit(adapter)
	began = time.Now()
	f.crashPod(f.Sink())
	f.waitReady(f.Sink())
	f.patch(f.Source(), "spec: {pods: {replicas: 1}}")
	f.waitListings(2)
	f.wantNoIstioWrites(began)

	t.Log("The WorkloadEntries come back.")
	f.patch(f.Sink(), "spec: {endpoints: WorkloadEntries}")
	f.waitObjectCount("workloadentry", 1)
	f.register(two)
	f.waitEndpoints("web", one, two)
}
