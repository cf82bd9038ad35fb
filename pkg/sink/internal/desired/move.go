package desired

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// While two namespaces have a host, istiod gives each proxy one of the two, with only that namespace's endpoints. It also
// learns of hosts and of entries in no fixed order. So a service changes its namespace in five steps, each well after
// the last is written: the new entries, the new hosts, the old hosts exported to nobody, away with the old hosts, and
// away with the old entries.

// move is what a service has beside its objects in the namespace that it belongs in.
type move struct {
	// hidden means that its hosts there are yet to appear.
	hidden bool
	old    []oldCopy
	// written means that the present step was done at the last look. waits counts the looks at which it wasn't.
	written bool
	waits   int
	// delay counts the looks that must yet pass before the next step.
	delay int
}

// heldUpAfter is how many looks show that a namespace may be refusing a step.
const heldUpAfter = 3

// longestDebounce is how many looks istiod may go on answering from its old view of the hosts. It drops a deleted
// host's endpoints at once, so that view must no longer offer the host to a proxy that starts.
const longestDebounce = 10

// oldCopy is a service's objects in a namespace that it is leaving. They follow Consul, since a move can be held up.
type oldCopy struct {
	placed
	// frozen means that the claim which they were made under is unknown. They then follow their instances, and gain none.
	frozen bool
	// found is what a frozen copy was restored as, so that an instance can come back to it.
	found placed
	// untrusted means that they were found in a namespace that the service isn't delegated to.
	untrusted bool
	// unexported means that their hosts are exported to nobody.
	unexported bool
}

func (o oldCopy) hasHosts() bool { return len(o.hosts) > 0 }

func (o oldCopy) isExported() bool { return o.hasHosts() && !o.unexported }

// with replaces the objects.
func (o oldCopy) with(service translate.Service) oldCopy {
	if o.unexported {
		for _, host := range service.Hosts {
			host.Entry.Spec.ExportTo = []string{translate.Nobody}
		}
	}
	o.placed = place(service, o.namespace, o.claim)
	return o
}

func (o oldCopy) withoutHosts() oldCopy {
	o.placed = place(translate.Service{Entries: o.objects().WorkloadEntries()}, o.namespace, o.claim)
	return o
}

func (m *move) hidesHosts() bool { return m != nil && m.hidden }

func (m *move) oldCopies() []oldCopy {
	if m == nil {
		return nil
	}
	return m.old
}

// moveTo gives the move that takes a service to a namespace, from wherever it has got to. It is nil where none is needed.
func (r record) moveTo(namespace string) *move {
	if r.namespace == namespace && !r.unplaced {
		return r.move
	}
	next, isShown := &move{}, false
	for _, old := range r.move.oldCopies() {
		if old.namespace == namespace {
			isShown = old.hasHosts()
		} else {
			next.old = append(next.old, old)
		}
	}
	if left := (oldCopy{placed: r.placed}); !r.unplaced && len(r.hosts)+len(r.entries) > 0 {
		if r.move.hidesHosts() {
			left = left.withoutHosts()
		}
		next.old = append(next.old, left)
	}
	if len(next.old) == 0 {
		return nil
	}
	next.hidden = !isShown && slices.ContainsFunc(next.old, oldCopy.hasHosts)
	return next
}

// step goes on to the next one, and gives nil after the last.
func (m *move) step() *move {
	switch m.written, m.waits = false, 0; {
	case m.hidden:
		m.hidden = false
	case slices.ContainsFunc(m.old, oldCopy.isExported):
		for i, old := range m.old {
			old.unexported = true
			m.old[i] = old.with(old.objects())
		}
		m.delay = longestDebounce
	case slices.ContainsFunc(m.old, oldCopy.hasHosts):
		for i, old := range m.old {
			m.old[i] = old.withoutHosts()
		}
	default:
		return nil
	}
	return m
}

// AdvanceMoves takes each move a step further whose last step was written by the call before. Call it once a second,
// which gives istiod that long. Nothing leaves an unread namespace, where it may still be claimed.
// It returns the services that need an Update.
func (d *State) AdvanceMoves(from translate.Catalog, isWritten func(service, namespace string) bool, unread sets.Set[string]) (affected []string) {
	for _, name := range sets.List(d.moving) {
		r := d.services[name]
		written := isWritten(name, r.namespace)
		if !written {
			r.move.waits++
		} else if r.move.hidden && r.move.waits >= heldUpAfter && len(r.hosts) > 0 && len(r.entries) == 0 && slices.ContainsFunc(r.move.old, oldCopy.hasHosts) {
			written = false // With no healthy instance, there is only nothing left to refuse.
		}
		for _, old := range r.move.old {
			// Untrusted objects stand in for no service, so they stay until the source has told whether it exists.
			isAwaited := old.untrusted && len(r.hosts) == 0 && from.Awaits(name)
			written = written && !isAwaited && !unread.Has(old.namespace) && (old.isExported() || isWritten(name, old.namespace))
		}
		if written && r.move.delay > 0 {
			r.move.delay--
		} else if written && r.move.written {
			r.move, affected = r.move.step(), append(affected, name)
			d.store(name, r)
		} else {
			r.move.written = written
		}
	}
	return affected
}

// Objects gives a service's, as its last Update did.
func (d *State) Objects(service string) []output.Object {
	r := d.services[service]
	objects := objectsOf(r.objects(), !r.move.hidesHosts())
	for _, old := range r.move.oldCopies() {
		objects = append(objects, objectsOf(old.objects(), true)...)
	}
	return objects
}

// updateOldCopies gives their objects. They gain no host, and each that they have keeps its address.
func (d *State) updateOldCopies(name string, m *move, next translate.Service, from translate.Catalog) (objects []output.Object) {
	for i, old := range m.oldCopies() {
		service := old.objects()
		if previous := service; !old.frozen && old.hasHosts() {
			service = d.translate(name, old.claim, from, previous, &problem.Log{}) // The new objects have the same problems.
			service.Hosts = slices.DeleteFunc(service.Hosts, func(host translate.Host) bool { return previous.Host(host.Name()) == nil })
			for _, host := range service.Hosts {
				if spec := &host.Entry.Spec; len(spec.Addresses) == 0 {
					spec.Addresses = previous.Host(host.Name()).Entry.Spec.Addresses
				}
			}
			m.old[i] = old.with(service)
		} else if old.hasHosts() && len(next.Hosts) > 0 {
			service = old.found.objects().Within(next)
			m.old[i] = old.with(service)
		} else if !old.hasHosts() { // Or a restart would bring back the instances that have left.
			service = service.Within(next)
			m.old[i] = old.with(service)
		}
		objects = append(objects, objectsOf(service, true)...)
	}
	return objects
}

func objectsOf(service translate.Service, withHosts bool) []output.Object {
	objects := make([]output.Object, 0, len(service.Entries)+len(service.Hosts))
	for _, entry := range service.WorkloadEntries() {
		objects = append(objects, entry)
	}
	if withHosts {
		for _, host := range service.Hosts {
			objects = append(objects, host.Entry)
		}
	}
	return objects
}

// Uses reports whether some service has objects in a namespace, or belongs there.
func (d *State) Uses(namespace string) bool {
	for _, r := range d.services {
		if r.isIn(namespace) {
			return true
		}
	}
	return false
}

func (r record) isIn(namespace string) bool {
	return !r.unplaced && r.namespace == namespace || slices.ContainsFunc(r.move.oldCopies(), func(old oldCopy) bool { return old.namespace == namespace })
}
