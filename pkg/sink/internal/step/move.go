package step

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// move takes a service from one namespace to another.
//
// While two namespaces have a host, istiod gives each proxy one of the two, with only that namespace's endpoints. It
// drops a deleted host's endpoints at once, but may offer the host to a starting proxy for a while longer. So the old
// hosts are in one of three states, which their records show:
//
//   - They are exported, until the new hosts have been there for a moment. Those appear only after all their entries.
//   - They are exported to nobody, until istiod can no longer offer them.
//   - They are gone, and their entries go after them.
//
// In the first two, the old objects go on following Consul, since a namespace can refuse a move for any length of time.
type move struct {
	*view
	wanted output.Wanted
	// isUnderWay means that callers may have one of the old hosts, and isHeld that they must keep them.
	isUnderWay, isHeld bool
}

func newMove(v *view, wanted output.Wanted) *move {
	m := &move{view: v, wanted: wanted}
	for _, standIn := range wanted.StandIns {
		m.isUnderWay = m.isUnderWay || len(v.hostsIn(standIn.Namespace)) > 0
		m.isHeld = m.isHeld || standIn.Stays
	}
	return m
}

// target gives the objects that all namespaces should have now.
func (m *move) target() []*output.Packed {
	target := slices.Clone(m.wanted.Objects)
	if m.isHeld {
		target = slices.DeleteFunc(target, func(object *output.Packed) bool {
			return object.Key.IsHost() && !m.Records[object.Key].exists()
		})
	}
	isStranded := len(m.wanted.StandIns) > 0 && m.isStranded()
	for _, standIn := range m.wanted.StandIns {
		oldHosts := m.hostsIn(standIn.Namespace)
		switch {
		case standIn.Stays || isStranded || !every(oldHosts, m.isReplaced):
			target = append(target, standIn.Objects...)
		case !every(oldHosts, m.isForgotten):
			target = append(target, m.unexported(standIn.Objects)...)
		}
	}
	return target
}

// isStranded reports whether the service has no host at all, as after a delete by hand, and its home takes none.
func (m *move) isStranded() bool {
	isHomeFailing := false
	for key, record := range m.Records {
		if key.IsHost() && record.exists() {
			return false
		}
		isHomeFailing = isHomeFailing || key.Namespace == m.home() && record.Failed != nil
	}
	return isHomeFailing
}

// isReplaced reports whether callers can do without an old host. A host has the same name in every namespace.
func (m *move) isReplaced(old *Record) bool {
	key := old.Object.Key
	isNamesake := func(other output.Key) bool { return other.IsHost() && other.Name == key.Name }
	at := slices.IndexFunc(m.wanted.Objects, func(object *output.Packed) bool { return isNamesake(object.Key) })
	if at < 0 {
		return true
	}
	wanted := m.wanted.Objects[at]
	successor := m.Records[wanted.Key]
	hasSuccessor := successor.exists() && successor.Object.Unexported == wanted.Unexported
	if !old.Object.Unexported {
		isThere := func(entry *output.Packed) bool { return m.Records[entry.Key].exists() }
		return hasSuccessor && !successor.Unsure && every(entriesIn(wanted.Key.Namespace, m.wanted.Objects), isThere) &&
			m.hasPassed(successor.since.Add(learnWithin))
	}
	for other, record := range m.Records { // The service may have moved on once more.
		hasSuccessor = hasSuccessor || isNamesake(other) && record.exists() && !record.Object.Unexported
	}
	return hasSuccessor
}

func (m *move) isForgotten(old *Record) bool {
	return every(old.present(), func(host *output.Packed) bool { return host.Unexported }) && m.hasPassed(old.since.Add(forgetWithin))
}

// unexported gives a stand-in's objects, with those of its hosts that are left exported to nobody.
func (m *move) unexported(objects []*output.Packed) (result []*output.Packed) {
	for _, object := range objects {
		switch {
		case !object.Key.IsHost():
			result = append(result, object)
		case m.Records[object.Key].exists():
			host := object.Host()
			host.Spec.ExportTo = []string{translate.Nobody}
			result = append(result, output.Pack(host))
		}
	}
	return result
}

// holdsBack reports whether a new host must wait before callers can be given it.
func (m *move) holdsBack(host *output.Packed, target []*output.Packed) bool {
	record := m.Records[host.Key]
	isOffered := record.exists() && !record.Object.Unexported
	if !m.isUnderWay || isOffered || host.Key.Namespace != m.home() {
		return false
	}
	entries := entriesIn(host.Key.Namespace, target)
	if len(entries) == 0 && !host.Lists && m.Refusing == host.Key.Namespace {
		return true // With no healthy instance, there is only nothing left to refuse.
	}
	return !m.areLearnt(entries)
}

func (m *move) home() string {
	if len(m.wanted.Objects) == 0 {
		return ""
	}
	return m.wanted.Objects[0].Key.Namespace
}

// every asks of all items, so that each can note what it waits for.
func every[T *Record | *output.Packed](items []T, holds func(T) bool) bool {
	all := true
	for _, item := range items {
		all = holds(item) && all
	}
	return all
}
