package translate

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// reading says how a host's members serve it. Istio gives all ports of a host the same endpoints, so there are two ways:
//
//   - The members are replicas. Each is an endpoint, and every port of the host leads to the port that it registered.
//   - They are several interfaces. Each machine is an endpoint, and each port leads to itself, as through Consul's DNS.
//
// A member that is down keeps its port on the host, but decides nothing against those that are up.
type reading struct {
	isFixed fixedPorts
	// portIsSet means that the user has chosen the first port. Members that have the same tags are replicas then.
	portIsSet bool

	// members are all of the host's. candidates are those that would get traffic if all were up.
	members, candidates []*member
	hasInterfaces       bool
	routed              []*member
	// setAside tells why each of the other members gets no traffic.
	setAside map[*member]refusal
}

type refusal struct{ reason, message string }

// read takes the first port that the host had, if any, for what its callers speak.
func read(members []*member, isFixed fixedPorts, portIsSet, wantsIPv6 bool, first hostPort) reading {
	r := reading{isFixed: isFixed, portIsSet: portIsSet, members: members, setAside: map[*member]refusal{}}
	r.candidates = r.withoutSidePorts(r.inFamily(members, wantsIPv6))
	r.hasInterfaces = r.findInterfaces()
	if r.hasInterfaces {
		r.candidates = r.keep(r.candidates, r.isOnFixedPort, refusal{reasonSidePort, "its port is dynamic, and the service's interfaces have fixed ones"})
	} else {
		r.candidates = r.speakingAlike(first)
	}
	r.routed = r.serving()
	if r.hasInterfaces {
		r.routed = r.onWholeMachines()
	}
	return r
}

// keep sets aside the members that aren't wanted. A stored endpoint has passed these tests before.
func (r *reading) keep(members []*member, isWanted func(*member) bool, why refusal) []*member {
	return filter(members, func(m *member) bool {
		if m.kept != nil || isWanted(m) {
			return true
		}
		r.setAside[m] = why
		return false
	})
}

// deciders are the candidates that are up, or all of them where none is.
func (r *reading) deciders() []*member { return prefer(r.candidates, isUp) }

func (r *reading) isOnFixedPort(m *member) bool { return r.isFixed.has(m.port()) }

// inFamily leaves out the addresses that a caller may be unable to reach, while there are others.
func (r *reading) inFamily(members []*member, wantsIPv6 bool) []*member {
	isReachable := func(m *member) bool { return !isOfOtherFamily(m.address, wantsIPv6) }
	if !slices.ContainsFunc(members, func(m *member) bool { return m.isUp && isReachable(m) }) {
		return members
	}
	return r.keep(members, isReachable, refusal{reasonOtherFamily, "its address isn't of the family of virtualIPRange, and those of other instances are"})
}

// withoutSidePorts leaves out the dynamic ports that stand beside a fixed one, such as a job's metrics port. Their tags
// also give away those that are alone on their machine for a moment, as in a rolling update.
func (r *reading) withoutSidePorts(members []*member) []*member {
	side := sets.New[*member]()
	sideTags := sets.New[string]()
	fixedTags := sets.New[string]()
	for _, onMachine := range byMachine(filter(members, isLive)) {
		fixed := filter(onMachine, r.isOnFixedPort)
		tags := sets.New[string]()
		for _, m := range fixed {
			tags.Insert(m.tags)
			fixedTags.Insert(m.tags)
		}
		isApart := tags.Len() > 1 || slices.ContainsFunc(fixed, isUp) && !r.portIsSet
		for _, m := range onMachine {
			if len(fixed) == 0 || r.isOnFixedPort(m) || tags.Has(m.tags) && !isApart {
				continue
			}
			side.Insert(m)
			if m.isUp {
				sideTags.Insert(m.tags)
			}
		}
	}
	return r.keep(members, func(m *member) bool {
		return r.isOnFixedPort(m) || !side.Has(m) && (!sideTags.Has(m.tags) || fixedTags.Has(m.tags))
	}, refusal{reasonSidePort, "its port is a dynamic one beside the service's fixed port"})
}

// findInterfaces reports whether one machine serves two fixed ports, or whether two announce different protocols.
func (r *reading) findInterfaces() bool {
	if slices.ContainsFunc(r.candidates, func(m *member) bool { return m.port() == 0 }) {
		return true
	}
	isFixed := func(m *member) bool { return isLive(m) && r.isOnFixedPort(m) }
	deciders := filter(r.deciders(), isFixed)
	served := sets.New(numbersOf(deciders, mainPort)...)
	type listener struct {
		port int
		tags string
	}
	listeners := map[machine]sets.Set[listener]{}
	for at, onMachine := range byMachine(filter(r.candidates, isFixed)) {
		listeners[at] = sets.New[listener]()
		for _, m := range onMachine {
			listeners[at].Insert(listener{m.port(), m.tags})
		}
	}
	for _, m := range deciders {
		for other := range listeners[m.machine()] {
			if other.port != m.port() && (other.tags != m.tags || served.Has(other.port) && !r.portIsSet) {
				return true
			}
		}
	}
	// Two of the announcements that conflict are on different ports, unless all are on one.
	announcing := filter(deciders, func(m *member) bool { return m.announced() != "" })
	return !r.portIsSet && sets.New(numbersOf(announcing, mainPort)...).Len() > 1 && anyConflict(announcedOn(announcing, mainPort))
}

