package faults

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

// Our Consul has no namespaces, partitions or peering, so these tests run against the proxy's model of them.

func TestEmptyNamespaceOrPartition(t *testing.T) {
	t.Parallel()
	for field, model := range map[string]func(string) faultproxy.Fault{"namespace": faultproxy.Namespace, "partition": faultproxy.Partition} {
		t.Run(field, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plainHTTP, consul.Options{ACL: true})
			r.proxy.Inject(model("team"))
			r.proxy.Inject(faultproxy.MarkFiltered(r.ManagementToken))
			r.follow(fmt.Sprintf("consul: {%s: team}", field))
			web := instance("web", 1)
			r.register(web)
			r.converges(soon, "the first service")

			t.Log("A lost permission empties the list too")
			r.Must(r.Token.SetRules(r.Ctx(), consul.ReadNodes))
			r.touch(web)
			r.waitDoubt()
			time.Sleep(5 * time.Second)
			r.keptEndpoints()
			r.Must(r.Token.SetRules(r.Ctx(), consul.ReadCatalog))
			r.WaitNoDoubt()

			r.deregister(web)
			r.converges(soon, "the removal of the last service")
			r.WaitNoDoubt()
		})
	}
}

// newPeeredRig returns a rig whose proxy stands before an importing Consul, which has a service of its own.
// The test writes to the exporting one, which is the peer "east".
func newPeeredRig(t *testing.T) (r *rig, endPeering func()) {
	t.Helper()
	importer := newRig(t, plainHTTP, consul.Options{})
	importer.register(instance("local", 1), instance("service-0", 200))
	exporter := newRig(t, plainHTTP, consul.Options{Datacenter: "dc2"})
	r = &rig{Rig: exporter.Rig, proxy: importer.proxy, mesh: importer.mesh}
	r.proxy.Inject(faultproxy.Peering("west", exporter.proxy))
	return r, r.proxy.Inject(faultproxy.Peering("east", exporter.proxy))
}

// There are more services than watches, and the importer's checks and nodes say nothing of the peer's.
func TestImportedServices(t *testing.T) {
	t.Parallel()
	r, _ := newPeeredRig(t)
	all := oneEach(30)
	r.register(all...)
	r.follow("consul: {peer: east, maxConnections: 40}")
	var data struct{ Peer string }
	r.Must(json.Unmarshal(r.mesh.latestData(), &data))
	if data.Peer != "east" {
		t.Errorf("an event names the peer %q, want east", data.Peer)
	}

	r.failChecks(all...)
	r.converges(soon, "failing checks")
	r.register(instance("new", 1))
	r.deregister(all[0], all[29])
	r.converges(soon, "a new service, and removals")
	r.keptEndpoints()

	r.deregister(append(all, instance("new", 1))...)
	r.converges(adapterrig.Patience, "a peer that exports nothing")
	r.WaitNoDoubt()
}

func TestUnknownPeerRemovesNothing(t *testing.T) {
	t.Parallel()
	r, endPeering := newPeeredRig(t)
	r.register(oneEach(3)...)
	r.follow("{consul: {peer: east}, resyncPeriod: 1s}")
	endPeering()
	r.proxy.CutConnections()
	r.WaitStatus("doubt that names the peer", func(s adapter.Status) bool { return s.Err != nil && strings.Contains(s.Err.Error(), "east") })
	time.Sleep(5 * time.Second)
	r.keptEndpoints()
}

// Consul 1.7.3 ignores ?peer=, and answers with its own services.
func TestConsulWithoutPeeringImportsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, plainHTTP, consul.Options{})
	r.register(instance("local", 1))
	r.start("consul: {peer: east}")
	r.waitDoubt()
	time.Sleep(2 * time.Second)
	r.Must(r.mesh.state().equals(state{}))
}
