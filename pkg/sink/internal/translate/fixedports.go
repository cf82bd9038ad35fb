package translate

import "k8s.io/apimachinery/pkg/util/sets"

// fixedPorts tells a port that callers can know from one that a scheduler has handed out. It holds the high numbers
// that several machines agree on.
type fixedPorts sets.Set[int]

// findFixedPorts asks for a third of the machines, since some of a big job's random ports are always the same.
// High ports that the main host has as interfaces stay fixed, or they would be mixed when only one machine is left.
func findFixedPorts(members []*member, main storedHost) fixedPorts {
	machinesWith := map[int]sets.Set[machine]{}
	machines := sets.New[machine]()
	for _, m := range members {
		machines.Insert(m.machine())
		for _, port := range m.ports {
			if port.number < firstDynamicPort {
				continue
			}
			if machinesWith[port.number] == nil {
				machinesWith[port.number] = sets.New[machine]()
			}
			machinesWith[port.number].Insert(m.machine())
		}
	}
	shared := fixedPorts{}
	for _, number := range main.interfaces {
		if number >= firstDynamicPort {
			shared[number] = sets.Empty{}
			shared[main.ports[0].number] = sets.Empty{}
		}
	}
	for number, having := range machinesWith {
		if having.Len() > 1 && 3*having.Len() >= machines.Len() {
			shared[number] = sets.Empty{}
		}
	}
	return shared
}

func (f fixedPorts) has(number int) bool {
	_, isShared := f[number]
	return !MayBeDynamic(number) || isShared
}

// MayBeDynamic reports whether a port is dynamic unless several machines share it.
func MayBeDynamic(number int) bool { return number >= firstDynamicPort && !highFixedPorts.Has(number) }
