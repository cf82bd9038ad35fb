package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const catalogsPerForm, catalogRounds = 1, 4

// question is a name that a caller dials, without Consul's domain.
type question struct {
	name, tag string
	// service is the one that the name, or its query, is about. Its name with the tag may be that of dotted too.
	service, dotted *randomService
}

// expectation is what the mesh must say of a name.
type expectation struct {
	// addresses are behind every port. Where there are none, those of orElse may be.
	addresses, orElse []string
	// isSubset means that some of those addresses may be missing, but not all.
	isSubset bool
	// ports must be there, and each must reach its own number, unless translated.
	ports      []int
	translated bool
}

func TestMeshAnswersAsConsulDNS(t *testing.T) {
	t.Parallel()
	for n, form := range endpointForms {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{
				// Consul follows a name in an address as if over UDP, where it would give three addresses.
				consul: consul.Options{DNS: true, Config: "dns_config { udp_answer_limit = 64 }"},
				source: "spec: {queries: {}}", consulNames: true,
				sink: fmt.Sprintf(`spec: {endpoints: %s, hosts: {tags: ["*"], datacenters: true}}`, form),
			})
			judgeRandomCatalogs(f, uint64(n*catalogsPerForm))
		})
	}
}

func judgeRandomCatalogs(f *fixture, firstSeed uint64) {
	a := arbitrary{rand.New(rand.NewPCG(firstSeed, 0))}
	var services []*randomService
	var questions []question
	for n := range uint64(catalogsPerForm) {
		catalog, queries := a.catalog(firstSeed + n)
		for _, query := range queries {
			f.must(f.Consul.AddNamedQuery(f.ctx(), query))
		}
		services, questions = append(services, catalog...), append(questions, questionsAbout(catalog, queries)...)
	}
	met, agreed := sets.New[string](), 0
	for round := range catalogRounds {
		for _, s := range services {
			left := a.redraw(s, round)
			for name, address := range s.nodes {
				f.putNode(name, address)
			}
			f.place(s.instances...)
			for _, p := range left {
				f.deregister(p.Instance)
			}
		}
		wanted := make([]expectation, len(questions))
		for i, q := range questions {
			var applied []string
			wanted[i], applied = f.expect(q)
			if met.Insert(applied...); len(applied) == 0 && len(wanted[i].addresses) > 0 {
				agreed++
			}
		}
		f.eventually(func(context.Context) (err error) {
			view := f.sidecar.View()
			for i, q := range questions {
				if wrong := wanted[i].check(view, q.name+"."+f.domain(), q.service); wrong != nil {
					err = errors.Join(err, fmt.Errorf("round %d: %s: %w", round, q.name, wrong))
				}
			}
			return err
		})
	}
	f.t.Logf("of %d answers, %d had addresses and were compared as Consul gave them", len(questions)*catalogRounds, agreed)
	if agreed < len(questions)/2 {
		f.t.Error("Consul's DNS gave too few addresses to judge by")
	}
	if unmet := sets.KeySet(differences).Difference(met); unmet.Len() > 0 {
		f.t.Errorf("these catalogs never showed that %q", sets.List(unmet))
	}
}

func questionsAbout(services []*randomService, queries []consul.NamedQuery) (all []question) {
	named := func(name string) *randomService {
		if at := slices.IndexFunc(services, func(s *randomService) bool { return s.name == name }); at >= 0 {
			return services[at]
		}
		return nil
	}
	for _, datacenter := range []string{"", ".dc1"} {
		for _, s := range services {
			if s.shape == dottedName {
				continue // Consul reads its name as a tag of another service, and it is asked for as that.
			}
			all = append(all, question{name: s.name + ".service" + datacenter, service: s})
			for _, tag := range append([]string{"rpc"}, randomTags...) {
				name := tag + "." + s.name
				all = append(all, question{name: name + ".service" + datacenter, tag: tag, service: s, dotted: named(name)})
			}
		}
		for _, query := range queries {
			all = append(all, question{name: query.Name + ".query" + datacenter, service: named(query.Service)})
		}
	}
	return all
}

func (f *fixture) resolve(name string) consul.Answer {
	f.t.Helper()
	answer, err := f.Consul.Resolve(f.ctx(), name)
	f.must(err)
	return answer
}

// expect asks Consul's DNS, and names the differences that changed its answer.
func (f *fixture) expect(q question) (want expectation, applied []string) {
	answer := f.resolve(q.name + ".consul")
	want = expectation{addresses: answer.Addresses, ports: answer.Ports}
	for _, name := range slices.Sorted(maps.Keys(differences)) {
		before := fmt.Sprint(want)
		differences[name](f, q, &want)
		if want.addresses = sets.List(sets.New(want.addresses...)); fmt.Sprint(want) != before {
			applied = append(applied, name)
		}
	}
	return want, applied
}

func (e expectation) check(view *xds.View, host string, of *randomService) error {
	ports := view.Ports(host)
	if len(e.addresses) > 0 && (len(ports) == 0 || !sets.New(ports...).HasAll(e.ports...)) {
		return fmt.Errorf("the ports are %v, and callers dial %v", ports, e.ports)
	}
	for _, port := range ports {
		var addresses []string
		for _, endpoint := range view.Endpoints(host, port, "") {
			address, reached, err := net.SplitHostPort(endpoint.Address)
			if err != nil {
				return err
			}
			registered := func(p placed) bool {
				return cmp.Or(p.Address, p.NodeAddress) == address && strconv.Itoa(p.Port) == reached
			}
			if reached != strconv.Itoa(port) && (!e.translated || !slices.ContainsFunc(of.instances, registered)) || of.shape == movingPort && !slices.ContainsFunc(of.instances, registered) {
				return fmt.Errorf("port %d reaches %s", port, endpoint.Address)
			}
			addresses = append(addresses, address)
		}
		// An address that stood here twice would get two shares.
		slices.Sort(addresses)
		if e.isSubset && len(addresses) > 0 && sets.New(e.addresses...).HasAll(addresses...) {
			continue
		}
		if !slices.Equal(addresses, e.addresses) && (e.orElse == nil || !slices.Equal(addresses, sets.List(sets.New(e.orElse...)))) {
			return fmt.Errorf("port %d has %s, want %s", port, strings.Join(addresses, ","), strings.Join(e.addresses, ","))
		}
	}
	return nil
}
