package step

import (
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// reselection is a host that istiod may know with other selectors than its target has.
type reselection struct {
	// at is its place in the target.
	at   int
	host translate.Host
	old  []map[string]string
	// entries are the places of those that the target routes.
	entries []int
}

// bridgeSelectors lets a host change its selector with no gap. Its entries keep the old labels beside the new ones, for
// as long as istiod may select by those.
//
// Where the two selectors want different values for one key, no entry can suit both. The host then goes by way of a
// third selector that clashes with neither, and for that moment it selects no pods.
func bridgeSelectors(v *view, target []*output.Packed) []*output.Packed {
	reselections := findReselections(v, target)
	if len(reselections) == 0 {
		return target
	}
	entries := map[int]*istio.WorkloadEntry{}
	for at, object := range target {
		if !object.Key.IsHost() {
			entries[at] = object.Entry()
		}
	}
	for _, r := range reselections {
		r.findEntries(entries)
	}
	for _, r := range reselections {
		r.keepOldLabels(v, entries)
	}
	for _, r := range reselections {
		if r.clashes(entries) {
			r.selectByInterim(entries)
			target[r.at] = output.Pack(r.host.Entry)
		}
	}
	for at, entry := range entries {
		target[at] = output.Pack(entry)
	}
	return target
}

func findReselections(v *view, target []*output.Packed) (found []*reselection) {
	for at, host := range target {
		if !host.Key.IsHost() {
			continue
		}
		var old []map[string]string
		for _, version := range v.Records[host.Key].possible(v.now) {
			if version.Labels != 0 && version.Labels != host.Labels {
				old = append(old, version.Host().Spec.WorkloadSelector.Labels)
			}
		}
		if len(old) > 0 {
			found = append(found, &reselection{at: at, host: translate.Host{Entry: host.Host()}, old: old})
		}
	}
	return found
}

func (r *reselection) findEntries(entries map[int]*istio.WorkloadEntry) {
	routes := r.host.Router()
	for at, entry := range entries {
		if entry.Namespace == r.host.Entry.Namespace && routes(entry) {
			r.entries = append(r.entries, at)
		}
	}
}

// keepOldLabels only keeps what is there. A selector that has none of the entries, as after a hand edit, gets none.
func (r *reselection) keepOldLabels(v *view, entries map[int]*istio.WorkloadEntry) {
	for _, selector := range r.old {
		var selected, unwritten []*istio.WorkloadEntry
		isSelected := func(version *output.Packed) bool { return translate.Selects(selector, version.Entry().Spec.Labels) }
		for _, at := range r.entries {
			versions := v.Records[output.KeyOf(entries[at])].present()
			if len(versions) == 0 {
				unwritten = append(unwritten, entries[at])
			} else if slices.ContainsFunc(versions, isSelected) {
				selected = append(selected, entries[at])
			}
		}
		if len(selected) == 0 {
			continue
		}
		for _, entry := range selected {
			entry.Spec.Labels = kmap.Union(entry.Spec.Labels, selector)
		}
		// The host's change may be refused while the instances are replaced. The sink's own labels state facts, such as
		// a port, so a new entry gets only the others.
		for _, entry := range unwritten {
			entry.Spec.Labels = kmap.Union(entry.Spec.Labels, kmap.Filter(selector, translate.IsOwnLabel))
		}
	}
}

func (r *reselection) clashes(entries map[int]*istio.WorkloadEntry) bool {
	return r.host.Entry.Spec.WorkloadSelector != nil && slices.ContainsFunc(r.entries, func(at int) bool { return !r.host.Routes(entries[at]) })
}

func (r *reselection) selectByInterim(entries map[int]*istio.WorkloadEntry) {
	interim := translate.InterimSelector(r.host)
	r.host.Entry.Spec.WorkloadSelector.Labels = interim
	for _, at := range r.entries {
		maps.Copy(entries[at].Spec.Labels, interim)
	}
}
