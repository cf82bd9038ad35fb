package translate

import (
	"cmp"
	"maps"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// inlineEndpoints gives what a host's selector selects, in the form of a list.
func inlineEndpoints(spec *networking.ServiceEntry, routed []*istio.WorkloadEntry) (endpoints []*networking.WorkloadEntry) {
	for _, entry := range selectedEntries(spec.WorkloadSelector.Labels, routed) {
		if canList(spec, entry) {
			endpoints = append(endpoints, asEndpoint(entry, spec.Ports))
		}
	}
	// Those with no network go first: for ztunnel, istiod gives such an endpoint the network of the one before it.
	// And the order mustn't depend on which sources have been heard, or a restart would cost writes.
	slices.SortFunc(endpoints, func(a, b *networking.WorkloadEntry) int {
		return cmp.Or(cmp.Compare(a.Network, b.Network), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Labels[labelEntry], b.Labels[labelEntry]))
	})
	return endpoints
}

// canList is false only for a kept entry that no longer fits its host: istiod would refuse the whole host for its
// hostname, or would send it a named port's traffic that it has no port for.
func canList(spec *networking.ServiceEntry, entry *istio.WorkloadEntry) bool {
	lacks := func(port *networking.ServicePort) bool {
		return isNamedPort(port.Name) && entry.Spec.Ports[port.Name] == 0
	}
	return (isIP(entry.Spec.Address) || spec.Resolution != networking.ServiceEntry_STATIC) && !slices.ContainsFunc(spec.Ports, lacks)
}

func asEndpoint(entry *istio.WorkloadEntry, hostPorts []*networking.ServicePort) *networking.WorkloadEntry {
	endpoint := &networking.WorkloadEntry{
		Address:        entry.Spec.Address,
		Ports:          map[string]uint32{},
		Labels:         map[string]string{labelEntry: entry.Name, labelSource: labelValue(entry.Annotations[AnnotationSource])},
		Weight:         entry.Spec.Weight,
		Locality:       entry.Spec.Locality,
		Network:        entry.Spec.Network,
		ServiceAccount: entry.Spec.ServiceAccount,
	}
	maps.Copy(endpoint.Labels, entry.Spec.Labels)
	delete(endpoint.Labels, LabelWorkloadName)
	for _, port := range hostPorts { // istiod refuses an endpoint with a port that its host lacks.
		if number := entry.Spec.Ports[port.Name]; number != 0 {
			endpoint.Ports[port.Name] = number
		}
	}
	return endpoint
}

// InlineEntries gives the entries that hosts list as endpoints, but for those that are objects too.
// They lack the node and instance annotations, the workload's name, and the ports that no host has.
func InlineEntries(hosts []*istio.ServiceEntry, objects []*istio.WorkloadEntry) (entries []*istio.WorkloadEntry) {
	stored, added := sets.New[string](), map[string]*istio.WorkloadEntry{}
	for _, entry := range objects {
		stored.Insert(entry.Name)
	}
	for _, host := range hosts {
		for _, endpoint := range host.Spec.Endpoints {
			switch entry := fromEndpoint(host, endpoint); {
			case entry == nil || stored.Has(entry.Name):
			case added[entry.Name] != nil:
				maps.Copy(added[entry.Name].Spec.Ports, entry.Spec.Ports)
			default:
				added[entry.Name], entries = entry, append(entries, entry)
			}
		}
	}
	return entries
}

// fromEndpoint undoes asEndpoint. It gives nil for an endpoint that was added by hand.
func fromEndpoint(host *istio.ServiceEntry, endpoint *networking.WorkloadEntry) *istio.WorkloadEntry {
	name, sources := endpoint.GetLabels()[labelEntry], Sources(host)
	at := slices.IndexFunc(sources, func(source string) bool { return labelValue(source) == endpoint.GetLabels()[labelSource] })
	if !isDNSLabel(name) || at < 0 {
		return nil
	}
	entry := &istio.WorkloadEntry{ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: host.Namespace,
		Labels:      map[string]string{LabelSink: host.Labels[LabelSink], LabelService: host.Labels[LabelService]},
		Annotations: map[string]string{AnnotationService: host.Annotations[AnnotationService], AnnotationSource: sources[at]},
	}}
	endpoint.DeepCopyInto(&entry.Spec)
	if entry.Spec.Ports == nil { // A machine with roles names none.
		entry.Spec.Ports = map[string]uint32{}
	}
	delete(entry.Spec.Labels, labelEntry)
	delete(entry.Spec.Labels, labelSource)
	return entry
}

// WorkloadEntries gives the entries that must be objects: all but those that hosts list and none selects.
func (s Service) WorkloadEntries() []*istio.WorkloadEntry {
	listed := sets.New[string]()
	for _, host := range s.Hosts {
		for _, endpoint := range host.Entry.Spec.Endpoints {
			listed.Insert(endpoint.GetLabels()[labelEntry])
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Entries), func(entry *istio.WorkloadEntry) bool {
		return listed.Has(entry.Name) && !slices.ContainsFunc(s.Hosts, func(host Host) bool {
			selector := host.Entry.Spec.WorkloadSelector
			return selector != nil && selects(selector.Labels, entry.Spec.Labels)
		})
	})
}

// Within gives the service with only those of its instances that another has too.
func (s Service) Within(other Service) Service {
	kept := sets.New[string]()
	for _, entry := range other.Entries {
		kept.Insert(entry.Name)
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(entry *istio.WorkloadEntry) bool { return !kept.Has(entry.Name) })
	for _, host := range s.Hosts {
		spec := &host.Entry.Spec
		spec.Endpoints = slices.DeleteFunc(spec.Endpoints, func(endpoint *networking.WorkloadEntry) bool { return !kept.Has(endpoint.GetLabels()[labelEntry]) })
		if len(spec.Endpoints) == 0 && spec.WorkloadSelector == nil && spec.Resolution != networking.ServiceEntry_NONE {
			spec.Resolution = networking.ServiceEntry_STATIC // Or proxies would resolve the host itself.
		}
	}
	return s
}
