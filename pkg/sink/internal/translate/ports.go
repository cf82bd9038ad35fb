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
	selector map[string]string
	members  []member
	previous []*networking.ServicePort
	siblings []*networking.ServicePort
	parent   []*networking.ServicePort
	// partial means that a source is not yet heard, so its instances can't say their protocol.
	partial bool
	// protocolsChanged means that the previous ports were chosen under other settings.
	protocolsChanged bool
	// pods means that pods are behind the host too, and roles that its endpoints are machines with several.
	pods, roles bool
}

// servicePorts gives the claim's own port, and then all others that the host can carry.
// It also gives an old port that the host no longer has, if any.
func (t *translation) servicePorts(b *backend, c claim, choice portChoice) (ports []*networking.ServicePort, dropped uint32) {
	first := t.servicePort(c.port, choice)
	if first == nil {
		return nil, 0
	}
	if c.pods {
		first.TargetPort = uint32(t.settings.PodPort)
	}
	ports = []*networking.ServicePort{first}
	if choice.roles {
		ports = t.withRoles(b, c, first, choice)
	}
	// The ports whose numbers aren't the user's choice follow the instances.
	var following []*networking.ServicePort
	if c.port.Port == 0 {
		following = append(following, first)
	}
	for _, name := range t.furtherPortNames(c, choice) {
		declared := t.declaredPort(name)
		// A number that is taken is most often the main port again, under its name.
		if port := t.servicePort(declared, choice); port != nil && portNumbered(ports, port.Number) == nil {
			if ports = append(ports, port); declared.Port == 0 {
				following = append(following, port)
			}
		}
	}
	for _, base := range following {
		var gone uint32
		ports, gone = t.withMoves(b, ports, base, choice)
		dropped = cmp.Or(gone, dropped)
	}
	if !c.onePort {
		ports = t.withExtraPorts(ports)
	}
	return ports, cmp.Or(dropped, goneRole(choice.previous, ports))
}

// withExtraPorts needs nothing of the entries: Istio sends a port that they don't name to the same number.
// Of a port that the sink has added by itself, an extra port sets only the protocol.
func (t *translation) withExtraPorts(ports []*networking.ServicePort) []*networking.ServicePort {
	for _, extra := range t.settings.ExtraPorts {
		number, protocol := uint32(extra.Port), upper(extra.Protocol)
		switch port := portNumbered(ports, number); {
		case port == nil:
			ports = append(ports, &networking.ServicePort{Name: extraPortName(number), Number: number, Protocol: cmp.Or(protocol, upper(t.settings.DefaultProtocol))})
		case port != ports[0] && !isNamedPort(port.Name):
			port.Protocol = cmp.Or(protocol, port.Protocol)
		}
	}
	return ports
}

// furtherPortNames gives the named ports, and the announced one. That one stays where some instances lack it,
// as during a rollout, since its callers have no other name to dial.
func (t *translation) furtherPortNames(c claim, choice portChoice) []string {
	if c.onePort {
		return nil
	}
	names := t.sharedPortNames(c, choice)
	wasAnnounced := portNamed(choice.previous, announcedPort) != nil && (len(choice.members) == 0 || choice.partial)
	// A kept entry may have the port from another instance at its address, which this host doesn't have.
	announces := func(m member) bool {
		return m.ports[announcedPort].number != 0 && (!m.isKept() || len(choice.previous) == 0)
	}
	if wasAnnounced || slices.ContainsFunc(choice.members, announces) {
		names = append(names, announcedPort)
	}
	return names
}

// sharedPortNames gives the ports that the user listed, and those that every instance has.
func (t *translation) sharedPortNames(c claim, choice portChoice) []string {
	var names []string
	for _, declared := range t.settings.Ports {
		names = append(names, portName(declared.Name))
	}
	switch {
	case c.pods: // Nothing tells which ports the pods have.
	case len(choice.members) == 0 || choice.partial && len(choice.previous) > 0:
		for _, port := range choice.previous {
			if isNamedPort(port.Name) && choice.allHave(port.Name) {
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
	numbers := map[int]int{}
	for _, m := range choice.members {
		if port, has := m.ports[want.Name]; has {
			numbers[port.number]++
		}
	}
	number := cmp.Or(uint32(want.Port), previous.Number, uint32(mostCommon(numbers, 0, 0)))
	if number == 0 {
		return nil
	}
	return &networking.ServicePort{Name: want.Name, Number: number, Protocol: cmp.Or(upper(want.Protocol), t.protocolOf(want.Name, choice, previous))}
}

// protocolOf gives what most instances say of a port. The previous port may be nil.
func (t *translation) protocolOf(name string, choice portChoice, previous *networking.ServicePort) string {
	fallback, said := upper(t.settings.DefaultProtocol), map[string]int{}
	for _, m := range choice.members {
		if port, has := m.ports[name]; has {
			said[cmp.Or(port.protocol, fallback)]++
		}
	}
	if name == mainPort && choice.partial && choice.protocolsChanged && !choice.roles {
		if agreed := t.keptProtocol(choice.members); agreed != "" {
			return agreed
		}
	}
	protocol := mostCommon(said, previous.GetProtocol(), fallback)
	if choice.partial || protocol == "" {
		return cmp.Or(previous.GetProtocol(), protocol, fallback)
	}
	return protocol
}

// TargetPort gives the port of an endpoint that Istio sends a host's port to, from the ports that the endpoint names.
func TargetPort(port *networking.ServicePort, named map[string]uint32) uint32 {
	return cmp.Or(named[port.Name], port.TargetPort, port.Number)
}

func portNumbered(ports []*networking.ServicePort, number uint32) *networking.ServicePort {
	if at := slices.IndexFunc(ports, func(p *networking.ServicePort) bool { return p.GetNumber() == number }); at >= 0 {
		return ports[at]
	}
	return nil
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
			if isNamedPort(name) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
