package plugin

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// hosts checks the service's ServiceEntries. Only a preview from all of its instances tells what their specs should be.
func (e *explainer) hosts(m *mesh, planned istiosink.Service, isWhole bool) (table terminal.Table) {
	for _, host := range m.hosts {
		name, cell := host.Spec.Hosts[0], host.Name
		if wanted := entryOf(planned.ServiceEntries, name); wanted != nil && isWhole {
			if fields := append(differences(&host.Spec, &wanted.Spec), metadataDifferences(host, wanted)...); len(fields) > 0 {
				cell += " (out of date)"
				e.find("ServiceEntry %s doesn't match Consul and the sink's settings in its %s.", host.Name, join(fields))
			}
		} else if isWhole && len(routedBy(host, m.entries)) > 0 { // One with no endpoints may be in its grace period.
			cell += " (stale)"
			e.find("ServiceEntry %s is stale: according to Consul and the sink's settings, the host %s shouldn't exist.", host.Name, name)
		}
		e.noteExportTo(m.sink, host)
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
func (e *explainer) findUnevenHosts(m *mesh, planned istiosink.Service) {
	for _, host := range m.hosts {
		wanted := entryOf(planned.ServiceEntries, host.Spec.Hosts[0])
		if wanted != nil && !slices.EqualFunc(host.Spec.Endpoints, wanted.Spec.Endpoints, func(a, b *networking.WorkloadEntry) bool { return proto.Equal(a, b) }) {
			e.find("ServiceEntry %s doesn't match Consul and the sink's settings in its endpoints.", host.Name)
		}
	}
}

func entryOf(entries []*istio.ServiceEntry, host string) *istio.ServiceEntry {
	if at := slices.IndexFunc(entries, func(entry *istio.ServiceEntry) bool { return entry.Spec.Hosts[0] == host }); at >= 0 {
		return entries[at]
	}
	return nil
}

// differences names the fields that differ. It leaves out the endpoints, which are compared one by one.
func differences(a, b *networking.ServiceEntry) (names []string) {
	fields := a.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Name() != "endpoints" && !a.ProtoReflect().Get(field).Equal(b.ProtoReflect().Get(field)) {
			names = append(names, field.JSONName())
		}
	}
	return names
}

// metadataDifferences passes over the annotations that others have added, as the sink does. It also passes over
// the sources, which name one that has lost the service until the grace period ends.
func metadataDifferences(host, wanted *istio.ServiceEntry) (names []string) {
	if !maps.Equal(host.Labels, wanted.Labels) {
		names = append(names, "labels")
	}
	for key, value := range wanted.Annotations {
		if host.Annotations[key] != value && key != istiosink.AnnotationSource {
			return append(names, "annotations")
		}
	}
	return names
}
