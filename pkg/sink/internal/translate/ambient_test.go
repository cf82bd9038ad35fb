package translate_test

import (
	"fmt"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

func TestHostWithASharedAddressSelects(t *testing.T) {
	const replicas = `port: 80, `
	const beside = `address: 10.0.1.1, port: 8081`
	for _, test := range []struct {
		name, spec string
		instances  list
		want       string
	}{
		{"two ports of one node", ``, list{``, beside}, "selects; 2 objects"},
		{"one of them failing", ``, list{``, beside + `, health: critical`}, "selects; 1 objects"},
		{"one hostname", ``, list{`address: vm.example`, `address: VM.example, port: 8081`}, "selects; 2 objects"},
		{"two spellings of an address", ``, list{``, `address: "::ffff:10.0.1.1", port: 8081`}, "selects; 2 objects"},
		{"one endpoint through two agents", ``, list{``, `address: 10.0.1.1`}, "lists 1; 0 objects"},
		{"a machine's interfaces", ``, list{`tags: [http]`, beside + `, tags: [rpc]`}, "lists 1; 0 objects"},
		{"further hosts", `hosts: {aliases: ["{name}"], tags: [a]}`, list{`tags: [a]`, beside + `, tags: [a]`, `address: 10.0.1.1, port: 8082, tags: [a]`}, "selects, selects, selects; 3 objects"},
		{"a tag's host that has one", `hosts: {tags: [a]}`, list{`tags: [a], port: 25000`, `address: 10.0.1.1, port: 25001`, `address: 10.0.1.1, port: 25002`}, "selects, lists 1; 3 objects"},
		{"split between hosts", `splitByTag: [{tag: rpc}]`, list{``, beside + `, tags: [rpc]`}, "lists 1, lists 1; 0 objects"},
	} {
		t.Run(test.name, func(t *testing.T) {
			view := viewOf(t, 1, test.instances...)
			got := run(t, inline+replicas+test.spec, "web", outcome{}, view)
			same(t, "forms", got.forms(), test.want)
			same(t, "routes", got.sortedRoutes(), run(t, replicas+test.spec, "web", outcome{}, view).sortedRoutes())
		})
	}
}

func TestDatacentersThatShareAnAddressSelect(t *testing.T) {
	const merged = inline + `hosts: {mergeDatacenters: true}`
	same(t, "both heard", run(t, merged, "web", outcome{}, viewOf(t, 1, ``), viewOf(t, 2, `address: 10.0.1.1`)).forms(), "selects; 2 objects")

	before := run(t, merged, "web", outcome{}, viewOf(t, 1, ``), viewOf(t, 2, ``))
	after := run(t, merged, "web", before.stored(), viewOf(t, 1, `address: 10.0.2.1`), catalog.View{Source: "mesh/dc2", Restored: true})
	same(t, "one of them silent", after.forms(), "selects; 2 objects")
}

func TestSharedAddressChangesTheFormOnce(t *testing.T) {
	alone, shared := viewOf(t, 1, `port: 25000`), viewOf(t, 1, `port: 25000`, `address: 10.0.1.1, port: 25001`)
	var got outcome
	for i, step := range []struct {
		spec string
		view catalog.View
		want string
	}{
		{inline, alone, "lists 1; 0 objects"},
		{inline, shared, "selects; 2 objects"},
		{inline, alone, "selects; 1 objects"},
		{inline, viewOf(t, 1), "selects; 0 objects"},
		{inline, alone, "selects; 1 objects"},
		{``, alone, "selects; 1 objects"},
		{inline, alone, "lists 1; 0 objects"},
	} {
		got = run(t, step.spec, "web", got.stored(), step.view)
		same(t, fmt.Sprint("step ", i), got.forms(), step.want)
	}
}

func TestInlineEndpointsWithNoNetworkGoFirst(t *testing.T) {
	const spec = inline + `sources: [{name: dc1, network: east}, {name: dc2}], hosts: {mergeDatacenters: true}`
	var got list
	for _, endpoint := range run(t, spec, "web", outcome{}, viewOf(t, 1, ``), viewOf(t, 2, ``)).Hosts[0].Entry.Spec.Endpoints {
		got = append(got, endpoint.Address+" "+endpoint.Network)
	}
	same(t, "endpoints", got, list{"10.0.2.1 ", "10.0.1.1 east"})
}

func TestWorkloadNameJoinsNoPodSelector(t *testing.T) {
	const key = "service.istio.io/workload-name"
	for spec, want := range map[string]string{
		``: "web",
		`services: [{name: shop, podSelector: {` + key + `: shop}}]`: "web",
		`services: [{name: web, podSelector: {` + key + `: web}}]`:   "web",
		`services: [{name: shop, podSelector: {` + key + `: web}}]`:  "",
		`services: [{name: web, podSelector: {` + key + `: shop}}]`:  "shop",
	} {
		same(t, "the workload with {"+spec+"}", run(t, spec, "web", outcome{}, viewOf(t, 1, ``)).Entries[0].Labels[key], want)
	}
}

func TestInstanceKeepsItsOwnCanonicalService(t *testing.T) {
	const key = "service.istio.io/canonical-name"
	endpoints := run(t, inline, "web", outcome{}, viewOf(t, 1, ``, `meta: {app: shop}`)).Hosts[0].Entry.Spec.Endpoints
	same(t, "canonical names", list{endpoints[0].Labels[key], endpoints[1].Labels[key]}, list{"web", ""})
}

func TestEntryMetadata(t *testing.T) {
	const spec = `entryMetadata: {labels: {team: all, tier: a}, annotations: {note: all}}, hosts: {aliases: ["{name}"]},
		services: [{name: "w*", entryMetadata: {labels: {tier: b}, annotations: {more: web}}}]`
	for service, want := range map[string]string{"web": "all b all web", "db": "all a all "} {
		got := run(t, spec, service, outcome{}, viewOf(t, 1, ``))
		for _, host := range got.Hosts {
			labels, annotations := host.Entry.Labels, host.Entry.Annotations
			same(t, host.Name(), fmt.Sprint(labels["team"], " ", labels["tier"], " ", annotations["note"], " ", annotations["more"]), want)
		}
		same(t, "an entry's metadata", got.Entries[0].Labels["team"]+got.Entries[0].Annotations["note"], "")
	}
	// A waypoint's label means something else on a WorkloadEntry, which an inline endpoint may become after a restart.
	readBack := run(t, inline+spec, "web", outcome{}, viewOf(t, 1, ``)).stored().Entries[0]
	same(t, "the labels of an endpoint that was read back", readBack.Labels, map[string]string{"consul.knative.dev/sink": "istio", "consul.knative.dev/service": "web"})
}

func TestASharedAddressIsListedWhileTheMeshHasOnlySidecars(t *testing.T) {
	shared := catalog.Fixed{"web": {viewOf(t, 1, `port: 25000`, `address: 10.0.1.1, port: 25001`)}}
	var got outcome
	for i, hasOnlySidecars := range []bool{false, true, false} {
		got = runIn(t, &clusterview.View{Mesh: clusterview.Mesh{HasOnlySidecars: hasOnlySidecars}}, inline, "web", got.stored(), shared)
		same(t, fmt.Sprint("step ", i), got.forms(), map[bool]string{false: "selects; 2 objects", true: "lists 2; 0 objects"}[hasOnlySidecars])
	}
}
