package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// question is what the user asks about.
type question struct {
	service string
	// Dialed has no host where the question is about the whole service.
	names.Dialed
	// name is the Consul name that the host stands for. It is zero where there is none, as for a named port's host.
	name consulname.Name
	// short means that the host is a service's bare name, which a search domain would complete.
	short bool
}

// questionOf takes the text as a service's name where it is one, or else as what a caller dials. Any sink's host counts.
func questionOf(asked string, all []*sinks.IstioSink, hosts []*istio.ServiceEntry, datacenters []string) (question, error) {
	if slices.ContainsFunc(hosts, func(host *istio.ServiceEntry) bool { return host.Annotations[istiosink.AnnotationService] == asked }) {
		return question{service: asked}, nil
	}
	dialed, err := names.ParseDialed(asked)
	if err != nil {
		return question{}, err
	}
	q := question{Dialed: dialed}
	for _, host := range hosts {
		if slices.Contains(host.Spec.Hosts, q.Host) {
			q.service = cmp.Or(q.service, host.Annotations[istiosink.AnnotationService])
		}
	}
	for _, sink := range all {
		name, ok := names.Meaning(q.Host, sink.Spec, datacenters)
		if service := name.ServiceName(); ok && (q.service == service || q.service == "" && strings.Contains(q.Host, ".")) {
			q.service = service
			q.name = name
			return q, nil
		}
	}
	switch {
	case q.service != "":
	case q.Port == 0:
		q = question{service: q.Host}
	default:
		q.service = q.Host
		q.short = true
		if query, ok := strings.CutSuffix(q.Host, events.QuerySuffix); ok {
			q.name = consulname.Name{Kind: consulname.Query, Name: query}
		} else if !strings.Contains(q.Host, ".") {
			q.name = consulname.Name{Kind: consulname.Service, Name: q.Host}
		}
	}
	return q, nil
}

func datacentersOf(all []*source) (datacenters []string) {
	for _, s := range all {
		datacenters = append(datacenters, strings.ToLower(cmp.Or(s.Status.Datacenter, s.Spec.Consul.Datacenter)))
	}
	return datacenters
}

// answerName prints where a name leads in the mesh and in Consul's DNS. It gives why it fails through this sink, or "".
func answerName(e *explainer, q question, m *mesh, c names.Comparison) string {
	if q.short {
		short := q.Host
		q.Host = c.MainHost(q.service)
		if q.name.Kind == consulname.Query {
			q.Host = q.name.Spell(c.Domain(q.service))
		}
		e.note("%s is assumed to mean %s. Callers reach it by the short name only with a search domain, or with hosts.aliases.", short, q.Host)
	}
	known := q.name.Kind != "" && c.Knows(q.name)
	var records []names.Record
	if known {
		records = c.Answer(q.name)
	}
	host := entryOf(m.hosts, q.Host)
	reached := targets(host, m.entries, q.Port)
	addressTable(q.name, c, known, records, reached).Section(e.Out, "Name "+terminal.Inert(q.String()), "ADDRESS", "CONSUL'S DNS", "MESH")

	switch {
	case host == nil:
		return fmt.Sprintf("IstioSink %s has no host %s%s", m.sink.Name, q.Host, whyNoHost(q, m, c, known, records))
	case q.Port != 0 && !names.HasPort(host, q.Port):
		return fmt.Sprintf("%s has no port %d, only %s%s", q.Host, q.Port, portsOf(host), whyNoPort(q, c, records))
	case len(reached) > 0 || istiosink.SelectsPods(host): // Those are counted for the service as a whole.
		return ""
	case known && len(records) == 0:
		return q.Host + " reaches no endpoint, and Consul's DNS gives none either."
	}
	return q.Host + " reaches no endpoint."
}

func whyNoHost(q question, m *mesh, c names.Comparison, known bool, records []names.Record) string {
	switch {
	case entryOf(c.Planned[q.service].ServiceEntries, q.Host) != nil:
		return ", although according to its settings it should."
	case !known && q.name.Datacenter != "" && m.allSourcesRead(c.Catalogs) && !isWatched(c.Catalogs, q.name.Datacenter):
		return advice(fixDatacenter)
	case !known:
		return "."
	case len(records) == 0:
		return ", and Consul's DNS gives no address for it either."
	}
	return advice(c.HostFix(q.Host, q.name, records, ""))
}

func whyNoPort(q question, c names.Comparison, records []names.Record) string {
	if planned := entryOf(c.Planned[q.service].ServiceEntries, q.Host); planned != nil && names.HasPort(planned, q.Port) {
		return ", although according to Consul and the sink's settings it should."
	}
	fix := names.Fix{Setting: fmt.Sprintf("extraPorts: [{port: %d}]", q.Port), Why: "only a host's own ports work in the mesh"}
	for i, leftOut := range c.LeftOut(q.name, records) {
		if records[i].Port == int(q.Port) && leftOut.Setting != "" {
			fix = leftOut
		}
	}
	return advice(fix)
}

func advice(fix names.Fix) string {
	if fix.Setting == "" {
		return fmt.Sprintf(": %s. No setting adds it.", fix.Why)
	}
	return fmt.Sprintf(": %s. To add it, use %s", fix.Why, fix.Setting)
}

func portsOf(host *istio.ServiceEntry) string {
	var numbers []string
	for _, port := range host.Spec.Ports {
		numbers = append(numbers, fmt.Sprint(port.GetNumber()))
	}
	return join(numbers)
}

// targets gives, by address, the ports that one of a host's ports leads to, or that all do if that is 0.
func targets(host *istio.ServiceEntry, entries []*istio.WorkloadEntry, dialed uint32) map[string]sets.Set[int] {
	reached := map[string]sets.Set[int]{}
	if host == nil {
		return reached
	}
	endpoints := routedBy(host, entries)
	for _, port := range host.Spec.Ports {
		if dialed != 0 && port.GetNumber() != dialed {
			continue
		}
		for _, endpoint := range endpoints {
			address := names.Canonical(endpoint.GetAddress())
			reached[address] = reached[address].Clone().Insert(int(istiosink.TargetPort(port, endpoint.GetPorts())))
		}
	}
	return reached
}

func addressTable(name consulname.Name, c names.Comparison, known bool, records []names.Record, reached map[string]sets.Set[int]) (table terminal.Table) {
	answered := map[string]sets.Set[int]{}
	why := map[string]string{}
	for i, fix := range c.LeftOut(name, records) {
		for _, address := range c.Addresses(name, records[i]) {
			answered[address] = answered[address].Clone().Insert(records[i].Port)
			if why[address] == "" {
				why[address] = fix.Why
			}
		}
	}
	cell := func(ports sets.Set[int], otherwise string) string {
		if ports == nil {
			return otherwise
		}
		var numbers []string
		for _, port := range sets.List(ports.Delete(0)) {
			numbers = append(numbers, strconv.Itoa(port))
		}
		return "port " + cmp.Or(strings.Join(numbers, ","), "unset")
	}
	notAnswered := "unknown"
	if known {
		notAnswered = "not given"
	}
	for _, address := range slices.Sorted(maps.Keys(sets.KeySet(answered).Union(sets.KeySet(reached)))) {
		notReached := "not reached"
		if why[address] != "" {
			notReached += ": " + why[address]
		}
		table.Add(clip(problem.SafeToShow(address)), cell(answered[address], notAnswered), cell(reached[address], notReached))
	}
	return table
}
