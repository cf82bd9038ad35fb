package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/packed"
)

// Scheduler compares the desired objects with the observed ones, and tells which write comes next. Equal state costs
// no write, and a hand edit is one more difference. It is the Writer without its I/O, its clock and its lock.
type Scheduler struct {
	sink types.NamespacedName
	// open holds the namespaces that may be written in.
	open    sets.Set[string]
	desired map[Key]desired
	keys    map[string][]Key // the desired keys of each service
	// shadowed is what another service wants under the same key. That takes a restored object that was edited by hand.
	shadowed map[Key]desired
	observed map[Key]observed
	inFlight map[Key]*request
	failures map[Key]*failure
	// nameHolders has the one entry that may carry a workload's name at each address.
	nameHolders map[nameSlot]Key
	// unseenHosts may exist and select entries, though neither an answer nor the watch has shown them.
	unseenHosts sets.Set[Key]
	// postponed holds the premature writes, until the next Tick.
	postponed sets.Set[Key]
	queue     queue
	pacer     pacer

	troubles map[string]trouble // by service
	// lastUnanswered is the latest failure of the API server's, unless it has answered since.
	lastUnanswered *failure
	// lastSuccess is when the latest write began that has succeeded.
	lastSuccess time.Time
	lastTick    time.Time
}

type desired struct {
	service string
	object  packed.Object
	form    form
	digest  uint64
	slot    nameSlot
}

// NewScheduler starts from the objects in the namespace of the named IstioSink.
func NewScheduler(sink types.NamespacedName, objects []output.Object) *Scheduler {
	s := &Scheduler{
		sink: sink, open: sets.New(sink.Namespace), desired: map[Key]desired{}, keys: map[string][]Key{}, shadowed: map[Key]desired{}, observed: map[Key]observed{},
		inFlight: map[Key]*request{}, failures: map[Key]*failure{}, postponed: sets.New[Key](), unseenHosts: sets.New[Key](),
		queue: queue{jobs: map[string]*job{}}, troubles: map[string]trouble{}, nameHolders: map[nameSlot]Key{},
	}
	for _, object := range objects {
		s.Observe(object)
	}
	return s
}

// HasObjects reports whether the cluster has any object of the sink's.
func (s *Scheduler) HasObjects() bool {
	for _, object := range s.observed {
		if object.owned {
			return true
		}
	}
	return false
}

// Set implements output.Setter.
func (s *Scheduler) Set(service string, objects []output.Object, cause output.Cause) {
	previous := s.keys[service]
	keys := make([]Key, len(objects))
	kept := make(map[Key]bool, len(objects))
	for i, object := range objects {
		key := KeyOf(object)
		keys[i], kept[key] = key, true
		next := desired{service: service, object: packed.Pack(object), form: formOf(object), digest: digest(object), slot: slotOf(object)}
		if other, isTaken := s.desired[key]; isTaken && other.service != service {
			s.shadowed[key] = other
		}
		changed := s.desired[key].digest != next.digest
		if s.desired[key] = next; changed {
			s.retryChanged(key)
		}
	}
	for _, key := range previous {
		if !kept[key] {
			s.drop(service, key)
		}
	}
	if s.keys[service] = keys; len(keys) == 0 {
		delete(s.keys, service)
	}
	for _, key := range slices.Concat(keys, previous) {
		if at, needed := s.stepFor(key); needed {
			s.queue.add(service, key, at, len(previous) > 0, cause)
		}
	}
}

func (s *Scheduler) drop(service string, key Key) {
	other, isShadowed := s.shadowed[key]
	if s.desired[key].service == service {
		delete(s.desired, key)
		delete(s.failures, key)
		if isShadowed {
			s.desired[key] = other
		}
	} else if other.service != service {
		return
	}
	delete(s.shadowed, key)
}

// enqueue queues a key if it needs a write.
func (s *Scheduler) enqueue(key Key) {
	if at, needed := s.stepFor(key); needed {
		s.queue.add(s.serviceOf(key), key, at, true, output.Cause{})
	}
}

// stepFor tells whether a key needs a write, and at which step of its service's work.
func (s *Scheduler) stepFor(key Key) (at step, needed bool) {
	want, isDesired := s.writable(key)
	have, isObserved := s.observed[key]
	isObserved = isObserved && !have.deleting
	switch {
	case !s.open.Has(key.Namespace):
		return 0, false
	case !isDesired && key.Kind == ServiceEntry:
		return stepDeleteHosts, isObserved && have.owned
	case !isDesired:
		return stepDelete, isObserved && have.owned
	case isObserved && (!have.owned || have.digest == want.digest || have.written == want.digest):
		return 0, false
	case key.Kind == WorkloadEntry:
		return stepWorkloadEntries, true
	}
	return stepServiceEntries, true
}

// Pending counts the writes that are queued, under way or waiting for a retry.
func (s *Scheduler) Pending() int {
	return s.queue.size() + len(s.inFlight) + len(s.failures) + len(s.postponed)
}

// Waiting counts each service's objects that differ from the desired ones.
func (s *Scheduler) Waiting() map[string]int {
	keys := sets.KeySet(s.failures).Union(s.postponed)
	for _, j := range s.queue.jobs {
		keys.Insert(slices.Collect(maps.Keys(j.queued))...)
	}
	waiting := map[string]int{}
	for key := range keys {
		if _, needed := s.stepFor(key); needed {
			waiting[s.serviceOf(key)]++
		}
	}
	return waiting
}

func (s *Scheduler) serviceOf(key Key) string {
	return cmp.Or(s.desired[key].service, s.observed[key].service)
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
}
