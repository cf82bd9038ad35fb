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
	case q.Port == 0 && !q.UDP:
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
	route := m.route(q.Host)
	call := names.Call{Dialed: q.Dialed, Name: q.name}
	known := q.name.Kind != "" && c.Knows(q.name)
	if known {
		call.Records = c.Answer(q.name)
	}
	if q.UDP {
		return whyNoUDP(q.Host, route)
	}
	targets := names.Targets(call.Records, c.Planned[q.service], route, q.Port)
	targetTable(targets).Section(e.Out, "Name "+terminal.Inert(q.String()), "ADDRESS", "CONSUL'S DNS", "MESH")
	planned := names.RouteTo(q.Host, c.Planned[q.service].ServiceEntries, nil)
	switch {
	case route.Port(q.Port) == nil && planned.Port(q.Port) != nil:
		return fmt.Sprintf("IstioSink %s lacks %s, although according to Consul and its settings it should have it.", m.sink.Name, q.Dialed)
	case route.Host == nil:
		return fmt.Sprintf("IstioSink %s has no host %s%s.%s", m.sink.Name, q.Host, whyNoHost(call, m, c, known), e.advise(c, call))
	case route.Port(q.Port) == nil:
		return fmt.Sprintf("%s has no port %d, only %s.%s", q.Host, q.Port, portsOf(route.Host), e.advise(c, call))
	case !slices.Contains(m.emptyHosts(), q.Host): // Pods are counted for the service as a whole.
		e.doubtUnregistered(c, call, targets)
		return ""
	case known && len(call.Records) == 0:
		return q.Host + " reaches no endpoint, and Consul's DNS gives none either."
	}
	return q.Host + " reaches no endpoint."
}

func whyNoUDP(host string, route names.Route) string {
	if route.Host == nil {
		return fmt.Sprintf("The mesh carries no UDP. It has no host %s, so such calls go through Consul's DNS, which this command can't check.", host)
	}
	return fmt.Sprintf("The mesh carries no UDP. Callers with DNS capture resolve %s to a virtual IP, where their datagrams are lost.", host)
}

func whyNoHost(call names.Call, m *mesh, c names.Comparison, known bool) string {
	datacenter := call.Name.Datacenter
	switch {
	case !known && datacenter != "" && m.allSourcesRead(c.Catalogs) && !isWatched(c.Catalogs, datacenter):
		return ": " + whyUnwatched
	case !known:
		return ""
	case len(call.Records) == 0:
		return ", and Consul's DNS gives no address for it either"
	}
	return ": " + c.WhyNoHost(call.Host, call.Name, call.Records)
}

// advise gives a sentence to add to a finding, or "" where no setting that was tried makes the call work.
func (e *explainer) advise(c names.Comparison, call names.Call) string {
	if len(call.Records) == 0 {
		return ""
	}
	setting, err := c.Advise(call)
	if err != nil {
		e.note("No setting could be tried for %s: %v", call.Dialed, err)
	}
	if setting == "" {
		return ""
	}
	return " To send these calls to the instances' registered ports, use " + setting
}

// doubtUnregistered tells where the mesh sends a call to a port that may be closed.
func (e *explainer) doubtUnregistered(c names.Comparison, call names.Call, targets []names.Target) {
	unregistered := sets.New[int]()
	for _, target := range targets {
		maps.Copy(unregistered, target.Unregistered())
	}
	if unregistered.Len() > 0 {
		e.doubt("The mesh sends %s to %s of instances that haven't registered it, so nothing shows that they listen there.%s",
			call.Dialed, portCell(unregistered), e.advise(c, call))
	}
}

func portsOf(host *istio.ServiceEntry) string {
	var numbers []string
	for _, port := range host.Spec.Ports {
		numbers = append(numbers, fmt.Sprint(port.GetNumber()))
	}
	return join(numbers)
}

// targetTable leaves out the registered ports that the call isn't for, so that the columns differ only where it matters.
func targetTable(targets []names.Target) (table terminal.Table) {
	for _, target := range targets {
		registered := target.Registered
		reached := portCell(target.Reached)
		switch {
		case target.Skipped != "":
			reached = "not reached: " + target.Skipped
		case target.Reached.Len() == 0:
			reached = "not reached"
		case target.Unregistered().Len() == 0:
			registered = target.Reached
		}
		table.Add(clip(problem.SafeToShow(target.Address)), portCell(registered), reached)
	}
	return table
}

func portCell(ports sets.Set[int]) string {
	var numbers []string
	for _, port := range sets.List(ports) {
		numbers = append(numbers, strconv.Itoa(port))
	}
	return "port " + cmp.Or(strings.Join(numbers, ","), "unset")
}
