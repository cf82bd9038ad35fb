package translate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

func TestOwnNamesAndNodes(t *testing.T) {
	lost := list{problem.NameNotFollowed}
	checkRoutes(t, map[string]routeCase{
		"its own name": {
			dc1:    list{`address: WEB.Service.Consul`, `address: web.service.dc1.consul.`, `address: a.web.service.consul, tags: [a]`},
			routes: list{"web:8080 TCP 10.9.9.1:8080 10.9.9.2:8080 10.9.9.3:8080"},
		},
		"under the sink's own domain": {
			spec: `hosts: {suffix: service.corp}`, dc1: list{`address: web.service.corp`, `address: vm.corp`},
			routes: list{"web.service.corp:8080 TCP 10.9.9.1:8080 vm.corp:8080"},
		},
		"another instance's tag": {
			dc1: list{`address: active.web.service.consul, tags: [active]`, `address: active.web.service.consul`}, routes: list{"web:8080 TCP 10.9.9.1:8080"},
		},
		"its node":     {dc1: list{`address: Node1.node.consul`}, routes: list{"web:8080 TCP 10.9.9.1:8080"}},
		"another node": {dc1: list{`address: db_7.node.dc1.consul, addressNode: {name: DB_7, address: 10.7.7.7}`}, routes: list{"web:8080 TCP 10.7.7.7:8080"}},
		"what can't be followed costs only itself": {
			dc1: list{
				`address: nowhere.node.consul`, `address: node2.node.dc2.consul`, `address: db.service.consul`, `address: db.connect.consul`,
				`address: "", node: {name: a, address: a.node.consul}`, `address: web.service.consul, node: {name: b, address: b.node.consul}`,
				`address: "", node: {name: c, address: web.service.consul}`, ``,
			},
			routes: list{"web:8080 TCP 10.0.1.8:8080"}, reasons: lost,
		},
		"one process through several agents": {
			dc1:    list{`address: 10.1.1.1, health: critical`, `address: 10.1.1.1`, `address: 10.1.1.1`, ``},
			routes: list{"web:8080 TCP 10.1.1.1:8080 10.0.1.4:8080"},
		},
		"but not in two datacenters": {
			spec: `hosts: {mergeDatacenters: true}`, dc1: list{`address: 10.1.1.1`}, dc2: list{`address: 10.1.1.1`},
			routes: list{"web:8080 TCP 10.1.1.1:8080 10.1.1.1:8080"},
		},
	})
}

func TestAnotherServicesNameIsFollowed(t *testing.T) {
	db := []catalog.View{viewOf(t, 1, `port: 1, tags: [primary]`, `port: 1`, `health: critical`, `address: db.service.consul`), viewOf(t, 2, ``)}
	query := viewOf(t, 1, `address: 10.5.5.5`)
	query.Query = "best"
	for address, want := range map[string]struct {
		endpoints string
		reasons   list
	}{
		"db.service.consul":         {" 10.0.1.1:8080 10.0.1.2:8080 10.9.9.4:8080", nil},
		"Primary.db.service.consul": {" 10.0.1.1:8080", nil},
		"db.service.dc2.consul":     {" 10.0.2.1:8080", nil},
		"hop.service.consul":        {" 10.0.1.1:8080", nil},
		"best.query.consul":         {" 10.5.5.5:8080", nil},
		"loop.service.consul":       {" 10.6.6.6:8080", list{problem.NameNotFollowed}},
	} {
		got := runAmong(t, "", "web", outcome{}, catalog.Fixed{
			"web": {viewOf(t, 1, "address: "+address)}, "db": db, "best.query": {query},
			"hop":  {viewOf(t, 1, `address: primary.db.service.consul`)},
			"loop": {viewOf(t, 1, `address: web.service.consul`, `address: 10.6.6.6`)},
		})
		same(t, address, got.routes(), list{"web:8080 TCP" + want.endpoints})
		same(t, address, got.reasons, want.reasons)
	}
}

func TestAFollowedServiceThatIsNotYetHeardLosesNothing(t *testing.T) {
	for _, spec := range []string{"", inline} {
		alias := []catalog.View{viewOf(t, 1, `address: db.service.consul`)}
		before := runAmong(t, spec, "web", outcome{}, catalog.Fixed{"web": alias, "db": {viewOf(t, 1, ``, ``)}})
		unheard := []catalog.View{{Source: "mesh/dc1", Restored: true}}
		after := runAmong(t, spec, "web", before.stored(), catalog.Fixed{"web": alias, "db": unheard})
		same(t, "routes", after.routes(), list{"web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080"})
		same(t, "reasons", after.reasons, nil)

		failing := []catalog.View{viewOf(t, 1, `address: db.service.consul, health: critical`)}
		same(t, "once it fails", runAmong(t, spec, "web", after, catalog.Fixed{"web": failing, "db": unheard}).routes(), list{"web:8080 TCP"})
		same(t, "once db is known to be gone", runAmong(t, spec, "web", after, catalog.Fixed{"web": alias}).LeftToDNS, list{"web.service.consul"})
	}
}

