package translate

import (
	"maps"
	"slices"
)

// endpointKey is what the members of one endpoint have in common: a process that is registered through several agents,
// or, with no port, a machine with several interfaces. Consul's DNS gives such an address once.
type endpointKey struct {
	machine machine
	port    int
	isSplit bool
}

// endpoint is a WorkloadEntry, or an item in a host's list.
type endpoint struct {
	key endpointKey
	// first is the member that it is named after, up or not, so that a failing check doesn't replace it.
	first *member
	// members are those that get traffic.
	members []*member
	// scope is set where it is one of a host's own.
	scope  string
	labels map[string]string
	weight int
	// registered are its members' ports, by name.
	registered map[string]int
	// named is where it leads the ports of its hosts, by their names. 0 means that a host relies on it naming none.
	named map[string]int
}

// endpointsOf gives an endpoint for each group of routed members.
func endpointsOf(r *reading) (endpoints []*endpoint) {
	byKey := make(map[endpointKey]*endpoint, len(r.candidates))
	for _, m := range r.candidates {
		if byKey[r.keyOf(m)] == nil {
			byKey[r.keyOf(m)] = &endpoint{key: r.keyOf(m), first: m}
		}
	}
	for _, m := range r.routed {
		e := byKey[r.keyOf(m)]
		if len(e.members) == 0 {
			endpoints = append(endpoints, e)
		}
		e.add(m)
	}
	return endpoints
}

func (e *endpoint) add(m *member) {
	if len(e.members) == 0 {
		e.labels = maps.Clone(m.labels)
		e.registered = make(map[string]int, len(m.ports))
		e.named = map[string]int{}
	} else {
		for _, key := range slices.Sorted(maps.Keys(m.labels)) {
			if IsOwnLabel(key) && len(e.labels) < maxLabels {
				e.labels[key] = m.labels[key]
			}
		}
	}
	for name, port := range m.ports {
		if e.registered[name] == 0 && (name != mainPort || e.key.port != 0) {
			e.registered[name] = port.number
		}
	}
	e.members = append(e.members, m)
	e.weight = max(e.weight, m.weight, 1)
}

// label puts the endpoint behind the hosts that select these labels, and takes it from those of other services' pods.
func (e *endpoint) label(s *subject, given map[string]string) {
	if e.labels == nil {
		e.labels = map[string]string{}
	}
	if !s.frozen.Has(e.key.machine.source) {
		delete(e.labels, labelUnsplit)
	}
	maps.Copy(e.labels, given)
	dropPodLabels(s, e.labels, given)
}

// canServe reports whether no earlier host needs one of these ports' names to lead elsewhere.
func (e *endpoint) canServe(ports hostPorts) bool {
	return every(ports, func(p hostPort) bool {
		number, isTaken := e.named[p.name]
		return !isTaken || number == p.onEndpoint(e)
	})
}

// serve makes the endpoint lead a host's ports where they should. A stored one goes on as it was.
func (e *endpoint) serve(ports hostPorts) {
	for _, p := range ports {
		if _, isTaken := e.named[p.name]; !isTaken && isLive(e.first) {
			e.named[p.name] = p.onEndpoint(e)
		}
	}
}

// ports gives all that it names.
func (e *endpoint) ports() map[string]uint32 {
	ports := make(map[string]uint32, len(e.registered)+len(e.named))
	for _, numbers := range []map[string]int{e.registered, e.named} {
		for name, number := range numbers {
			if number != 0 {
				ports[name] = uint32(number)
			}
		}
	}
	return ports
}

// routeAlike reports whether a host's selection of the backend's endpoints is just what it would make itself.
func routeAlike(selected, wanted []*endpoint, ports hostPorts) bool {
	weights := make(map[endpointKey]int, len(wanted))
	for _, e := range wanted {
		weights[e.key] = e.weight
	}
	return len(selected) == len(wanted) && every(selected, func(e *endpoint) bool { return weights[e.key] == e.weight && e.canServe(ports) })
}
