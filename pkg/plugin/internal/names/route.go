package names

import (
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// Route is one host as its callers meet it.
type Route struct {
	// Host is nil where the mesh has none.
	Host *istio.ServiceEntry
	// Entries are those of the host's service.
	Entries []*istio.WorkloadEntry
}

// RouteTo finds a host among a service's objects.
func RouteTo(host string, hosts []*istio.ServiceEntry, entries []*istio.WorkloadEntry) Route {
	at := slices.IndexFunc(hosts, func(entry *istio.ServiceEntry) bool { return entry.Spec.Hosts[0] == host })
	if at < 0 {
		return Route{}
	}
	return Route{Host: hosts[at], Entries: entries}
}

// Port gives the host's port of that number, or its first for 0. It is nil where there is none.
func (r Route) Port(number uint32) *networking.ServicePort {
	if r.Host == nil {
		return nil
	}
	for _, port := range r.Host.Spec.Ports {
		if number == 0 || port.GetNumber() == number {
			return port
		}
	}
	return nil
}

// Endpoints gives those that the host lists or selects, but not its pods.
func (r Route) Endpoints() (endpoints []*networking.WorkloadEntry) {
	spec := &r.Host.Spec
	if spec.Resolution == networking.ServiceEntry_NONE {
		for _, address := range spec.Addresses {
			endpoints = append(endpoints, &networking.WorkloadEntry{Address: address})
		}
		return endpoints
	}
	if spec.WorkloadSelector == nil {
		return spec.Endpoints
	}
	selector := labels.SelectorFromValidatedSet(spec.WorkloadSelector.Labels)
	for _, entry := range r.Entries {
		if selector.Matches(labels.Set(entry.Spec.Labels)) {
			endpoints = append(endpoints, &entry.Spec)
		}
	}
	return endpoints
}

// targets gives, by address, the ports that one of the host's ports leads to.
func (r Route) targets(dialed uint32) map[string]sets.Set[int] {
	port := r.Port(dialed)
	if port == nil {
		return nil
	}
	reached := map[string]sets.Set[int]{}
	for _, endpoint := range r.Endpoints() {
		address := canonical(endpoint.GetAddress())
		reached[address] = reached[address].Clone().Insert(int(istiosink.TargetPort(port, endpoint.GetPorts())))
	}
	return reached
}