func TestFurtherNames(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"globs and dots": {
			spec: `hosts: {tags: ["V*"]}`, dc1: list{`tags: [v1.0.1, "v_2", "version=3", v.port, other]`, ``},
			routes: list{"v1.0.1.web:8080 TCP 10.0.1.1:8080", "web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080"},
		},
		"an alias is no tag": {
			spec: `hosts: {tags: ["*"], aliases: ["old.{name}.service.consul"]}`, dc1: list{``},
			routes: list{"old.web:8080 TCP 10.0.1.1:8080", "web:8080 TCP 10.0.1.1:8080"},
		},
		"datacenters": {
			spec: `hosts: {datacenters: true, mergeDatacenters: true, tags: [a]}`, dc1: list{`tags: [a]`}, dc2: list{`tags: [a]`},
			routes: list{
				"a.web.service.dc1.consul:8080 TCP 10.0.1.1:8080", "a.web.service.dc2.consul:8080 TCP 10.0.2.1:8080", "a.web:8080 TCP 10.0.1.1:8080 10.0.2.1:8080",
				"web.service.dc1.consul:8080 TCP 10.0.1.1:8080", "web.service.dc2.consul:8080 TCP 10.0.2.1:8080", "web:8080 TCP 10.0.1.1:8080 10.0.2.1:8080",
			},
		},
	})
}

func TestTagHostsAreBounded(t *testing.T) {
	const spec = `hosts: {tags: ["*"]}`
	tagged := func(prefix string, count int, more ...string) catalog.View {
		for n := range count {
			more = append(more, fmt.Sprint(prefix, n))
		}
		return viewOf(t, 1, "tags: ["+strings.Join(more, ", ")+"]")
	}
	got := run(t, spec, "web", outcome{}, tagged("old", 20, "zebra"))
	if got = run(t, spec, "web", got, tagged("", 0, "zebra")); len(got.Hosts) != 22 {
		t.Errorf("%d hosts are left of 22, though nothing needs their room", len(got.Hosts))
	}
	got = run(t, spec, "web", got, tagged("new", 300, "zebra"))
	if len(got.Hosts) != 33 || got.Host("zebra.web.service.consul") == nil || got.Host("old1.web.service.consul") != nil || len(got.Entries[0].Spec.Labels) > 70 {
		t.Errorf("with %d labels, the routes are %q", len(got.Entries[0].Spec.Labels), got.routes())
	}
	same(t, "reasons", got.reasons, list{problem.HostLeftOut})
}

func TestADottedNameLeavesATagsNameAlone(t *testing.T) {
	own := []catalog.View{viewOf(t, 1, ``)}
	hostAmong := func(previous outcome, photos ...catalog.View) outcome {
		return runAmong(t, "", "beta.photos", previous, catalog.Fixed{"beta.photos": own, "photos": photos})
	}
	same(t, "with no such tag", hostAmong(outcome{}, viewOf(t, 1, ``), viewOf(t, 2, `tags: [beta]`)).Hosts[0].Name(), "beta.photos.service.consul")
	shadowed := hostAmong(outcome{}, viewOf(t, 1, `tags: [Beta], health: critical`))
	if name := shadowed.Hosts[0].Name(); !strings.HasPrefix(name, "beta-photos-") {
		t.Errorf("the host is %s", name)
	}
	same(t, "reasons", shadowed.reasons, list{problem.NameRewritten})
	same(t, "when the tag has gone, whose host stays", hostAmong(shadowed, viewOf(t, 1, ``)).routes(), shadowed.routes())
	same(t, "when photos has gone", hostAmong(shadowed).Hosts[0].Name(), "beta.photos.service.consul")
	same(t, "after a restart", hostAmong(shadowed, catalog.View{Source: "mesh/dc1", Restored: true}).routes(), shadowed.routes())
}

func TestQueryHosts(t *testing.T) {
	first, second := viewOf(t, 1, `tags: [a]`), viewOf(t, 2, ``)
	first.Query, second.Query = "best", "best"
	got := run(t, `hosts: {tags: ["*"], aliases: ["{name}"], datacenters: true}, splitByTag: [{tag: a}]`, "best.query", outcome{}, first, second)
	same(t, "routes", got.routes(), list{
		"best.query.consul:8080 TCP 10.0.1.1:8080", "best.query.dc1.consul:8080 TCP 10.0.1.1:8080", "best.query.dc2.consul:8080 TCP 10.0.2.1:8080",
	})
}

// Only an event with instances tells a restarted sink that a name is a query's.
func TestAnEmptyResultKeepsTheHostsOfAQueryOrAService(t *testing.T) {
	for _, dc := range []int{1, 2} {
		for _, query := range []string{"best", ""} {
			results := viewOf(t, dc, ``)
			results.Query = query
			before := run(t, "", "best.query", outcome{}, results)
			after := run(t, "", "best.query", before, viewOf(t, dc))
			if len(after.Hosts) != 1 || after.Hosts[0].Name() != before.Hosts[0].Name() {
				t.Errorf("%q has become %q", before.routes(), after.routes())
			}
		}
	}
}
