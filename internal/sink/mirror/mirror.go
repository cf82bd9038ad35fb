// Package mirror compares the objects that should exist with those that do, and tells which write
// comes next. Equal state costs no write, and a hand edit is one more difference. It is pure.
package mirror

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
)

// Mirror is the wanted and the stored objects of one sink.
type Mirror struct {
	sink     string
	wanted   map[Key]wanted
	keys     map[string][]Key // the wanted keys of each service
	stored   map[Key]stored
	flying   map[Key]*flight
	failures map[Key]*failure
	// postponed holds the premature writes, until the next Tick.
	postponed sets.Set[Key]
	queue     queue
	pacer     pacer
}

type wanted struct {
	service string
	object  Object
	digest  uint64
}

// Cause is the event behind a write, for metrics and traces. A repair has none.
type Cause struct {
	Observed time.Time
	Span     trace.SpanContext
}

// New starts a mirror for the named IstioSink.
func New(sink string) *Mirror {
	return &Mirror{
		sink: sink, wanted: map[Key]wanted{}, keys: map[string][]Key{}, stored: map[Key]stored{},
		flying: map[Key]*flight{}, failures: map[Key]*failure{}, postponed: sets.New[Key](),
		queue: queue{jobs: map[string]*job{}},
	}
}

// Want sets all the objects of one service.
func (m *Mirror) Want(service string, objects []Object, cause Cause) {
	previous := m.keys[service]
	keys := make([]Key, len(objects))
	kept := make(map[Key]bool, len(objects))
	for i, object := range objects {
		key := KeyOf(object)
		keys[i], kept[key] = key, true
		next := wanted{service: service, object: object, digest: digest(object)}
		if m.wanted[key].digest != next.digest {
			delete(m.failures, key)
		}
		m.wanted[key] = next
	}
	for _, key := range previous {
		if !kept[key] && m.wanted[key].service == service {
			delete(m.wanted, key)
			delete(m.failures, key)
		}
	}
	if m.keys[service] = keys; len(keys) == 0 {
		delete(m.keys, service)
	}
	for _, key := range slices.Concat(keys, previous) {
		if s, needed := m.stepFor(key); needed {
			m.queue.add(service, key, s, len(previous) > 0, cause)
		}
	}
}

// Owns reports whether an object is the sink's: it has the sink's label, or had it when last seen.
func (m *Mirror) Owns(object Object) bool {
	if sink, labelled := object.GetLabels()[translate.LabelSink]; labelled {
		return sink == m.sink
	}
	known := m.stored[KeyOf(object)]
	return known.owned && known.uid == object.GetUID()
}

// Observe records an object as the API server has it.
func (m *Mirror) Observe(object Object) {
	key := KeyOf(object)
	if m.isNews(key, parseVersion(object.GetResourceVersion())) {
		m.store(key, object, 0)
		m.reviewNews(key)
	}
}

// ObserveDeleted records that an object was gone at that resource version.
func (m *Mirror) ObserveDeleted(key Key, resourceVersion string) {
	version := parseVersion(resourceVersion)
	if m.isNews(key, version) || m.stored[key].version == version {
		delete(m.stored, key)
		m.reviewNews(key)
	}
}

// Stored gives the sorted keys of one kind's stored objects.
func (m *Mirror) Stored(kind Kind) []Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(m.stored)), func(key Key) bool { return key.Kind != kind })
	slices.SortFunc(keys, compareKeys)
	return keys
}

// isNews guards against a watch that lags behind the answers to writes, and the other way round.
func (m *Mirror) isNews(key Key, version uint64) bool {
	if f := m.flying[key]; f != nil {
		f.watched = max(f.watched, version)
	}
	return version > m.stored[key].version
}

func (m *Mirror) store(key Key, object Object, answers uint64) {
	next := summarize(object)
	next.owned, next.answers = m.Owns(object), answers
	if known := m.stored[key]; answers == 0 && known.digest == next.digest {
		next.answers = known.answers
	}
	m.stored[key] = next
}

// reviewNews spares a write that lost a race the rest of its wait, since the watch has now told what won.
func (m *Mirror) reviewNews(key Key) {
	if failed := m.failures[key]; failed != nil && isRace(failed.err) {
		failed.retry = time.Time{}
	}
	m.review(key)
}

// review queues a key if it needs a write.
func (m *Mirror) review(key Key) {
	if s, needed := m.stepFor(key); needed {
		m.queue.add(cmp.Or(m.wanted[key].service, m.stored[key].service), key, s, true, Cause{})
	}
}

// stepFor tells whether a key needs a write, and at which step of its service's work.
func (m *Mirror) stepFor(key Key) (s step, needed bool) {
	want, isWanted := m.wanted[key]
	have, isStored := m.stored[key]
	isStored = isStored && !have.deleting
	switch {
	case !isWanted:
		return stepDelete, isStored && have.owned
	case isStored && (!have.owned || have.digest == want.digest || have.answers == want.digest):
		return 0, false
	case key.Kind == WorkloadEntry:
		return stepWorkloadEntries, true
	}
	return stepServiceEntries, true
}

// Pending counts the writes that are queued, under way or waiting for a retry.
func (m *Mirror) Pending() int {
	return m.queue.size() + len(m.flying) + len(m.failures) + len(m.postponed)
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}
