package e2e

import (
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const inlineEndpoints = "spec: {endpoints: Inline}"

func TestInlineEndpoints(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	one, two := instance("web", 1), instance("web", 2)
	f.keepRouted(one)
	addresses := f.virtualIPsByHost()

	t.Log("The WorkloadEntries of a running sink give way to inline endpoints.")
	f.patch(f.Sink(), inlineEndpoints)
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

	t.Log("A restart while the source is silent writes nothing.")
	f.patch(f.Source(), "spec: {pods: {replicas: 0}}")
	began = time.Now()
	f.crashPod(f.Sink())
	f.waitReady(f.Sink())
	f.patch(f.Source(), "spec: {pods: {replicas: 1}}")
	f.waitListings(2)
	f.wantNoIstioWrites(began)

	t.Log("The WorkloadEntries come back.")
	f.patch(f.Sink(), "spec: {endpoints: null}")
	f.waitObjectCount("workloadentry", 1)
	f.register(two)
	f.waitEndpoints("web", one, two)
}

// These are the cases of TestRouting: Istio must route both forms alike.
func TestInlineRouting(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{sink: routingRules, sidecar: xds.Options{Listeners: true}})
	f.SinkPatches = append(f.SinkPatches, inlineEndpoints)
	f.applyBridge()
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	for name, test := range map[string]func(*fixture){
		"subset": routesBySubset, "tag host": tagHostFailsOver, "split by tag": splitsByTag, "named ports": routesNamedPorts,
		"resolutions": resolvesEachWay, "VMs and pods": movesToPodsAndBack,
	} {
		t.Run(name, func(t *testing.T) { test(f.within(t)) })
	}
}
