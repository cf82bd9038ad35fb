package kubernetes

import (
	"maps"
	"slices"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// owns reports whether an object is the sink's: it has the sink's labels, or had them when last seen.
func (s *Scheduler) owns(object output.Object) bool {
	sink, known := translate.SinkOf(object), s.observed[KeyOf(object)]
	if sink.Name != "" && sink.Name != s.sink.Name {
		return false
	}
	return sink == s.sink || known.owned && known.uid == object.GetUID()
}

// Observe records an object as the API server has it. Like the next two methods, it returns what the desired state
// must know of other people's ServiceEntries.
func (s *Scheduler) Observe(object output.Object) []output.Foreign {
	key := KeyOf(object)
	if s.isNewer(key, parseVersion(object.GetResourceVersion())) {
		s.record(key, object, 0)
		s.enqueueAfterChange(key)
	}
	if entry, ok := object.(*istio.ServiceEntry); ok && !s.owns(entry) {
		return []output.Foreign{foreign(entry)}
	}
	return noClaim(key)
}

// ObserveDeleted records that an object was gone at that resource version.
func (s *Scheduler) ObserveDeleted(key Key, resourceVersion string) []output.Foreign {
	version := parseVersion(resourceVersion)
	if s.isNewer(key, version) || s.observed[key].version == version {
		gone := s.observed[key]
		delete(s.observed, key)
		s.releaseName(gone.service, key, gone.slot)
		s.enqueueAfterChange(key)
	}
	return noClaim(key)
}

// ObserveList records all the objects of one kind in a namespace, after a gap in the watch.
func (s *Scheduler) ObserveList(namespace string, kind Kind, objects []output.Object, resourceVersion string) (claims []output.Foreign) {
	missing := sets.New[Key]()
	for key := range s.observed {
		if key.Kind == kind && key.Namespace == namespace {
			missing.Insert(key)
		}
	}
	for _, object := range objects {
		missing.Delete(KeyOf(object))
		claims = append(claims, s.Observe(object)...)
	}
	for _, key := range slices.SortedFunc(maps.Keys(missing), compareKeys) {
		claims = append(claims, s.ObserveDeleted(key, resourceVersion)...)
	}
	return claims
}

func foreign(entry *istio.ServiceEntry) output.Foreign {
	return output.Foreign{Namespace: entry.Namespace, Name: entry.Name, Hosts: entry.Spec.Hosts, Addresses: entry.Spec.Addresses}
}

func noClaim(key Key) []output.Foreign {
	if key.Kind != ServiceEntry {
		return nil
	}
	return []output.Foreign{{Namespace: key.Namespace, Name: key.Name}}
}

// isNewer guards against a watch that lags behind the answers to writes, and the other way round.
func (s *Scheduler) isNewer(key Key, version uint64) bool {
	if f := s.inFlight[key]; f != nil {
		f.watched = max(f.watched, version)
	}
	return version > s.observed[key].version
}

func (s *Scheduler) record(key Key, object output.Object, written uint64) {
	next := summarize(object)
	next.owned, next.written = s.owns(object), written
	known := s.observed[key]
	if written == 0 && known.digest == next.digest {
		next.written = known.written
	}
	s.observed[key] = next
	s.unseenHosts.Delete(key)
	s.holdName(key, next.slot)
	s.releaseName(known.service, key, known.slot)
}

// enqueueAfterChange spares a write that lost a race the rest of its wait, since the watch has now told what won.
func (s *Scheduler) enqueueAfterChange(key Key) {
	if failed := s.failures[key]; failed != nil && isRace(failed.err) {
		failed.retry = time.Time{}
	}
	s.enqueue(key)
}
