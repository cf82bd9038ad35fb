package translate_test

import (
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// resolved tells of each hostname that has been looked up whether it is its machine's own.
type resolved map[string]bool

func (r resolved) IsOwn(name translate.MachineName) (isOwn, isKnown bool) {
	isOwn, isKnown = r[name.Hostname]
	return isOwn, isKnown
}

func TestAMachinesOwnNameBecomesItsAddress(t *testing.T) {
	all := catalog.Fixed{"web": {viewOf(t, 1, "address: VM1.example", "address: vm2.example")}}
	build := func(spec string, cluster *clusterview.View, names translate.Hostnames, previous outcome) outcome {
		mapping, err := translate.NewMapping(sinkWith(t, spec))
		if err != nil {
			t.Fatal(err)
		}
		in := translate.Input{Name: "web", Mapping: mapping, Catalog: all, Cluster: cluster, Hostnames: names, Previous: previous.Service}
		return outcome{Service: translate.Build(translate.Resolve(in, &problem.Log{}))}
	}
	both := resolved{"vm1.example": true, "vm2.example": true}
	empty := &clusterview.View{}
	const byAddress = "STATIC web:8080 TCP 10.9.9.1:8080 10.9.9.2:8080"
	const byName = "DNS web:8080 TCP vm1.example:8080 vm2.example:8080"
	const mixed = "DNS web:8080 TCP 10.9.9.1:8080 vm2.example:8080"
	stored := build("", empty, both, outcome{}).stored()
	for _, test := range []struct {
		name string
		got  outcome
		want string
	}{
		{"both are own names", build("", empty, both, outcome{}), byAddress},
		{"one leads elsewhere now", build("", empty, resolved{"vm1.example": true, "vm2.example": false}, stored), mixed},
		{"no answer yet", build("", empty, resolved{}, outcome{}), byName},
		{"a restart while DNS is down", build("", empty, resolved{}, stored), byAddress},
		{"a preview of what is stored", build("", empty, nil, stored), byAddress},
		{"the proxies are told to resolve", build("resolution: DNS", empty, both, stored), byName},
		{"the address would be skipped", build("", &clusterview.View{ClusterIPs: map[string]string{"10.9.9.2": "a/b"}}, both, outcome{}), mixed},
	} {
		same(t, test.name, test.got.Hosts[0].Entry.Spec.Resolution.String()+" "+test.got.sortedRoutes()[0], test.want)
	}
}
