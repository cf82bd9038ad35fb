package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	networking "istio.io/api/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/names"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// comparer sets one service's part of the mesh beside what the sink should have made of Consul.
type comparer struct{ *explainer }

// compare prints the hosts, and each instance beside what became of it.
func (e comparer) compare(m *mesh, catalogs []catalog) (_ names.Comparison, isValid bool) {
	comparison, err := m.preview([]*mesh{m}, catalogs)
	if err != nil {
		e.find("The spec of IstioSink %s is invalid: %v", m.sink.Name, err)
		catalogs = nil
	}
	planned := comparison.Planned[m.service]
	hosts, instances := e.findDifferences(m, catalogs, planned)
	hosts.Section(e.Out, "Hosts", append(slices.Clone(hostHeader), "SERVICEENTRY")...)
	instances.Section(e.Out, "Instances", "SOURCE", "NODE", "INSTANCE", "ADDRESS", "HEALTH", "WORKLOADENTRY")
	problems := m.problems(planned)
	printProblems(e.Out, "Problems", problems)
	e.findStale(m.service, problems)
	return comparison, err == nil
}

// findDifferences makes a finding of each difference between the mesh and what is planned.
func (e comparer) findDifferences(m *mesh, catalogs []catalog, planned istiosink.Service) (hosts, instances terminal.Table) {
	isWhole := m.allSourcesRead(catalogs) &&
		!slices.ContainsFunc(catalogs, func(c catalog) bool { return c.Services[m.service].Err != nil })
	if len(m.strays) > 0 {
		e.find("The service belongs in the namespace %s, but still has entries in %s.", m.namespace, join(m.strays))
	}
	found := len(e.findings)
	hosts = e.hosts(m, planned, isWhole)
	instances = e.instances(m, catalogs, planned, isWhole)
	if isWhole && len(e.findings) == found {
		e.findUnevenHosts(m, planned)
	}
	return hosts, instances
}

// whyUnrouted is empty where the sink routes the service.
func whyUnrouted(m *mesh, catalogs []catalog) string {
	listed := slices.ContainsFunc(catalogs, func(c catalog) bool {
		_, has := c.Services[m.service]
		return has
	})
	switch {
	case m.allSourcesRead(catalogs) && !listed:
		return fmt.Sprintf("Consul lists no service %q for IstioSink %s%s, or the token lacks service:read for it.",
			m.service, m.sink.Name, problem.Nearest(m.service, slices.Collect(maps.Keys(m.inventory.hosts))))
	case len(m.hosts) == 0 || len(m.entries)+len(m.inline) == 0:
		return fmt.Sprintf("IstioSink %s routes to no instance of %q.", m.sink.Name, m.service)
	}
	return ""
}

func (e comparer) instances(m *mesh, catalogs []catalog, planned istiosink.Service, isWhole bool) (table terminal.Table) {
	match := &matching{
		explainer: e.explainer, wanted: wantedEndpoints(planned), written: endpointsByName(m.entries, m.inline),
		outcomes: map[string]string{}, isWhole: isWhole, follows: len(planned.Follows) > 0,
	}
	verdicts := names.VerdictsOf(planned)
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
			add(instance, match.ofVerdict(verdicts.Of(c.Source, instance)))
		}
		for _, instance := range service.Unselected {
			if wire.Fits(instance) {
				add(instance, "none ("+names.NotSelected+"): the source's settings leave it out")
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
		outcome := entry.cell()
		from := entry.Annotations[istiosink.AnnotationSource]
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

// hosts checks the service's ServiceEntries. Only a preview from all of its instances tells what their specs should be.
func (e comparer) hosts(m *mesh, planned istiosink.Service, isWhole bool) (table terminal.Table) {
	for _, host := range m.hosts {
		name := host.Spec.Hosts[0]
		cell := host.Name
		if wanted := entryOf(planned.ServiceEntries, name); wanted != nil && isWhole {
			if fields := append(differences(&host.Spec, &wanted.Spec), metadataDifferences(host, wanted)...); len(fields) > 0 {
				cell += " (out of date)"
				e.find("ServiceEntry %s doesn't match Consul and the sink's settings in its %s.", host.Name, join(fields))
			}
		} else if isWhole && len(m.route(name).Endpoints()) > 0 { // One with no endpoints may be in its grace period.
			cell += " (stale)"
			e.find("ServiceEntry %s is stale: according to Consul and the sink's settings, the host %s shouldn't exist.", host.Name, name)
		}
		noteExportTo(e.explainer, m.sink, host)
		table.Add(append(hostRow(host, m.entries), cell)...)
	}
	for _, host := range planned.ServiceEntries {
		if name := host.Spec.Hosts[0]; entryOf(m.hosts, name) == nil {
			e.find("The host %s has no ServiceEntry.", name)
		}
	}
	return table
}

// findUnevenHosts is for a service whose instances are right as a whole. One of its hosts may still list too few or too many.
func (e comparer) findUnevenHosts(m *mesh, planned istiosink.Service) {
	for _, host := range m.hosts {
		wanted := entryOf(planned.ServiceEntries, host.Spec.Hosts[0])
		if wanted != nil && !slices.EqualFunc(host.Spec.Endpoints, wanted.Spec.Endpoints, func(a, b *networking.WorkloadEntry) bool { return proto.Equal(a, b) }) {
			e.find("ServiceEntry %s doesn't match Consul and the sink's settings in its endpoints.", host.Name)
		}
	}
}
