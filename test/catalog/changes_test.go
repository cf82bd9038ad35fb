package catalog

import (
	"fmt"
	"testing"

	"github.com/hashicorp/consul/api"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestEveryKindOfChangeIsSeenInABigCatalog(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		options     consul.Options
		connections int
	}{
		// The relay can see a new connection before the end of the one that it replaces.
		"HTTP/1.1 has fewer watches than services": {consul.Options{}, maxConnections + 2},
		"HTTP/2 has more than fit one connection":  {consul.Options{TLS: true}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, test.options)
			// Watches go to names in their order, so web is among those that have none.
			one, two := instance("web", 1), instance("web", 2)
			all, names := []consul.Instance{one, two}, []string{"web"}
			for n := range 300 {
				names = append(names, fmt.Sprint("app-", n))
				all = append(all, instance(names[n+1], 10+n%10))
			}
			r.register(all...)
			r.follow(sources.ServiceWatch{})
			r.waitNames(names...)
			r.waitService("web", passing(one), passing(two))

			t.Log("A check fails and passes, which doesn't move the list.")
			for _, status := range []string{api.HealthCritical, api.HealthWarning, api.HealthPassing} {
				r.Must(r.SetStatus(t.Context(), one, status))
				r.waitService("web", "192.0.2.1 on 192.0.2.1: "+status, passing(two))
			}

			t.Log("So does a node's check.")
			node := one.Registration().Node
			for _, status := range []string{api.HealthCritical, api.HealthPassing} {
				r.Must(r.SetNodeStatus(t.Context(), node, status))
				r.waitService("web", "192.0.2.1 on 192.0.2.1: "+status, passing(two))
			}

			t.Log("A node gets a new address, and then the instance does.")
			r.Must(r.Put(t.Context(), &api.CatalogRegistration{Node: node, Address: "192.0.2.101"}))
			r.waitService("web", "192.0.2.1 on 192.0.2.101: passing", passing(two))
			one.ID, one.Node, one.Address = one.Registration().Service.ID, node, "192.0.2.102"
			r.register(one)
			r.waitService("web", passing(one), passing(two))

			t.Log("An ID is registered under a new name, which doesn't wake the old name's watch.")
			one.Service = "www"
			r.register(one)
			r.waitService("www", passing(one))
			r.waitService("web", passing(two))

			r.Must(r.Deregister(t.Context(), two))
			r.waitService("web")
			r.WaitNoDoubt()

			if _, peak := r.relay.connections(); peak < 2 || peak > test.connections {
				t.Errorf("%d connections were open at once, want from 2 to %d", peak, test.connections)
			} else {
				t.Logf("%d connections were open at once.", peak)
			}
			r.StopAdapter()
			r.Eventually(func() error {
				if open, _ := r.relay.connections(); open > 0 {
					return fmt.Errorf("%d connections outlive the watcher", open)
				}
				return nil
			})
		})
	}
}
