package catalog

import (
	"testing"

	"github.com/hashicorp/consul/api"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func (r *rig) putNode(name, address string) {
	r.T.Helper()
	r.Must(r.Put(r.Ctx(), &api.CatalogRegistration{Node: name, Address: address}))
}

// namedNodes gives each instance's as "name at address".
func namedNodes(instances []events.Instance) (nodes []string) {
	for _, i := range instances {
		if nodes = append(nodes, "none"); i.AddressNode != nil {
			nodes[len(nodes)-1] = i.AddressNode.Name + " at " + i.AddressNode.Address
		}
	}
	return nodes
}

func (r *rig) waitNamedNodes(service string, want ...string) {
	r.T.Helper()
	r.Eventually(func() error { return differs("the nodes of "+service, want, namedNodes(r.last(service).Instances)) })
}

func TestAnAddressThatNamesANodeIsFollowed(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{})
	r.putNode("Bare", "192.0.2.50")
	r.putNode("alias", "bare.node.consul")
	r.register(
		consul.Instance{Service: "db", Node: "a", NodeAddress: "192.0.2.1", Address: "BARE.node.dc1.consul."},
		consul.Instance{Service: "db", Node: "b", NodeAddress: "alias.node.corp.example"},
		consul.Instance{Service: "db", Node: "c", NodeAddress: "192.0.2.3", Address: "c.node.consul"},
		consul.Instance{Service: "db", Node: "d", NodeAddress: "192.0.2.4", Address: "bare.node.dc2.consul"},
	)
	r.prepare(queryOf("main", "db"))
	r.followQueries()
	r.waitNames("db", "main.query")
	for _, name := range []string{"db", "main.query"} {
		want := []string{"Bare at 192.0.2.50", "alias at 192.0.2.50", "none", "none"}
		r.Must(differs("the first state of "+name, want, namedNodes(r.last(name).Instances)))
		r.Must(differs("one reading of "+name, want, namedNodes(r.read(&sources.QueryWatch{}, "")[name].Instances)))
	}

	r.putNode("Bare", "192.0.2.51")
	r.waitNamedNodes("db", "Bare at 192.0.2.51", "alias at 192.0.2.51", "none", "none")
	r.waitNamedNodes("main.query", "Bare at 192.0.2.51", "alias at 192.0.2.51", "none", "none")
	r.Must(r.RemoveNode(t.Context(), "Bare"))
	r.waitNamedNodes("db", "none", "alias at bare.node.consul", "none", "none")
}

func TestANamedNodeThatIsHiddenKeepsItsAddress(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{ACL: true})
	r.putNode("bare", "192.0.2.50")
	r.register(consul.Instance{Service: "db", Node: "a", NodeAddress: "192.0.2.1", Address: "bare.node.consul"})
	r.follow(sources.ServiceWatch{})
	r.waitNames("db")

	r.Must(r.Token.SetRules(t.Context(), consul.ReadCatalog+`node "bare" { policy = "deny" }`))
	r.putNode("other", "192.0.2.60") // This wakes the watch.
	r.waitDoubtReason("PermissionLost")
	r.nextListing()
	r.Must(differs("the nodes", []string{"bare at 192.0.2.50"}, namedNodes(r.last("db").Instances)))

	r.Must(r.Token.SetRules(t.Context(), consul.ReadCatalog))
	r.putNode("bare", "192.0.2.51")
	r.waitNamedNodes("db", "bare at 192.0.2.51")
	r.WaitNoDoubt()
}
