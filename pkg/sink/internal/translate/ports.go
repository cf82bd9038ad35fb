package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	networking "istio.io/api/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// portChoice is what a host's ports are chosen from.
type portChoice struct {
	members  []member
	previous []*networking.ServicePort
	siblings []*networking.ServicePort
	// partial means that a source is not yet heard, so its instances can't say their protocol.
	partial bool
}

// servicePorts gives the claim's own port, and then each named port that the host can carry.
func (t *translation) servicePorts(c claim, choice portChoice) []*networking.ServicePort {
	first := t.servicePort(c.port, choice)
	if first == nil {
		return nil
	}
	ports := []*networking.ServicePort{first}
	if c.onePort {
		return ports
	}
	for _, name := range t.sharedPortNames(c, choice) {
		port := t.servicePort(t.declaredPort(name), choice)
		// A number that is taken is most often the main port again, under its name.
		if port != nil && !slices.ContainsFunc(ports, func(p *networking.ServicePort) bool { return p.Number == port.Number }) {
			ports = append(ports, port)
		}
	}
	return ports
}

// sharedPortNames gives the ports that the user listed, and those that every instance has.
func (t *translation) sharedPortNames(c claim, choice portChoice) []string {
	var names []string
	for _, declared := range t.settings.Ports {
		names = append(names, portName(declared.Name))
	}
	switch {
	case c.pods: // Nothing tells which ports the pods have.
	case len(choice.members) == 0 || choice.partial:
		for _, port := range choice.previous {
			if port.Name != mainPort && choice.allHave(port.Name) {
				names = append(names, port.Name)
			}
		}
	default:
		for _, name := range namesOfPorts(choice.members) {
			if choice.allHave(name) {
				names = append(names, name)
			} else {
				t.log.Add(problem.PortLeftOut, fmt.Sprintf("%s lacks the port %q, since not every instance has it: use its %s.port host", c.host, name, name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c portChoice) allHave(name string) bool {
	return !slices.ContainsFunc(c.members, func(m member) bool { return m.ports[name].number == 0 })
}

func (t *translation) declaredPort(name string) sinks.NamedPort {
	for _, declared := range t.settings.Ports {
		if portName(declared.Name) == name {
			declared.Name = name
			return declared
		}
	}
	return sinks.NamedPort{Name: name}
}

// servicePort gives the user's number, else the one that the host or a sibling had, else the most common.
// Its protocol is the user's, else what most instances say.
func (t *translation) servicePort(want sinks.NamedPort, choice portChoice) *networking.ServicePort {
	previous := cmp.Or(portNamed(choice.previous, want.Name), portNamed(choice.siblings, want.Name), &networking.ServicePort{})
	fallback := upper(t.settings.DefaultProtocol)
	numbers, said := map[int]int{}, map[string]int{}
	for _, m := range choice.members {
		if port, has := m.ports[want.Name]; has {
			numbers[port.number]++
			said[cmp.Or(port.protocol, fallback)]++
		}
	}
	number := cmp.Or(uint32(want.Port), previous.Number, uint32(mostCommon(numbers, 0, 0)))
	if number == 0 {
		return nil
	}
	protocol := mostCommon(said, previous.Protocol, fallback)
	if choice.partial || protocol == "" {
		protocol = cmp.Or(previous.Protocol, protocol, fallback)
	}
	return &networking.ServicePort{Name: want.Name, Number: number, Protocol: cmp.Or(upper(want.Protocol), protocol)}
}

func portNamed(ports []*networking.ServicePort, name string) *networking.ServicePort {
	if at := slices.IndexFunc(ports, func(p *networking.ServicePort) bool { return p.GetName() == name }); at >= 0 {
		return ports[at]
	}
	return nil
}

// mostCommon gives the value with most votes, or the zero value if there is none.
// A tie goes to the favourite, else to the lowest that isn't the last resort.
func mostCommon[T cmp.Ordered](votes map[T]int, favourite, lastResort T) (winner T) {
	for _, value := range slices.Sorted(maps.Keys(votes)) {
		tied := votes[value] == votes[winner] && winner != favourite
		if votes[value] > votes[winner] || tied && (value == favourite || winner == lastResort) {
			winner = value
		}
	}
	return winner
}

func namesOfPorts(members []member) []string {
	names := map[string]bool{}
	for _, m := range members {
		for name := range m.ports {
			names[name] = true
		}
	}
	delete(names, mainPort)
	return slices.Sorted(maps.Keys(names))
}
