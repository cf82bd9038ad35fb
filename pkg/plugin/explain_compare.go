package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// compare prints the hosts, and each instance beside what became of it.
func (e *explainer) compare(m *mesh, catalogs []catalog) (_ names.Comparison, isValid bool) {
	comparison, err := m.preview([]*mesh{m}, catalogs)
	if err != nil {
		e.find("The spec of IstioSink %s is invalid: %v", m.sink.Name, err)
		catalogs = nil
	}
	planned := comparison.Planned[m.service]
	hosts, instances := e.judge(m, catalogs, planned)
	hosts.Section(e.Out, "Hosts", append(slices.Clone(hostHeader), "SERVICEENTRY")...)
	instances.Section(e.Out, "Instances", "SOURCE", "NODE", "INSTANCE", "ADDRESS", "HEALTH", "WORKLOADENTRY")
	printProblems(e.Out, "Problems", m.problems(planned))
	return comparison, err == nil
}

// judge makes a finding of each difference between the mesh and what is planned.
func (e *explainer) judge(m *mesh, catalogs []catalog, planned istiosink.Service) (hosts, instances terminal.Table) {
	isWhole := m.allSourcesRead(catalogs) &&
		!slices.ContainsFunc(catalogs, func(c catalog) bool { return c.Services[m.service].Err != nil })
	if len(m.strays) > 0 {
		e.find("The service belongs in the namespace %s, but still has entries in %s.", m.namespace, join(m.strays))
	}
	found := len(e.findings)
	hosts, instances = e.hosts(m, planned, isWhole), e.instances(m, catalogs, planned, isWhole)
	if isWhole && len(e.findings) == found {
		e.findUnevenHosts(m, planned)
	}
	return hosts, instances
}

func (m *mesh) allSourcesRead(catalogs []catalog) bool {
	return len(catalogs) == len(m.sink.Spec.Sources)
}

// whyUnrouted is empty where the sink routes the service.
func whyUnrouted(m *mesh, catalogs []catalog) string {
	listed := slices.ContainsFunc(catalogs, func(c catalog) bool {
		_, has := c.Services[m.service]
		return has
	})
	switch {
	case m.allSourcesRead(catalogs) && !listed:
		return fmt.Sprintf("Consul lists no service %q for IstioSink %s, or the token lacks service:read for it.", m.service, m.sink.Name)
	case len(m.hosts) == 0 || len(m.entries)+len(m.inline) == 0:
		return fmt.Sprintf("IstioSink %s routes to no instance of %q.", m.sink.Name, m.service)
	}
	return ""
}

type instanceKey struct{ source, node, id string }

// endpoint is a routed instance as it is stored.
type endpoint struct {
	*istio.WorkloadEntry
	inline bool
}

func (e endpoint) String() string {
	if e.inline {
		return "The inline endpoint " + e.Name
	}
	return "WorkloadEntry " + e.Name
}

// cell names it in the table.
func (e endpoint) cell() string {
	if e.inline {
		return "inline"
	}
	return e.Name
}

func endpointsByName(objects, inline []*istio.WorkloadEntry) map[string]endpoint {
	byName := map[string]endpoint{}
	for i, entry := range slices.Concat(objects, inline) {
		byName[entry.Name] = endpoint{entry, i >= len(objects)}
	}
	return byName
}

func wantedEndpoints(planned istiosink.Service) map[string]endpoint {
	return endpointsByName(planned.WorkloadEntries, istiosink.InlineEntries(planned.ServiceEntries, planned.WorkloadEntries))
}

// matching sets the entries that a sink should have written beside those that it has.
type matching struct {
	*explainer
	wanted, written map[string]endpoint
	// outcomes are by entry, since instances can share one.
	outcomes map[string]string
	// isWhole means that every source was read. Ports that move depend on all instances, and so do followed names.
	isWhole, follows bool
}

