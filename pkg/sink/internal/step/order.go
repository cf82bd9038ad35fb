package step

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// order takes the differences between what is written and a target in four stages, the new before the old.
//
// A stage waits for those before it, but not for a change that has failed, or one refused entry would keep dead ones
// routed. Only a change that would take a live endpoint from a host, or give it a dead one, waits for as long as it must.
type order struct {
	*view
	move   *move
	target []*output.Packed
}

func newOrder(v *view, m *move, target []*output.Packed) order {
	return order{view: v, move: m, target: target}
}

func (o order) step() Step {
	var entries, hosts, oldHosts, oldEntries []Change
	isInTarget := make(map[output.Key]bool, len(o.target))
	for _, object := range o.target {
		isInTarget[object.Key] = true
		switch {
		case o.Records[object.Key].has(object):
		case object.Key.IsHost():
			hosts = append(hosts, Change{object.Key, object})
		default:
			entries = append(entries, Change{object.Key, object})
		}
	}
	for key, record := range o.Records {
		for _, old := range record.replaced {
			o.hasPassed(old.until)
		}
		if record.Unsure && !record.exists() {
			o.hasPassed(record.doubtEnds)
		}
		switch {
		case isInTarget[key] || !record.exists():
		case key.IsHost():
			oldHosts = append(oldHosts, Change{Key: key})
		default:
			oldEntries = append(oldEntries, Change{Key: key})
		}
	}
	byKey := func(a, b Change) int { return a.Key.Compare(b.Key) }
	slices.SortFunc(oldHosts, byKey)
	slices.SortFunc(oldEntries, byKey)

	result := Step{Remaining: slices.Concat(entries, hosts, oldHosts, oldEntries)}
	result.Changes = slices.DeleteFunc(entries, o.isSetAside)
	if len(result.Changes) == 0 {
		mustWait := func(c Change) bool { return o.wouldLack(c.Object) || o.wouldRevive(c.Object, result.Remaining) }
		result.Changes = slices.DeleteFunc(hosts, func(c Change) bool { return o.isSetAside(c) || mustWait(c) })
	}
	if len(result.Changes) == 0 {
		result.Changes = slices.DeleteFunc(oldHosts, o.isSetAside)
	}
	if len(result.Changes) == 0 && len(oldEntries) > 0 {
		isNeeded := o.neededEntries()
		result.Changes = slices.DeleteFunc(oldEntries, func(c Change) bool { return o.isSetAside(c) || isNeeded(c.Key) })
	}
	result.Again = o.again
	return result
}

func (o order) isSetAside(change Change) bool {
	record := o.Records[change.Key]
	return record != nil && (record.Blocked || record.HasFailed(change))
}

// wouldLack reports whether callers would find too few endpoints behind a host, if it were written now.
func (o order) wouldLack(host *output.Packed) bool {
	switch {
	case o.move.holdsBack(host, o.target):
		return true
	case host.Labels == 0:
		return false
	case !o.Records[host.Key].exists():
		return o.wouldBeEmpty(host)
	}
	return !o.areLearnt(o.carriedOver(host))
}

// wouldBeEmpty reports whether a new host should have entries, and none could be written. Until it appears, its callers
// have Consul's DNS.
func (o order) wouldBeEmpty(host *output.Packed) bool {
	entries := entriesIn(host.Key.Namespace, o.target)
	isThere := func(entry *output.Packed) bool { return o.Records[entry.Key].exists() }
	if every(entries, isThere) {
		return false
	}
	routes := translate.Host{Entry: host.Host()}.Router()
	entries = slices.DeleteFunc(entries, func(entry *output.Packed) bool { return !routes(entry.Entry()) })
	return len(entries) > 0 && !slices.ContainsFunc(entries, isThere)
}

// carriedOver gives the entries that a host is to select, and that it has in another way so far.
func (o order) carriedOver(host *output.Packed) (entries []*output.Packed) {
	for _, before := range o.Records[host.Key].present() {
		if before.Labels == host.Labels {
			continue
		}
		routed := translate.Host{Entry: before.Host()}.Router()
		routes := translate.Host{Entry: host.Host()}.Router()
		for _, packed := range entriesIn(host.Key.Namespace, o.target) {
			entry := packed.Entry()
			if routed(entry) && routes(entry) && (before.Lists || o.Records[packed.Key].exists()) {
				entries = append(entries, packed)
			}
		}
	}
	return entries
}

// wouldRevive reports whether a host would begin to select an entry that is out of date, such as one that is left from
// before it listed its endpoints. It doesn't wait for one whose change is refused.
func (o order) wouldRevive(host *output.Packed, remaining []Change) bool {
	before := o.Records[host.Key].present()
	isSame := func(version *output.Packed) bool { return version.Labels == host.Labels }
	if host.Labels == 0 || len(before) > 0 && every(before, isSame) {
		return false
	}
	for _, change := range remaining {
		record := o.Records[change.Key]
		if change.Key.IsHost() || change.Key.Namespace != host.Key.Namespace || !record.exists() || record.isRefused() {
			continue
		}
		selects := func(version *output.Packed) bool {
			return version.Labels != 0 && translate.Host{Entry: version.Host()}.Routes(record.Object.Entry())
		}
		if selects(host) && (len(before) == 0 || !every(before, selects)) {
			return true
		}
	}
	return false
}

// neededEntries tells which of the old entries istiod may still need for a host that selects them.
func (o order) neededEntries() func(entry output.Key) bool {
	selects := func(host *output.Packed) bool { return host.Labels != 0 }
	// Those that a host is to list are needed until it certainly does.
	listed := sets.New[output.Key]()
	withHosts := sets.New[string]()
	for _, host := range o.target {
		if !host.Key.IsHost() {
			continue
		}
		withHosts.Insert(host.Key.Namespace)
		record := o.Records[host.Key]
		if host.Lists && (!record.exists() || slices.ContainsFunc(record.possible(o.now), selects)) {
			for name := range (translate.Host{Entry: host.Host()}).Listed() {
				listed.Insert(output.Key{Kind: output.WorkloadEntry, Namespace: host.Key.Namespace, Name: name})
			}
		}
	}
	// Where all hosts leave a namespace, istiod prefers them to their successors while it knows of them.
	vacating := sets.New[string]()
	for key, record := range o.Records {
		if key.IsHost() && !withHosts.Has(key.Namespace) && !record.isRefused() && slices.ContainsFunc(record.possible(o.now), selects) {
			vacating.Insert(key.Namespace)
		}
	}
	var living sets.Set[string]
	if vacating.Len() > 0 {
		living = endpointsOf(slices.Concat(o.move.wanted.Objects, o.move.wanted.Elsewhere))
	}
	return func(entry output.Key) bool {
		return listed.Has(entry) || vacating.Has(entry.Namespace) && living.Has(entry.Name)
	}
}

// endpointsOf names those that some objects have, in either form.
func endpointsOf(objects []*output.Packed) sets.Set[string] {
	names := sets.New[string]()
	for _, object := range objects {
		if object.Lists {
			maps.Copy(names, translate.Host{Entry: object.Host()}.Listed())
		} else if !object.Key.IsHost() {
			names.Insert(object.Key.Name)
		}
	}
	return names
}
