package catalog

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// longAgo dates a hold that was released, so that it has run out.
var longAgo = time.Unix(1, 0).UTC()

// hold keeps the services of one mass removal. Its pace is measured in sequences, which a slow Broker doesn't distort.
type hold struct {
	since time.Time
	// began is the newest sequence when the hold began. A service that arrives later is no part of it.
	began events.Sequence
	// before is the catalog's size before the removal. Where it is 0, no recovery can be told.
	before int
	// newcomers counts the restored services that had arrived after the hold began.
	newcomers int

	// lowest is the catalog's smallest size during the removal, and last the sequence of the removal's latest step.
	lowest int
	last   events.Sequence
	// quiet is the pause that ends the removal. It is 0 once that has happened.
	quiet time.Duration
	// unnamed counts the services that left with the removal, going by the catalog's size, but that no event has named yet.
	unnamed int
}

func (h *hold) isGrowing() bool { return h.quiet > 0 }

// newestHold gives the only hold that can take further services. With no hold, it gives one that takes none.
func (s *source) newestHold() *hold {
	if len(s.holds) == 0 {
		return &hold{}
	}
	return s.holds[len(s.holds)-1]
}

func (s *source) countPresent() int { return s.present[s.catalog.Filter] }

// notePresent keeps the size to judge the next shrinking by.
func (s *source) notePresent(now time.Time) {
	s.decline.notePresent(now, s.countPresent()-s.newestHold().unnamed)
}

// followRemoval takes the size that a new event gives, and ends a mass removal that has gone quiet.
func (s *source) followRemoval(sequence events.Sequence, size int) {
	if h := s.newestHold(); h.isGrowing() {
		// Where events were lost, one pause spans several removals.
		if sequence.Time().Sub(h.last.Time())/time.Duration(max(h.lowest-size, 1)) > h.quiet {
			s.endRemoval(h)
		} else if size < h.lowest {
			h.lowest, h.last = size, sequence
		}
	}
	s.decline.noteSize(sequence, s.catalog.Size, size)
}

// endRemoval has later removals judged against what is left.
func (s *source) endRemoval(h *hold) {
	if h.isGrowing() {
		// After a restart the checkpoint's count is the better one, since the size includes services that have no objects.
		h.quiet, h.unnamed, s.decline = 0, max(s.countPresent()-s.catalog.Size, h.unnamed), decline{}
	}
}

// holdFor gives the hold that keeps a service, whose removal an event tells of. It is nil for an ordinary removal.
func (s *source) holdFor(now time.Time, sequence events.Sequence, r *record, byListing bool) *hold {
	h := s.newestHold()
	switch {
	case r.phase == hostOnly:
		return nil
	case r.phase == held:
		return r.hold
	case !h.isGrowing() && isMassive(s.decline.before(), s.catalog.Size, s.policy):
		s.holds = append(s.holds, &hold{
			since: now, began: s.newest, before: s.decline.before(),
			lowest: s.catalog.Size, last: s.newest, quiet: s.decline.quiet(s.catalog.Size),
		})
		return s.newestHold()
	case r.arrived > h.began:
		return nil
	case h.isGrowing():
		h.last, h.unnamed = max(h.last, sequence), max(h.unnamed-1, 0)
		return h
	case h.unnamed > 0 && byListing: // A listing doesn't tell who left when, so it errs towards holding.
		return h
	case sequence <= h.last, h.unnamed > 0 && s.countPresent()-s.catalog.Size <= h.unnamed: // No further fall explains it.
		h.unnamed = max(h.unnamed-1, 0)
		return h
	}
	return nil
}

// settleHolds ends the holds whose services have mostly returned, by a listing that has just been applied. The size
// recovers with the first service that is heard of again, and only a listing tells the rest from those still gone.
func (s *source) settleHolds(now time.Time, sequence events.Sequence, size int) (changed []string) {
	// A listing names a service until the adapter has seen its instances go, which can be after the size has fallen.
	trailing := max(s.listing.names.Len()-size, 0)
	s.holds = slices.DeleteFunc(s.holds, func(h *hold) bool {
		if sequence < h.last {
			return false
		}
		h.unnamed = min(h.unnamed, trailing)
		remaining := min(s.countListedSince(h.began)-h.newcomers-trailing, s.catalog.Size)
		if h.before > 0 && !isMassive(h.before, remaining, s.policy) {
			changed = append(changed, s.carryOut(now, h, sequence)...)
		}
		if s.countHeldBy(h) > 0 || h.unnamed > 0 {
			return false
		}
		s.endRemoval(h)
		return true
	})
	return changed
}

// countListedSince counts the listed services that were known by that sequence.
func (s *source) countListedSince(sequence events.Sequence) (count int) {
	for name := range s.listing.names {
		if r := s.records[name]; r != nil && r.wasKnownAt(sequence) {
			count++
		}
	}
	return count
}

func (s *source) countHeldBy(h *hold) (count int) {
	for _, r := range s.records {
		if r.hold == h {
			count++
		}
	}
	return count
}

// carryOut removes what a hold keeps, unless an event after the sequence has spoken of it.
func (s *source) carryOut(now time.Time, h *hold, sequence events.Sequence) (changed []string) {
	for name, r := range s.records {
		if r.hold == h && r.watermark <= sequence {
			s.leave(now, r)
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// endDueHolds carries out the holds that have run out. One stays until its unnamed services have gone too.
func (s *source) endDueHolds(now time.Time) (changed []string) {
	newest := s.newestHold()
	s.holds = slices.DeleteFunc(s.holds, func(h *hold) bool {
		if now.Sub(h.since) < s.policy.HoldTimeout.Duration {
			return false
		}
		s.endRemoval(h)
		changed = append(changed, s.carryOut(now, h, s.newest)...)
		return h != newest || h.unnamed == 0
	})
	return changed
}

func (s *source) releaseHolds() {
	for _, h := range s.holds {
		h.since = longAgo
	}
}