func (e *explainer) instances(m *mesh, catalogs []catalog, planned istiosink.Service, isWhole bool) (table terminal.Table) {
	match := &matching{
		explainer: e, wanted: wantedEndpoints(planned), written: endpointsByName(m.entries, m.inline),
		outcomes: map[string]string{}, isWhole: isWhole, follows: len(planned.Follows) > 0,
	}
	verdicts := map[instanceKey]istiosink.Verdict{}
	for _, verdict := range planned.Verdicts {
		verdicts[instanceKey{verdict.Source, verdict.Node, verdict.ID}] = verdict
	}
	seen := map[string]bool{}
	for _, c := range catalogs {
		service := c.Services[m.service]
		seen[c.Source] = service.Err == nil
		if service.Err != nil {
			e.find("%s: the instances of %q in %s can't be read: %v", adapter.ReasonOf(service.Err), m.service, c.Source, service.Err)
		}
		add := func(instance events.Instance, outcome string) {
			address := problem.SafeToShow(cmp.Or(instance.Address, instance.Node.Address))
			table.Add(c.Source, clip(instance.Node.Name), clip(instance.ID), hostPort(clip(address), instance.Port), string(instance.Health), outcome)
		}
		for _, instance := range service.Instances {
			add(instance, match.ofVerdict(verdicts[instanceKey{c.Source, instance.Node.Name, instance.ID}]))
		}
		for _, instance := range service.Unselected {
			if instance.Fits() {
				add(instance, "none (NotSelected): the source's settings leave it out")
			} else {
				add(instance, "none ("+problem.TooLarge+"): it is too big for an event")
			}
		}
	}
	// An instance whose address names another service has an entry for each address behind it.
	rest := maps.Clone(match.written)
	maps.Copy(rest, match.wanted)
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		if match.outcomes[name] != "" {
			continue
		}
		entry := rest[name]
		outcome, from := entry.cell(), entry.Annotations[istiosink.AnnotationSource]
		if _, isWanted := match.wanted[name]; isWanted {
			outcome = match.ofEntry(name, "The address "+entry.Spec.Address)
		} else if seen[from] && (isWhole || !match.follows) {
			outcome += " (stale)"
			e.find("%s is stale: Consul has no instance at %s that should get traffic.", entry, entry.Spec.Address)
		}
		table.Add(from, clip(entry.Annotations[istiosink.AnnotationNode]), clip(entry.Annotations[istiosink.AnnotationInstance]), entry.Spec.Address, "-", outcome)
	}
	return table
}

// ofVerdict tells what became of an instance.
func (m *matching) ofVerdict(verdict istiosink.Verdict) string {
	if verdict.Entry == nil {
		return "none (" + verdict.Reason + "): " + verdict.Message
	}
	return m.ofEntry(verdict.Entry.Name, fmt.Sprintf("Instance %q on %q", clip(verdict.ID), clip(verdict.Node)))
}

func (m *matching) ofEntry(name, subject string) string {
	if m.outcomes[name] == "" {
		m.outcomes[name] = m.judge(m.wanted[name], subject)
	}
	return m.outcomes[name]
}

func (m *matching) judge(want endpoint, subject string) string {
	switch written, isWritten := m.written[want.Name]; {
	case !isWritten && want.inline:
		m.find("%s should be an inline endpoint, and isn't.", subject)
		return want.cell() + " (missing)"
	case !isWritten:
		m.find("%s should have a WorkloadEntry, and has none.", subject)
		return want.cell() + " (missing)"
	case !m.agree(written, want):
		m.find("%s differs from what Consul says.", written)
		return written.cell() + " (out of date)"
	default:
		return written.cell()
	}
}

// agree compares only the ports that both name, where some instances are unseen.
func (m *matching) agree(written, want endpoint) bool {
	a, b := written.Spec.DeepCopy(), want.Spec.DeepCopy()
	if !m.isWhole {
		maps.DeleteFunc(a.Ports, func(name string, _ uint32) bool { return b.Ports[name] == 0 })
		maps.DeleteFunc(b.Ports, func(name string, _ uint32) bool { return a.Ports[name] == 0 })
	}
	return proto.Equal(a, b)
}
