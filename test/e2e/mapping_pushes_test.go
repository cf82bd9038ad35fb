package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const narrowSidecar = `
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: default}
spec: {egress: [{hosts: ["./*.%s"]}]}
`

// This test isn't parallel, since istiod merges the pushes that all tests cause.
func TestDynamicPortsCauseNoFullPush(t *testing.T) {
	f := start(t, setup{sink: "spec: {services: [{name: inline, endpoints: Inline}]}", sidecar: xds.Options{Listeners: true}})
	f.apply(fmt.Sprintf(narrowSidecar, f.suffix()))
	services := []string{"objects", "inline"}
	// run leaves each service with the allocations from first to last, after adding or removing one.
	run := func(first, last int, change func(...consul.Instance), changed int) {
		t.Helper()
		allocation := func(service string, n int) consul.Instance { return taggedInstance(service, n, 20000+n*7919%12000) }
		for _, service := range services {
			change(allocation(service, changed))
		}
		for _, service := range services {
			var running []consul.Instance
			for n := first; n <= last; n++ {
				running = append(running, allocation(service, n))
			}
			f.waitEndpoints(service, running...)
		}
	}
	run(1, 1, f.register, 1)
	_, err := f.sidecar.WaitUntil(f.ctx(), func(v *xds.View) bool { return len(v.Hosts()) == len(services) })
	f.must(err)
	run(1, 2, f.register, 2)
	before := f.sidecar.View().Pushes

	run(1, 3, f.register, 3)
	for n := 1; n <= 3; n++ {
		run(n, n+3, f.register, n+3)
		run(n+1, n+3, f.deregister, n)
	}
	run(5, 6, f.deregister, 4)
	run(6, 6, f.deregister, 5)

	view := f.sidecar.View()
	if after := view.Pushes; after.CDS != before.CDS || after.LDS != before.LDS {
		t.Errorf("the pushes went from %+v to %+v, want more of EDS alone", before, after)
	}
	for _, service := range services {
		if ports := view.Ports(f.host(service)); len(ports) != 1 {
			t.Errorf("%s has the ports %v, want one", service, ports)
		}
	}
}

func TestAMachinesOwnNameNeedsNoResolution(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	onMachine := func(n int, resolvesTo string) consul.Instance {
		i := consul.Instance{Service: "web", Address: fmt.Sprintf("vm-%d.%s", n, f.domain()), NodeAddress: fmt.Sprint("192.0.2.", n), Port: 8080}
		f.stack.Pods.DNS.Set(i.Address, resolvesTo)
		return i
	}
	f.register(onMachine(1, "192.0.2.1"))
	f.waitHost(f.host("web"), "192.0.2.1:8080")

	t.Log("Neither a new machine nor a restart of the sink rewrites the host.")
	began := time.Now()
	f.register(onMachine(2, "192.0.2.2"))
	f.crashPod(f.Sink())
	f.waitListings(2)
	f.waitHost(f.host("web"), "192.0.2.1:8080", "192.0.2.2:8080")
	f.wantExplained("web", true)
	if writes := f.writes(began, "serviceentries"); len(writes) > 0 {
		t.Errorf("the host was written: %v", writes)
	}

	t.Log("A name that leads elsewhere stays with the proxy.")
	cloud := onMachine(3, "198.51.100.3")
	f.register(cloud)
	f.waitHost(f.host("web"), "192.0.2.1:8080", "192.0.2.2:8080", cloud.Endpoint())
}
