package kubernetes

import (
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// A failed write doesn't hold up its service's later steps, or one refused entry would keep dead ones routed.
// The exception is a host that changes between selecting its endpoints and listing them: it would lose them all.

// form is how a ServiceEntry comes by its endpoints. A WorkloadEntry has neither.
type form struct{ selects, lists bool }

func formOf(object output.Object) form {
	host, ok := object.(*istio.ServiceEntry)
	if !ok {
		return form{}
	}
	return form{selects: host.Spec.WorkloadSelector != nil, lists: len(host.Spec.Endpoints) > 0}
}

// isPremature reports whether a write would take endpoints out of one form before they are there in the other.
func (s *Scheduler) isPremature(service string, key Key) bool {
	want, isDesired := s.desired[key]
	if key.Kind == WorkloadEntry {
		return !isDesired && s.isStillSelected(service, key.Namespace)
	}
	return s.observed[key].form.lists && want.form.selects && slices.ContainsFunc(s.keys[service], func(entry Key) bool {
		_, isUnwritten := s.stepFor(entry)
		return entry.Kind == WorkloadEntry && entry.Namespace == key.Namespace && (isUnwritten || s.inFlight[entry] != nil)
	})
}

// isStillSelected reports whether a host that should need no entries may yet select them. One whose delete got no
// answer counts too, since istiod prefers it to the host of that name that MCP serves.
func (s *Scheduler) isStillSelected(service, namespace string) bool {
	selects := func(host Key) bool {
		return host.Kind == ServiceEntry && host.Namespace == namespace && s.maySelect(host)
	}
	if s.troubles[service].unanswered {
		for host, failed := range s.failures {
			if failed.service == service && failed.verb == Delete && isOutage(failed.err) && selects(host) {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.keys[service], func(host Key) bool { return s.desired[host].form.lists && selects(host) })
}

func (s *Scheduler) maySelect(host Key) bool {
	have := s.observed[host]
	return s.unseenHosts.Has(host) || s.inFlight[host] != nil || have.owned && have.form.selects
}

// noteUnseenHost takes a failed write. A create may have landed with no answer, or have met a host that the watch has yet to bring.
func (s *Scheduler) noteUnseenHost(write Write, err error) {
	if have, isObserved := s.observed[write.Key]; write.Key.Kind != ServiceEntry || write.Verb != Create || isObserved && !have.deleting {
		return
	}
	if isRace(err) || isOutage(err) && formOf(write.Object).selects {
		s.unseenHosts.Insert(write.Key)
	}
}

func (s *Scheduler) enqueuePostponed() {
	for _, key := range slices.SortedFunc(maps.Keys(s.postponed), compareKeys) {
		s.postponed.Delete(key)
		s.enqueue(key)
	}
}
