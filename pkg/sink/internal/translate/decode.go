package translate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Restore gives what one namespace's stored objects say of a service. It may change them.
//
// A leader can end between two steps of a change of form, and leave an instance both in a list and as an entry. Only the
// form that callers are given has followed Consul, so the entries that count are those that would be objects now.
func Restore(hosts []*istio.ServiceEntry, entries []*istio.WorkloadEntry) Service {
	service := Service{Entries: entries}
	for _, entry := range hosts {
		service.Hosts = append(service.Hosts, Host{Entry: entry})
	}
	service.Entries = service.WorkloadEntries()
	for _, entry := range service.Entries {
		// MCP serves no entry with the name in its metadata, and the cluster has it on only one at an address.
		if name, isNamed := entry.Spec.Labels[LabelWorkloadName]; isNamed {
			metav1.SetMetaDataLabel(&entry.ObjectMeta, LabelWorkloadName, name)
		}
	}
	service.Entries = append(service.Entries, InlineEntries(hosts, service.Entries)...)
	return service
}

// decode reads the objects that a service had.
func decode(previous Service) memory {
	var m memory
	for _, host := range previous.Hosts {
		m.hosts = append(m.hosts, decodeHost(host))
	}
	for _, entry := range previous.Entries {
		m.endpoints = append(m.endpoints, decodeEndpoint(entry))
	}
	return m
}

func decodeHost(host Host) storedHost {
	spec := &host.Entry.Spec
	annotations := host.Entry.Annotations
	stored := storedHost{
		object:           host,
		name:             host.Name(),
		sources:          Sources(host.Entry),
		ports:            decodePorts(spec.Ports),
		protocolSettings: annotations[annotationProtocols],
		matched:          strings.Split(annotations[annotationMatched], ","),
		hasSelector:      spec.WorkloadSelector != nil,
		hasOwnEndpoints:  annotations[annotationOwnEndpoints] != "",
		isBesideUDP:      annotations[annotationUDP] != "",
		sharedAddress:    annotations[annotationSharedAddress] != "",
		wentInline:       annotations[annotationInline] != "" || host.isInline(),
	}
	for _, port := range stored.ports {
		if port.name == interfacePortName(port.number) {
			stored.interfaces = append(stored.interfaces, port.number)
		}
	}
	dropped, err := strconv.Atoi(annotations[annotationDroppedPort])
	if err == nil {
		stored.droppedPort = dropped
	}
	return stored
}

func decodePorts(ports []*networking.ServicePort) (decoded hostPorts) {
	for _, port := range ports {
		decoded = append(decoded, hostPort{
			name: port.GetName(), of: instancePortOf(port, ports),
			number: int(port.GetNumber()), target: int(port.GetTargetPort()), protocol: port.GetProtocol(),
		})
	}
	return decoded
}

// instancePortOf names the instances' port that a host's port stands for. It gives "" for an extra port.
func instancePortOf(port *networking.ServicePort, all []*networking.ServicePort) string {
	name := port.GetName()
	number := int(port.GetNumber())
	if !generatedPortName.MatchString(name) {
		return name
	}
	if name == interfacePortName(number) {
		return mainPort
	}
	for _, first := range all {
		if name == furtherPortName(first.GetName(), number) {
			return first.GetName()
		}
	}
	return ""
}

func decodeEndpoint(entry *istio.WorkloadEntry) *storedEndpoint {
	spec := &entry.Spec
	return &storedEndpoint{
		object:     entry,
		name:       entry.Name,
		instance:   InstanceName(entry),
		source:     entry.Annotations[AnnotationSource],
		backend:    spec.Labels[labelBackend],
		datacenter: spec.Labels[labelDatacenter],
		scope:      spec.Labels[labelScope],
		address:    spec.Address,
		ports:      spec.Ports,
		labels:     spec.Labels,
		locality:   spec.Locality,
		weight:     int(spec.Weight),
	}
}

// InlineEntries gives the entries that hosts list as endpoints, but for those that are objects too.
// They lack the node and instance annotations, the workload's name, and the ports that no host has.
func InlineEntries(hosts []*istio.ServiceEntry, objects []*istio.WorkloadEntry) (entries []*istio.WorkloadEntry) {
	stored := sets.New[string]()
	added := map[string]*istio.WorkloadEntry{}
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
				added[entry.Name] = entry
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// fromEndpoint undoes asEndpoint. It gives nil for an endpoint that was added by hand.
func fromEndpoint(host *istio.ServiceEntry, endpoint *networking.WorkloadEntry) *istio.WorkloadEntry {
	name := endpoint.GetLabels()[labelEntry]
	sources := Sources(host)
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
	if entry.Spec.Ports == nil { // A machine with several interfaces may name none.
		entry.Spec.Ports = map[string]uint32{}
	}
	delete(entry.Spec.Labels, labelEntry)
	delete(entry.Spec.Labels, labelSource)
	return entry
}
