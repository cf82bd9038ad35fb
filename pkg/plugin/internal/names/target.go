package names

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// Target is an address that Consul's DNS gives for a name, beside what the mesh does with a call to that name.
type Target struct {
	Address string
	// Registered are the ports that the instances there have in Consul, and Reached those that the mesh sends the call to.
	Registered, Reached sets.Set[int]
	// Skipped is the sink's reason, where it routes to none of those instances.
	Skipped string
}

// Unregistered gives the ports that are reached, though nothing in Consul shows that they are open.
func (t Target) Unregistered() sets.Set[int] {
	if t.Registered.Len() == 0 {
		return nil // The instance has left its port to its callers.
	}
	return t.Reached.Difference(t.Registered)
}

// Targets follows a call to a port of a route, or to its first for 0. The plan tells which address stands for each record.
func Targets(records []Record, planned istiosink.Service, route Route, port uint32) (targets []Target) {
	verdicts := VerdictsOf(planned)
	reached := route.targets(port)
	positions := map[[2]string]int{}
	for _, record := range records {
		verdict := verdicts.ofRecord(record)
		target := Target{Address: canonical(record.address()), Registered: sets.New(record.Port), Skipped: verdict.Reason}
		if verdict.Entry != nil {
			target.Address = canonical(verdict.Entry.Spec.Address)
			target.Reached = reached[target.Address]
			for _, named := range verdict.Entry.Spec.Ports {
				target.Registered.Insert(int(named))
			}
		}
		target.Registered.Delete(0)
		key := [2]string{target.Address, target.Skipped}
		if at, isKnown := positions[key]; isKnown {
			maps.Copy(targets[at].Registered, target.Registered)
			continue
		}
		positions[key] = len(targets)
		targets = append(targets, target)
	}
	slices.SortStableFunc(targets, func(a, b Target) int { return cmp.Compare(a.Address, b.Address) })
	return targets
}
