package mirror

import (
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
)

// A failed write doesn't hold up its service's later steps, or one refused entry would keep dead ones routed.
// The exception is a host that changes between selecting its endpoints and listing them: it would lose them all.

// form is how a ServiceEntry comes by its endpoints. A WorkloadEntry has neither.
type form struct{ selects, lists bool }

func formOf(object Object) form {
	host, ok := object.(*istio.ServiceEntry)
	if !ok {
		return form{}
	}
	return form{selects: host.Spec.WorkloadSelector != nil, lists: len(host.Spec.Endpoints) > 0}
}

// isPremature reports whether a write would take endpoints out of one form before they are there in the other.
func (m *Mirror) isPremature(service string, key Key) bool {
	want, isWanted := m.wanted[key]
	if key.Kind == WorkloadEntry {
		return !isWanted && slices.ContainsFunc(m.keys[service], func(host Key) bool {
			return host.Kind == ServiceEntry && formOf(m.wanted[host].object).lists &&
				(m.flying[host] != nil || m.stored[host].owned && m.stored[host].form.selects)
		})
	}
	return m.stored[key].form.lists && formOf(want.object).selects && slices.ContainsFunc(m.keys[service], func(entry Key) bool {
		_, isUnwritten := m.stepFor(entry)
		return entry.Kind == WorkloadEntry && (isUnwritten || m.flying[entry] != nil)
	})
}

func (m *Mirror) reviewPostponed() {
	for _, key := range slices.SortedFunc(maps.Keys(m.postponed), compareKeys) {
		m.postponed.Delete(key)
		m.review(key)
	}
}
