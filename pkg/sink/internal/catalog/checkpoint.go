package catalog

import (
	"math"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Checkpoint is what a sink keeps across a restart, beside the objects themselves.
type Checkpoint struct {
	Sources map[string]SourceCheckpoint `json:"sources,omitempty"`
	// Release is the last value seen of the annotation that releases held removals.
	Release string `json:"release,omitempty"`
}

// SourceCheckpoint is the part of a Checkpoint for one source.
type SourceCheckpoint struct {
	// Sequence is the highest that was obeyed.
	Sequence events.Sequence `json:"sequence,string"`
	// Filter is that of the last listing.
	Filter string `json:"filter,omitempty"`
	// Origin is that of the newest event. The first release didn't store this.
	Origin events.Origin `json:"origin,omitzero"`
	// HeldSince is when the newest hold began, if there is one.
	HeldSince time.Time `json:"heldSince,omitzero"`
	// Hold tells more of it. The first release didn't store this.
	Hold *HoldCheckpoint `json:"hold,omitempty"`
}

// HoldCheckpoint has counts and no names, since it is written with each renewal of the Lease.
// So several holds become one, which lasts as long as the newest.
type HoldCheckpoint struct {
	// Kept counts the services that have left but still have their objects.
	Kept int `json:"kept"`
	// Size is the catalog's. The other fields are those of a hold.
	Size      int             `json:"size"`
	Before    int             `json:"before,omitempty"`
	Newcomers int             `json:"newcomers,omitempty"`
	Last      events.Sequence `json:"last,string"`
	Quiet     time.Duration   `json:"quiet,omitempty"`
}

// Checkpoint gives what to keep across a restart.
func (c *Catalog) Checkpoint() Checkpoint {
	checkpoint := Checkpoint{Sources: map[string]SourceCheckpoint{}, Release: c.release}
	for name, s := range c.sources {
		checkpoint.Sources[name] = SourceCheckpoint{
			Sequence: s.newest, Filter: s.listing.filter, Origin: s.origin, HeldSince: s.newestHold().since, Hold: s.checkpointHolds(),
		}
	}
	return checkpoint
}

func (s *source) checkpointHolds() *HoldCheckpoint {
	if len(s.holds) == 0 {
		return nil
	}
	h := s.newestHold()
	saved := &HoldCheckpoint{Kept: h.unnamed, Size: s.catalog.Size, Newcomers: h.newcomers, Last: h.last, Quiet: h.quiet}
	if len(s.holds) == 1 { // The recovery from one removal must not release another.
		saved.Before = h.before
	}
	for _, r := range s.records {
		if r.phase == held {
			saved.Kept++
		} else if r.phase == present && !r.wasKnownAt(h.began) {
			saved.Newcomers++
		}
	}
	return saved
}

// resumeHold takes up the hold of a checkpoint. Its services are restored like any others, and are unnamed again.
func (s *source) resumeHold(resumed SourceCheckpoint) {
	if resumed.HeldSince.IsZero() {
		return
	}
	h := &hold{since: resumed.HeldSince, began: resumed.Sequence, unnamed: math.MaxInt32}
	if saved := resumed.Hold; saved != nil {
		h.unnamed, h.before, h.newcomers = saved.Kept, saved.Before, saved.Newcomers
		h.lowest, h.last, h.quiet = saved.Size, saved.Last, saved.Quiet
		s.catalog.Size = saved.Size
	}
	s.holds = []*hold{h}
}
