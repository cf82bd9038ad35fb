package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/cli/terminal"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// compare prints the hosts, and each instance beside what became of it.
func (e *explainer) compare(m *mesh, catalogs []catalog) {
	planned, err := m.preview(catalogs)
	if err != nil {
		e.find("The spec of IstioSink %s is invalid: %v", m.sink.Name, err)
		catalogs = nil
	}
	isWhole := m.allSourcesRead(catalogs) &&
		!slices.ContainsFunc(catalogs, func(c catalog) bool { return c.Services[m.service].Err != nil })
	e.hosts(m, planned, isWhole).Section(e.Out, "Hosts", append(slices.Clone(hostHeader), "SERVICEENTRY")...)
	e.instances(m, catalogs, planned).Section(e.Out, "Instances", "SOURCE", "NODE", "INSTANCE", "ADDRESS", "HEALTH", "WORKLOADENTRY")
	printProblems(e.Out, "Problems", m.problems(planned))
}

func (m *mesh) allSourcesRead(catalogs []catalog) bool {
	return len(catalogs) == len(m.sink.Spec.Sources)
}

// whyUnrouted is empty where the sink routes the service.
func whyUnrouted(m *mesh, catalogs []catalog) string {
	listed := slices.ContainsFunc(catalogs, func(c catalog) bool { return len(c.Services) > 0 })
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

func (e *explainer) instances(m *mesh, catalogs []catalog, planned istiosink.Service) (table terminal.Table) {
	wanted, unmatched := wantedEndpoints(planned), endpointsByName(m.entries, m.inline)
	verdicts := map[instanceKey]istiosink.Verdict{}
	for _, verdict := range planned.Verdicts {
		verdicts[instanceKey{verdict.Source, verdict.Node, verdict.ID}] = verdict
	}
	seen := map[string]bool{}
	for _, c := range catalogs {
		service := c.Services[m.service]
		seen[c.Source] = service.Err == nil
		if service.Err != nil {
			e.find("%s: the instances of %q in %s can't be seen: %v", adapter.ReasonOf(service.Err), m.service, c.Source, service.Err)
		}
		add := func(instance events.Instance, outcome string) {
			address := problem.SafeToShow(cmp.Or(instance.Address, instance.Node.Address))
			table.Add(c.Source, clip(instance.Node.Name), clip(instance.ID), hostPort(clip(address), instance.Port), string(instance.Health), outcome)
		}
		for _, instance := range service.Instances {
			add(instance, e.outcome(verdicts[instanceKey{c.Source, instance.Node.Name, instance.ID}], wanted, unmatched))
		}
		for _, instance := range service.Unselected {
			if instance.Fits() {
				add(instance, "none (NotSelected): the source's services settings leave it out")
			} else {
				add(instance, "none ("+problem.TooLarge+"): it is too big for an event")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		entry := unmatched[name]
		outcome := entry.cell()
		from := entry.Annotations[istiosink.AnnotationSource]
		if seen[from] {
			outcome += " (stale)"
			e.find("%s is stale: Consul gives no reason to route to %s.", entry, entry.Spec.Address)
		}
		table.Add(from, clip(entry.Annotations[istiosink.AnnotationNode]), clip(entry.Annotations[istiosink.AnnotationInstance]), entry.Spec.Address, "-", outcome)
	}
	return table
}

// outcome tells what became of an instance, and takes its entry off the unmatched ones.
func (e *explainer) outcome(verdict istiosink.Verdict, wanted, unmatched map[string]endpoint) string {
	if verdict.Entry == nil {
		return "none (" + verdict.Reason + "): " + verdict.Message
	}
	want := wanted[verdict.Entry.Name]
	written, isWritten := unmatched[want.Name]
	delete(unmatched, want.Name)
	switch {
	case !isWritten && want.inline:
		e.find("Instance %q on %q should be an inline endpoint, and isn't.", clip(verdict.ID), clip(verdict.Node))
		return want.cell() + " (missing)"
	case !isWritten:
		e.find("Instance %q on %q should have a WorkloadEntry, and has none.", clip(verdict.ID), clip(verdict.Node))
		return want.cell() + " (missing)"
	case !proto.Equal(&written.Spec, &want.Spec):
		e.find("%s differs from what Consul says.", written)
		return written.cell() + " (out of date)"
	}
	return written.cell()
}
