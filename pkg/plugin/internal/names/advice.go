package names

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// Call is one that works through Consul's DNS.
type Call struct {
	Dialed
	Name    consulname.Name
	Records []Record
	// AnyTag asks for advice that serves the service's other tags too.
	AnyTag bool
}

// change is one setting that may make a call work.
type change struct {
	text string
	rule func(*sinks.Settings)
	// widens means that it is a source's setting, by which all instances are selected.
	widens bool
}

// Advise gives settings that make a call work through the mesh, or "". It has tried them with the sink's own code: the
// call then reaches only ports that are registered, and no host or port is lost.
func (c Comparison) Advise(call Call) (string, error) {
	changes := c.naming(call)
	works, err := c.works(call, changes)
	if err == nil && !works {
		changes = append(changes, admitting(call)...)
		works, err = c.works(call, changes)
	}
	if err != nil || !works {
		return "", err
	}
	for i := len(changes) - 1; i >= 0 && len(changes) > 1; i-- {
		fewer := slices.Delete(slices.Clone(changes), i, i+1)
		works, err = c.works(call, fewer)
		if err != nil {
			return "", err
		}
		if works {
			changes = fewer
		}
	}
	var texts []string
	for _, needed := range changes {
		texts = append(texts, needed.text)
	}
	return strings.Join(texts, ", "), nil
}

// naming gives the settings that add a call's name and port. A list is given whole, as it replaces the one before.
func (c Comparison) naming(call Call) (changes []change) {
	settings := c.Settings(call.Name.ServiceName())
	if call.Name.Tag != "" {
		tags := append(slices.Clone(settings.Hosts.Tags), sinks.Tag(call.Name.Tag))
		if call.AnyTag {
			tags = []sinks.Tag{"*"}
		}
		text := "hosts.tags: " + strings.ReplaceAll(fmt.Sprintf("%q", tags), `" "`, `", "`)
		changes = append(changes, change{text: text, rule: func(s *sinks.Settings) { s.Hosts.Tags = tags }})
	}
	if call.Name.HasPlace() {
		changes = append(changes, change{text: "hosts.datacenters: true", rule: func(s *sinks.Settings) { s.Hosts.Datacenters = new(true) }})
	}
	if call.Port == 0 {
		return changes
	}
	port := sinks.Port(call.Port)
	planned := c.Planned[call.Name.ServiceName()]
	isRegistered := slices.ContainsFunc(Targets(c.Answer(consulname.Name{Kind: call.Name.Kind, Name: call.Name.Name}), planned, Route{}, 0),
		func(t Target) bool { return t.Skipped == "" && t.Registered.Has(int(port)) })
	if !isRegistered || slices.ContainsFunc(call.Records, func(record Record) bool { return record.Port == 0 }) {
		return append(changes, change{text: fmt.Sprint("port: ", port), rule: func(s *sinks.Settings) { s.Port = port }})
	}
	extra := append(slices.Clone(settings.ExtraPorts), sinks.ExtraPort{Port: port})
	return append(changes, change{text: extraPortsText(extra), rule: func(s *sinks.Settings) { s.ExtraPorts = extra }})
}

func extraPortsText(ports []sinks.ExtraPort) string {
	var items []string
	for _, extra := range ports {
		item := fmt.Sprint("port: ", extra.Port)
		if extra.Protocol != "" {
			item += ", protocol: " + string(extra.Protocol)
		}
		items = append(items, "{"+item+"}")
	}
	return "extraPorts: [" + strings.Join(items, ", ") + "]"
}

// admitting gives the settings that let in what is left out.
func admitting(call Call) []change {
	selection := "services: {} in the ConsulSource"
	if call.Name.Kind == consulname.Query {
		selection = "queries: {} in the ConsulSource"
	}
	return []change{
		{text: selection, rule: func(*sinks.Settings) {}, widens: true},
		{text: "exclude: false", rule: func(s *sinks.Settings) { s.Exclude = new(false) }},
		{text: "includeConnect: true", rule: func(s *sinks.Settings) { s.IncludeConnect = new(true) }},
		{text: "includeKubernetes: true", rule: func(s *sinks.Settings) { s.IncludeKubernetes = new(true) }},
	}
}

func (c Comparison) works(call Call, changes []change) (bool, error) {
	if len(changes) == 0 {
		return false, nil
	}
	service := call.Name.ServiceName()
	var rule sinks.Settings
	for _, one := range changes {
		one.rule(&rule)
	}
	widens := slices.ContainsFunc(changes, func(one change) bool { return one.widens })
	tried, err := c.Try(service, rule, c.catalogsFor(service, widens))
	if err != nil {
		return false, err
	}
	route := RouteTo(call.Host, tried.ServiceEntries, tried.WorkloadEntries)
	targets := Targets(call.Records, tried, route, call.Port)
	isReached := slices.ContainsFunc(targets, func(t Target) bool { return t.Reached.Len() > 0 })
	isMisled := slices.ContainsFunc(targets, func(t Target) bool { return t.Unregistered().Len() > 0 })
	return isReached && !isMisled && keepsAll(c.Planned[service], tried), nil
}

// catalogsFor gives only a service and those that it follows, so that a trial is quick in a big catalog.
func (c Comparison) catalogsFor(service string, withUnselected bool) (catalogs []Catalog) {
	for _, whole := range c.Catalogs {
		part := whole
		part.Services = map[string]adapter.Service{}
		for _, name := range append([]string{service}, c.Planned[service].Follows...) {
			one := whole.Services[name]
			if withUnselected {
				one.Instances = slices.SortedFunc(slices.Values(slices.Concat(one.Instances, one.Unselected)), events.CompareInstances)
				one.Instances = slices.DeleteFunc(one.Instances, func(instance events.Instance) bool { return !wire.Fits(instance) })
			}
			part.Services[name] = one
		}
		catalogs = append(catalogs, part)
	}
	return catalogs
}

// keepsAll reports whether every host and every port that callers can know is still there.
func keepsAll(before, after istiosink.Service) bool {
	for _, host := range before.ServiceEntries {
		route := RouteTo(host.Spec.Hosts[0], after.ServiceEntries, nil)
		for _, port := range host.Spec.Ports {
			if route.Host == nil || route.Port(port.GetNumber()) == nil && !istiosink.MayBeDynamic(int(port.GetNumber())) {
				return false
			}
		}
	}
	return true
}
