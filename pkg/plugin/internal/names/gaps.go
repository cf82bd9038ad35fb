package names

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
)

// firstDynamicPort is where the ranges of Nomad, Docker and the kernel begin.
const firstDynamicPort = 20000

// dialable is what resolvers look up. It is wider than what Istio takes for a host.
var dialable = regexp.MustCompile(`^[-_a-z0-9]{1,63}(\.[-_a-z0-9]{1,63})*$`)

// Gap is a name, or a name and a port, that works through Consul's DNS and not in the mesh.
type Gap struct {
	Name string
	Fix
}

// HasPort reports whether callers can dial a port of a host.
func HasPort(host *istio.ServiceEntry, number uint32) bool {
	return slices.ContainsFunc(host.Spec.Ports, func(port *networking.ServicePort) bool { return port.GetNumber() == number })
}

type search struct {
	Comparison
	hosts map[string]*istio.ServiceEntry
	seen  sets.Set[string]
	gaps  []Gap
}

// add tells of each thing once, though several sources or several of a service's names may lack it.
func (s *search) add(thing string, gap Gap) {
	if !s.seen.Has(thing) {
		s.seen.Insert(thing)
		s.gaps = append(s.gaps, gap)
	}
}

func (s *search) service(catalog Catalog, key string, service adapter.Service) {
	placed := consulname.PlaceOf(catalog.Origin)
	placed.Kind = consulname.Service
	placed.Name = key
	if service.Query != "" {
		placed.Kind = consulname.Query
		placed.Name = fold(service.Query)
	} else if strings.Contains(key, ".") {
		return // Consul's DNS reads such a name as a tag of another service.
	}
	parents := []consulname.Name{placed}
	plain := consulname.Name{Kind: placed.Kind, Name: placed.Name}
	if slices.ContainsFunc(s.at(plain), func(other Catalog) bool { return other.Source == catalog.Source }) {
		parents = []consulname.Name{plain, placed}
	}
	for _, name := range parents {
		records := s.Answer(name)
		if !s.check(name, records) {
			return
		}
		tags := sets.New[string]()
		for _, record := range records {
			for _, tag := range record.Tags {
				tags.Insert(fold(tag))
			}
		}
		for _, name.Tag = range sets.List(tags.Delete("")) {
			if name.Kind == consulname.Service && dialable.MatchString(name.Tag) {
				s.check(name, s.Answer(name))
			}
		}
	}
}

// check reports whether both Consul and the mesh have a name.
func (s *search) check(name consulname.Name, records []Record) bool {
	service := name.ServiceName()
	spelt := name.Spell(s.Domain(service))
	if len(records) == 0 || !dialable.MatchString(spelt) {
		return false
	}
	host := s.hosts[spelt]
	if host == nil {
		s.add(spelt, Gap{spelt, s.HostFix(spelt, name, records, "*")})
		return false
	}
	// An entry has all the ports that its instances name, also those that no host has.
	verdicts := s.verdicts(service)
	lacking := map[uint32]int{}
	for i, fix := range s.LeftOut(name, records) {
		port := uint32(records[i].Port)
		switch {
		case fix == Fix{}:
			for number := range sets.New(slices.Collect(maps.Values(verdicts.of(records[i]).Entry.Spec.Ports))...).Insert(port) {
				if number != 0 && !HasPort(host, number) {
					lacking[number]++
				}
			}
		case fix == fixNoPort:
			s.add(service+" no port", Gap{spelt, fix})
		case port != 0 && !HasPort(host, port):
			s.add(fmt.Sprint(service, " ", fix), Gap{Dialed{spelt, port}.String(), fix})
		}
	}
	s.addPorts(service, spelt, lacking)
	return true
}

// addPorts takes the ports that a host lacks, each with the number of instances that have it.
func (s *search) addPorts(service, host string, lacking map[uint32]int) {
	numbers := slices.Sorted(maps.Keys(lacking))
	dynamic := slices.DeleteFunc(slices.Clone(numbers), func(number uint32) bool { return lacking[number] > 1 })
	if len(dynamic) <= 3 { // A few low ones were chosen by hand.
		dynamic = slices.DeleteFunc(dynamic, func(number uint32) bool { return number < firstDynamicPort })
	}
	fix := Fix{"extraPorts", "the host doesn't get the port by itself"}
	for _, number := range numbers {
		if _, isDynamic := slices.BinarySearch(dynamic, number); isDynamic {
			s.add(service+" dynamic", Gap{host + ":*", fixDynamic})
		} else {
			s.add(fmt.Sprint(service, " ", number), Gap{Dialed{host, number}.String(), fix})
		}
	}
}
