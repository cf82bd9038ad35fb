package catalog

import (
	"slices"
	"testing"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestNotSeeingIsNotGone(t *testing.T) {
	t.Parallel()
	setRules := func(rules string) func(*rig) error {
		return func(r *rig) error { return r.Token.SetRules(r.T.Context(), rules) }
	}
	for name, test := range map[string]struct {
		filter        string
		lose, restore func(*rig) error
		reason        string
	}{
		"no node:read":                {"", setRules(consul.ReadServices), setRules(consul.ReadCatalog), "InstancesHidden"},
		"no node:read, with a filter": {"Service.Port == 8080", setRules(consul.ReadServices), setRules(consul.ReadCatalog), "InstancesHidden"},
		"no service:read":             {"", setRules(consul.ReadNodes), setRules(consul.ReadCatalog), "CatalogEmpty"},
		"no service:read for one": {
			"", setRules(consul.ReadCatalog + `service "web" { policy = "deny" }`), setRules(consul.ReadCatalog), "PermissionLost",
		},
		"no node:read for one": {
			"", setRules(consul.ReadCatalog + `node "node-192.0.2.3" { policy = "deny" }`), setRules(consul.ReadCatalog), "PermissionLost",
		},
		"no Consul": {
			"", func(r *rig) error { r.Stop(); return nil }, func(r *rig) error { return r.Restart(r.T.Context()) }, "ConsulUnreachable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, consul.Options{ACL: true})
			web, other, db := instance("web", 1), instance("web", 3), instance("db", 2)
			r.register(web, other, db)
			r.follow(sources.ServiceWatch{Filter: test.filter})
			r.waitNames("db", "web")

			r.Must(test.lose(r))
			r.waitDoubtReason(test.reason)
			r.Must(differs("web", []string{passing(web), passing(other)}, r.seen()["web"]))
			if test.reason == "InstancesHidden" || test.reason == "PermissionLost" {
				if listed := r.nextListing(); !slices.Contains(listed, "web") {
					t.Errorf("the listing %q would remove web", listed)
				}
			}

			r.Must(test.restore(r))
			r.Must(r.Deregister(t.Context(), db))
			r.waitNames("web")
			r.WaitNoDoubt()
			if shrunk := r.shrunkServices(); !slices.Equal(shrunk, []string{"db"}) {
				t.Errorf("events took instances from %q, want db alone", shrunk)
			}
		})
	}
}

func TestATokenThatIsNarrowOnPurposeStillSeesRemovals(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{ACL: true})
	r.Must(r.Token.SetRules(t.Context(), consul.ReadNodes+`service "Web" { policy = "read" } service "consul" { policy = "read" }`))
	one, two := instance("Web", 1), instance("Web", 2)
	r.register(one, two, instance("secret", 3))
	r.follow(sources.ServiceWatch{})
	r.waitNames("web")
	r.Must(r.Deregister(t.Context(), one))
	r.waitService("web", passing(two))
	r.Must(r.Deregister(t.Context(), two))
	r.waitNames()
	r.WaitNoDoubt()
}
