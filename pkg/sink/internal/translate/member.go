package translate

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Why an instance gets no traffic though nothing is wrong with its registration.
const (
	reasonExcluded    = "Excluded"
	reasonConnect     = "Connect"
	reasonKubernetes  = "FromKubernetes"
	reasonRegistered  = "RegisteredPod"
	reasonPod         = "Pod"
	reasonUnhealthy   = "Unhealthy"
	reasonZeroWeight  = "ZeroWeight"
	reasonAwaited     = "Awaited"
	reasonOtherFamily = "OtherFamily"
	reasonSidePort    = "SidePort"
	reasonIncomplete  = "MachineIncomplete"
)

// member is one address of an instance that could get traffic, or a stored endpoint that stands in for instances.
type member struct {
	registration registration
	// kept is set for a stored endpoint. Its registration then has only what its labels show.
	kept *storedEndpoint
	// outcome is the instance's, and nil for a stored endpoint.
	outcome *outcome

	source, datacenter string
	address            string
	ports              map[string]port
	tags               string
	labels             map[string]string
	locality           string
	health             events.Health
	// isUp means that its health lets it get traffic. Its weight may still be 0.
	isUp   bool
	weight int
	// isSplit means that splitByTag has taken it off the main host.
	isSplit bool
	// isPod means that one of the podSelector's pods has registered it. The main host has that pod already.
	isPod bool
	// isFollowed means that the instance registered a Consul name, and this is one of the addresses behind that.
	isFollowed bool
}

// outcome is what has become of an instance so far.
type outcome struct {
	registration       registration
	source, datacenter string
	isSplit            bool
	// isSkipped means that it has no members.
	isSkipped       bool
	endpoint        *endpoint
	reason, message string
}

// machine is an address in one source's network.
type machine struct{ source, address string }

func (m *member) machine() machine { return machine{m.source, m.address} }

// port gives the main port's number. It is 0 for a stored endpoint that is a whole machine.
func (m *member) port() int { return m.ports[mainPort].number }

func (m *member) announced() string { return m.ports[mainPort].announced }

func (m *member) hasTag(tag string) bool {
	if m.kept != nil {
		return m.kept.hasTag(tag)
	}
	return m.registration.hasTag(tag)
}

func isUp(m *member) bool   { return m.isUp }
func isKept(m *member) bool { return m.kept != nil }
func isLive(m *member) bool { return m.kept == nil }

// numbersOf gives each member's number for one of its ports, where it has that port.
func numbersOf(members []*member, name string) (numbers []int) {
	for _, m := range members {
		if number := m.ports[name].number; number != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func namesOfPorts(members []*member) []string {
	names := sets.New[string]()
	for _, m := range members {
		for name := range m.ports {
			if isNamedPort(name) {
				names.Insert(name)
			}
		}
	}
	return sets.List(names)
}

func byMachine(members []*member) map[machine][]*member {
	machines := make(map[machine][]*member, len(members))
	for _, m := range members {
		machines[m.machine()] = append(machines[m.machine()], m)
	}
	return machines
}
