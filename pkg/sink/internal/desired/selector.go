package desired

import (
	"maps"

	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// selectorChange is a podSelector that a service has given up, and that its hosts may still have in the cluster.
// Entries are written before hosts, so they keep its labels until the hosts have been.
type selectorChange struct {
	// interim is what the hosts select by meanwhile, if that is neither the old selector nor the new.
	old, interim map[string]string
	// written means that the hosts were written at the last look.
	written bool
}

// selectorChangeOf goes on with an earlier change, or notes a new one. A move has no need, since it makes new objects.
func selectorChangeOf(kept record, previous, next translate.Service, namespace string) *selectorChange {
	for _, host := range previous.Hosts {
		if host.SelectsPods() && host.Entry.Namespace == namespace && !maps.Equal(host.Entry.Spec.WorkloadSelector.Labels, next.PodSelector) {
			change := &selectorChange{old: host.Entry.Spec.WorkloadSelector.Labels}
			if kept.selectorChange != nil {
				change.old = kmap.Union(kept.selectorChange.old, change.old)
			}
			return change
		}
	}
	if kept.namespace != namespace {
		return nil
	}
	return kept.selectorChange
}

// EndSelectorChanges is like AdvanceMoves, for the changes of a podSelector.
func (d *State) EndSelectorChanges(isWritten func(service, namespace string) bool) (affected []string) {
	for _, name := range sets.List(d.reselecting) {
		r := d.services[name]
		if written := isWritten(name, r.namespace); written && r.selectorChange.written {
			interim := r.selectorChange.interim
			if r.selectorChange, affected = nil, append(affected, name); interim != nil {
				r.selectorChange = &selectorChange{old: interim}
			}
			d.store(name, r)
		} else {
			r.selectorChange.written = written
		}
	}
	return affected
}