// speakingAlike leaves out the replicas that speak another protocol than the host's callers, on another port.
func (r *reading) speakingAlike(first hostPort) []*member {
	leaders := filter(r.deciders(), func(m *member) bool { return m.announced() != "" })
	if len(leaders) == 0 {
		return r.candidates
	}
	leaders = prefer(leaders, r.isOnFixedPort)
	leaders = prefer(leaders, func(m *member) bool { return m.port() == first.number })
	leaders = prefer(leaders, func(m *member) bool { return !conflict(m.announced(), spokenOn(first)) })
	number := mostCommon(numbersOf(leaders, mainPort))
	leader := leaders[slices.IndexFunc(leaders, func(m *member) bool { return m.port() == number })]
	return r.keep(r.candidates, func(m *member) bool {
		return !m.isUp || m.port() == leader.port() || !conflict(m.announced(), leader.announced())
	}, refusal{reasonSidePort, "its port has another protocol than the host's"})
}

// serving gives the candidates that are up. Those of weight 0 are the last resort, as Consul's DNS still gives them.
func (r *reading) serving() []*member {
	for _, m := range r.members {
		if !m.isUp {
			r.setAside[m] = refusal{reasonUnhealthy, "its health is " + events.Escape(string(m.health))}
		}
	}
	up := filter(r.candidates, isUp)
	hasWeight := func(m *member) bool { return m.weight > 0 }
	if !slices.ContainsFunc(up, hasWeight) {
		return up
	}
	return r.keep(up, hasWeight, refusal{reasonZeroWeight, "its weight is 0"})
}

// onWholeMachines leaves out the machines that would get traffic on a port that they don't serve, while others can
// take it. A port that under a third of the machines have doesn't count, or a stray one would draw all traffic to itself.
func (r *reading) onWholeMachines() []*member {
	registered := portsByMachine(r.candidates)
	served := portsByMachine(r.routed)
	routed := r.routed
	hasNoFailure := func(m *member) bool { return served[m.machine()].Equal(registered[m.machine()]) }
	if slices.ContainsFunc(routed, hasNoFailure) {
		routed = r.keep(routed, hasNoFailure, refusal{reasonIncomplete, "another port of its machine is failing, and other machines are healthy"})
	}
	machinesWith := map[int]int{}
	left := portsByMachine(routed)
	for _, ports := range left {
		for number := range ports {
			machinesWith[number]++
		}
	}
	needed := filter(slices.Collect(maps.Keys(machinesWith)), func(number int) bool { return 3*machinesWith[number] >= len(left) })
	hasAll := func(m *member) bool { return served[m.machine()].HasAll(needed...) }
	// While a service moves to another protocol, each port has machines of its own, and needs them.
	if sets.New(numbersOf(filter(routed, hasAll), mainPort)...).HasAll(slices.Collect(maps.Keys(machinesWith))...) {
		routed = r.keep(routed, hasAll, refusal{reasonIncomplete, "its machine lacks one of the service's ports, which other machines have"})
	}
	return routed
}

func portsByMachine(members []*member) map[machine]sets.Set[int] {
	ports := map[machine]sets.Set[int]{}
	for at, onMachine := range byMachine(filter(members, isLive)) {
		ports[at] = sets.New(numbersOf(onMachine, mainPort)...)
	}
	return ports
}

// failingPorts gives the members that are down, but whose port gets traffic because their machine does.
func (r *reading) failingPorts() []*member {
	if !r.hasInterfaces {
		return nil
	}
	served := portsByMachine(r.routed)
	return filter(r.candidates, func(m *member) bool {
		return !m.isUp && served[m.machine()] != nil && !served[m.machine()].Has(m.port())
	})
}

// isRegisteredWhereRouted reports whether a machine that gets traffic has an instance on a port, up or not.
func (r *reading) isRegisteredWhereRouted(number int) bool {
	registered := portsByMachine(r.members)
	return slices.ContainsFunc(r.deciders(), func(m *member) bool { return registered[m.machine()].Has(number) })
}

// isServedBeside reports whether the replicas that aren't on a number all have it for something else, which a call
// through Consul's DNS would reach.
func (r *reading) isServedBeside(number int) bool {
	others := filter(r.routed, func(m *member) bool { return m.port() != number })
	if len(others) == 0 {
		return false
	}
	serving := sets.New[machine]()
	for _, m := range r.members {
		for name, port := range m.ports {
			if port.number == number && m.isUp && isLive(m) && (name != mainPort || r.setAside[m].reason == reasonSidePort) {
				serving.Insert(m.machine())
			}
		}
	}
	return every(others, func(m *member) bool { return serving.Has(m.machine()) })
}

// keyOf tells which endpoint a member belongs to.
func (r *reading) keyOf(m *member) endpointKey {
	key := endpointKey{machine: m.machine(), port: m.port(), isSplit: m.isSplit}
	if r.hasInterfaces && isLive(m) {
		key.port = 0
	}
	return key
}
