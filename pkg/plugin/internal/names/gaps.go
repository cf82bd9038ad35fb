package names

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// examplePort is tried for a service with dynamic ports, where any would do.
const examplePort = 80

// dialable is what resolvers look up. It is wider than what Istio takes for a host.
var dialable = regexp.MustCompile(`^[-_a-z0-9]{1,63}(\.[-_a-z0-9]{1,63})*$`)

// Gap is a name, or a name and a port, that works through Consul's DNS and not in the mesh.
type Gap struct {
	Name string `json:"name"`
	Why  string `json:"why"`
	// Setting closes the gap. It is empty where none that was tried does.
	Setting string `json:"setting"`
}

// Gaps are what the planned hosts lack. A name is left out while the one that it builds on is missing, as the tags of a
// service that has no host are.
type Gaps struct {
	// Decisions are where a host takes a name over from Consul's DNS, and doesn't serve all of its calls.
	Decisions []Gap `json:"decisions"`
	// LeftToDNS are the names with no host. Their calls go on as before.
	LeftToDNS []Gap `json:"leftToDNS"`
}

type search struct {
	Comparison
	Gaps
	hosts sets.Set[string]
	// seen has what was told of, since several sources or several of a service's names may lack the same.
	seen sets.Set[string]
	errs []error
}

// Gaps compares all names.
func (c Comparison) Gaps() (Gaps, error) {
	s := &search{Comparison: c, Gaps: Gaps{Decisions: []Gap{}, LeftToDNS: []Gap{}}, hosts: sets.New[string](), seen: sets.New[string]()}
	for _, service := range c.Planned {
		for _, host := range service.ServiceEntries {
			s.hosts.Insert(host.Spec.Hosts[0])
		}
	}
	for _, catalog := range c.Catalogs {
		for _, service := range slices.Sorted(maps.Keys(catalog.Services)) {
			s.service(catalog, service, catalog.Services[service])
		}
	}
	return s.Gaps, errors.Join(s.errs...)
}

// add takes the gap of a thing, with the settings that make a call work.
func (s *search) add(to *[]Gap, thing string, gap Gap, call Call) {
	if s.seen.Has(thing) {
		return
	}
	s.seen.Insert(thing)
	setting, err := s.Advise(call)
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("trying a setting for %s: %w", gap.Name, err))
	}
	gap.Setting = setting
	*to = append(*to, gap)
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
		if !s.check(name) {
			return
		}
		tags := sets.New[string]()
		for _, record := range s.Answer(name) {
			for _, tag := range record.Tags {
				tags.Insert(fold(tag))
			}
		}
		for _, name.Tag = range sets.List(tags.Delete("")) {
			if name.Kind == consulname.Service && dialable.MatchString(name.Tag) {
				s.check(name)
			}
		}
	}
}

// check reports whether both Consul and the mesh have a name.
func (s *search) check(name consulname.Name) bool {
	host := name.Spell(s.Domain(name.ServiceName()))
	if !dialable.MatchString(host) {
		return false
	}
	call := Call{Dialed: Dialed{Host: host}, Name: name, Records: s.Answer(name), AnyTag: true}
	if len(call.Records) == 0 {
		return false
	}
	if s.hosts.Has(host) {
		s.checkPorts(call)
		return true
	}
	s.add(&s.LeftToDNS, host, Gap{Name: host, Why: s.WhyNoHost(host, name, call.Records)}, call)
	return false
}

func (s *search) checkPorts(call Call) {
	service := call.Name.ServiceName()
	planned := s.Planned[service]
	route := RouteTo(call.Host, planned.ServiceEntries, planned.WorkloadEntries)
	if route.Host == nil {
		return // It is another service's, as a problem says.
	}
	machines := map[int]int{}
	for _, target := range Targets(call.Records, planned, route, 0) {
		if slices.Contains(problem.Reasons, target.Skipped) {
			s.addSkipped(call, route, target)
		}
		if target.Skipped != "" {
			continue
		}
		for port := range target.Registered {
			machines[port]++
		}
	}
	for _, port := range slices.Sorted(maps.Keys(machines)) {
		isLacking := route.Port(uint32(port)) == nil
		isFirst := route.Port(0).GetNumber() == uint32(port)
		isDynamic := istiosink.MayBeDynamic(port) && (isLacking || isFirst && machines[port] == 1)
		switch {
		case isDynamic && s.Settings(service).Port == 0 && istiosink.MayBeDynamic(int(route.Port(0).GetNumber())):
			call.Port = examplePort
			s.add(&s.Decisions, service+" dynamic", Gap{Name: call.Host, Why: "its ports are dynamic, so choose one for callers to dial"}, call)
		case isLacking && !isDynamic:
			call.Port = uint32(port)
			s.add(&s.Decisions, fmt.Sprint(service, " ", port), Gap{Name: call.String(), Why: "the host lacks this registered port"}, call)
		}
	}
}

// addSkipped tells of healthy instances that would lose their traffic.
func (s *search) addSkipped(call Call, route Route, target Target) {
	planned := s.Planned[call.Name.ServiceName()]
	verdicts := VerdictsOf(planned)
	call.Records = slices.DeleteFunc(slices.Clone(call.Records), func(record Record) bool { return verdicts.ofRecord(record).Reason != target.Skipped })
	if target.Registered.Len() == 0 {
		call.Port = route.Port(0).GetNumber() // Through Consul's DNS, the callers of the other instances dial it here too.
	}
	gap := Gap{Name: call.Host, Why: "healthy instances get no traffic, as they are skipped as " + target.Skipped}
	s.add(&s.Decisions, call.Name.ServiceName()+" "+target.Skipped, gap, call)
}
