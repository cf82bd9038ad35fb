// Package step decides in which order a service's objects change, so that no host ever lacks an endpoint that it had
// and is still to have. It has no state: it goes by what is written, so it carries on after a restart, a pause or a hand
// edit, and alike for every output.
//
// Next first works out a target, which is what is wanted as far as it is safe yet:
//
//   - move keeps the objects in a namespace that the service leaves, until callers can do without them.
//   - bridgeSelectors keeps the labels by which hosts select their entries, until the hosts select by others.
//   - nameWorkloads gives the workload's name to only one entry at an address.
//
// Then order puts the new before the old: entries, hosts, the removal of hosts, and the removal of entries.
package step

import (
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// learnWithin is how long istiod gets to learn of a write. It watches hosts and entries apart, so it may learn of a
	// later write of one kind before an earlier one of the other.
	learnWithin = time.Second
	// forgetWithin is how long istiod may go on offering a host from its old view, which its debounce keeps for 10 s.
	forgetWithin = 10*time.Second + learnWithin
	// shownWithin is how long a watch gets to show an object whose create got no answer.
	shownWithin = 30 * time.Second
)

// Written is what an output has of one service.
type Written struct {
	Records map[output.Key]*Record
	// Refusing is the namespace that has refused one of the service's entries, and has taken none since.
	Refusing string
}

// Change makes the key have this object, or none for nil.
type Change struct {
	Key    output.Key
	Object *output.Packed
}

// Digest tells one change of a key from another.
func (c Change) Digest() uint64 {
	if c.Object == nil {
		return 0
	}
	return c.Object.Digest
}

// Step is the way from what is written towards what is wanted.
type Step struct {
	// Changes may be made now, all or some, in any order.
	Changes []Change
	// Remaining are all that are known to be needed, with those that must wait.
	Remaining []Change
	// Again is when time alone may allow more. It is zero where it won't.
	Again time.Time
}

// Next gives the next safe changes of one service. To reach what is wanted, make them and ask again.
func Next(now time.Time, written Written, wanted output.Wanted) Step {
	v := &view{now: now, Written: written}
	moving := newMove(v, wanted)
	target := moving.target()
	target = bridgeSelectors(v, target)
	target = nameWorkloads(v, target)
	return newOrder(v, moving, target).step()
}
