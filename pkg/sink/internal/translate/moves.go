package translate

import (
	"maps"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// When a service moves to another port, its callers change over one by one. So a host keeps the number that it began
// with, and gains the new one. Both reach every instance, on the port that it has registered.

const (
	// maxMoves is how many numbers a port has beside its first.
	maxMoves = 3
	// dynamicPorts is where the ranges of Nomad, Docker and the kernel begin.
	dynamicPorts = 20000
)

// withMoves adds the numbers that one of a host's ports has moved to. It gives the one that had to make room, if any.
func (t *translation) withMoves(b *backend, ports []*networking.ServicePort, base *networking.ServicePort, choice portChoice) (_ []*networking.ServicePort, dropped uint32) {
	var numbers []uint32
	for _, port := range choice.previous {
		if port.Name == movedPortName(base.Name, port.Number) && portNumbered(ports, port.Number) == nil {
			numbers = append(numbers, port.Number)
		}
	}
	if isRoles := base.Name == mainPort && choice.roles; !isRoles && !choice.partial {
		usage := t.usageOf(b, base, choice)
		for _, number := range slices.Sorted(maps.Keys(usage.addresses)) {
			known := isDialled(choice.parent, base.Name, number)
			if slices.Contains(numbers, number) || portNumbered(ports, number) != nil || !known && !usage.isMove(number) {
				continue
			}
			if len(numbers) == maxMoves {
				oldest := slices.IndexFunc(numbers, func(old uint32) bool { return usage.addresses[old] == nil })
				if oldest < 0 {
					break
				}
				dropped = numbers[oldest]
				numbers = slices.Delete(numbers, oldest, oldest+1)
			}
			numbers = append(numbers, number)
		}
	}
	for _, number := range numbers {
		moved := &networking.ServicePort{Name: movedPortName(base.Name, number), Number: number, Protocol: base.Protocol}
		if choice.pods || base.Name == mainPort && choice.roles { // These endpoints name no port of their own.
			moved.TargetPort = TargetPort(base, nil)
		}
		ports = append(ports, moved)
		for _, entry := range b.entries[b.kept:] {
			if own := entry.Spec.Ports[base.Name]; own != 0 && selects(choice.selector, entry.Spec.Labels) {
				entry.Spec.Ports[moved.Name] = own
			}
		}
	}
	return ports, dropped
}

// isDialled reports whether a main host has a number for one of its ports. A tag's few instances may not show the move.
func isDialled(ports []*networking.ServicePort, name string, number uint32) bool {
	port := portNumbered(ports, number)
	return port != nil && (port.Name == movedPortName(name, number) || port.Name == name && number < dynamicPorts)
}

// usage is which numbers a host's instances have for one port.
type usage struct {
	first     uint32
	addresses map[uint32]sets.Set[string]
	// alone means that the whole service has one instance.
	alone bool
	// before holds the entries that the host had.
	before func() []*istio.WorkloadEntry
	name   string
}

func (t *translation) usageOf(b *backend, base *networking.ServicePort, choice portChoice) usage {
	u := usage{first: base.Number, name: base.Name, addresses: map[uint32]sets.Set[string]{}, alone: len(b.members) == 1}
	if !slices.ContainsFunc(choice.members, func(m member) bool { return m.ports[base.Name].number != int(base.Number) }) {
		return u // As nearly always.
	}
	for _, m := range choice.members {
		if number := uint32(m.ports[base.Name].number); number != 0 {
			if u.addresses[number] == nil {
				u.addresses[number] = sets.New[string]()
			}
			u.addresses[number].Insert(m.address)
		}
	}
	u.before = func() []*istio.WorkloadEntry { return selectedEntries(choice.selector, t.previous.Entries) }
	return u
}

// isMove tells a port that callers will dial from one that a scheduler has handed out.
func (u usage) isMove(number uint32) bool {
	total := 0
	for _, addresses := range u.addresses {
		total += addresses.Len()
	}
	on, mayBeDynamic := u.addresses[number].Len(), number >= dynamicPorts && u.first >= dynamicPorts
	switch {
	case on > 1 && 3*on >= total:
		return true
	case total == 1: // The last of several dynamic ports has not moved, and nor has one that replaces several.
		before := u.numbersBefore()
		return !mayBeDynamic || u.alone && before.Len() <= 1 && !before.Has(number)
	case len(u.addresses) > 2:
		return false
	case total-on > 1 && !mayBeDynamic: // All others agree.
		return true
	}
	// They agreed until now.
	before := u.numbersBefore()
	return before.Len() == 1 && !before.Has(number) && len(u.before()) > 1
}

func (u usage) numbersBefore() sets.Set[uint32] {
	numbers := sets.New[uint32]()
	for _, entry := range u.before() {
		numbers.Insert(entry.Spec.Ports[u.name])
	}
	return numbers
}
