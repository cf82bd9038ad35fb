//go:build mesh

package mesh

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

const randomServices = 24

// honestTags are what a server of each protocol may say of itself.
var honestTags = map[calls.Protocol][]string{
	calls.HTTP:        {"", "secure=false", "protocol=http"},
	calls.GRPC:        {"", "secure=false", "protocol=grpc"},
	calls.HTTPS:       {"", "secure=false", "secure=true"},
	calls.ServerFirst: {"", "protocol=tcp"},
}

func TestCallsToRandomCatalogs(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		callers := m.addCallers(withDNSCapture, noDNSCapture, ambient)
		machines := []*lan.Machine{m.addVM(), m.addVM(), m.addVM()}
		cases := map[string]call{}
		for seed := range randomServices {
			maps.Copy(cases, m.addRandomService(seed, machines))
		}
		if len(cases) < randomServices {
			t.Fatalf("only %d calls work through Consul's DNS", len(cases))
		}
		t.Logf("%d calls work through Consul's DNS", len(cases))
		m.judge(callers, cases, "spec: {hosts: {tags: [blue]}}")
	})
}

// addRandomService registers up to three fixed ports and a dynamic one on some machines, and stops the servers that
// are critical. It gives the calls to a fixed port that each address in the answer of Consul's DNS serves.
func (m *mesh) addRandomService(seed int, machines []*lan.Machine) map[string]call {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	service := fmt.Sprint("random-", seed)
	protocols := map[int]calls.Protocol{}
	for n := range 1 + random.IntN(3) {
		protocols[10000+10*seed+n] = []calls.Protocol{calls.HTTP, calls.GRPC, calls.HTTPS, calls.ServerFirst}[random.IntN(4)]
	}
	var healthy []*instance
	for n, machine := range machines[:1+random.IntN(len(machines))] {
		for _, port := range slices.Sorted(maps.Keys(protocols)) {
			if random.IntN(8) == 0 {
				continue
			}
			said := honestTags[protocols[port]]
			tags := strings.Fields(said[random.IntN(len(said))] + []string{" blue", " green"}[random.IntN(2)])
			i := m.register(service, m.serve(machine, protocols[port], port), tags...)
			if random.IntN(6) == 0 {
				i.setStatus(api.HealthCritical)
				m.must(i.Stop())
			} else {
				healthy = append(healthy, i)
			}
		}
		if random.IntN(3) == 0 {
			healthy = append(healthy, m.register(service, m.serve(machine, calls.HTTP, 21000+10*seed+n), "metrics"))
		}
	}
	isBlue := func(i *instance) bool { return slices.Contains(i.registered.Tags, "blue") }
	answers := map[string][]*instance{
		host(service):           healthy,
		host("blue." + service): slices.DeleteFunc(slices.Clone(healthy), func(i *instance) bool { return !isBlue(i) }),
	}
	cases := map[string]call{}
	for name, answered := range answers {
		addresses := sets.New[netip.Addr]()
		for _, i := range answered {
			addresses.Insert(i.Machine.Address)
		}
		for port, protocol := range protocols {
			serving := slices.DeleteFunc(slices.Clone(answered), func(i *instance) bool { return i.Port != port })
			if to := fmt.Sprint(name, ":", port); len(serving) > 0 && len(serving) == addresses.Len() {
				cases[to] = call{protocol: protocol, to: to, reaches: servers(serving...)}
			}
		}
	}
	return cases
}
