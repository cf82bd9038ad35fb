package catalog

import (
	"slices"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// peakWindow is how long a catalog's size is remembered: from one window to two. Judged by its size a moment ago, a
// catalog that loses its services one after the other would never seem to shrink.
const peakWindow = 5 * time.Minute

// longAgo dates a hold that was released, so that it has run out.
var longAgo = time.Unix(1, 0).UTC()

// guard keeps the services of a mass removal in the mesh, whatever has caused it.
//
// A hold begins when the number of services that a source reports has fallen too far below its recent peak. It takes
// each service that leaves, until two listings in a row find it unchanged. It ends when a person releases it, when its
// time is up, or when it is unchanged and most of its services have returned.
//
// So a hold is open, then closed, and then gone. One from the checkpoint is first resumed: it has no services until a
// listing shows which are missing, and can't run out before that. Only the newest hold takes services, a service is in
// one hold at most, and a hold's count is always that of the records that point to it.
type guard struct {
	policy sinks.Removal

	peak, earlierPeak int
	windowBegan       time.Time
	// holds are in the order that they began. Only the last takes services.
	holds []*hold
}

// hold is one mass removal. The records of its services point to it.
type hold struct {
	since time.Time
	// began is the newest sequence when it began. A service that arrives later is no part of it.
	began events.Sequence
	// closed means that it takes no further service.
	closed bool
	// resumed means that it is from the checkpoint, and no listing has given it its services yet.
	resumed bool
	// kept counts its services, most is the highest that was, and listed what it was at the last listing.
	kept, most, listed int
}

// departure is a service that has left, and what is known of its catalog then.
type departure struct {
	arrived, newest events.Sequence
	// size is the catalog's. leftOut counts the services that a new selection or datacenter lacks, which may have as
	// many others in their place.
	size, leftOut int
	// byEdit means that the service was last seen under another selection.
	byEdit bool
}

// noteSize takes a number of services that the source surely has.
func (g *guard) noteSize(now time.Time, size int) {
	if now.Sub(g.windowBegan) >= peakWindow {
		g.earlierPeak = g.peak
		g.peak = 0
		g.windowBegan = now
	}
	g.peak = max(g.peak, size)
}

func (g *guard) recentPeak() int { return max(g.peak, g.earlierPeak) }

// holdFor gives the hold that keeps a service, or nil for an ordinary removal.
func (g *guard) holdFor(now time.Time, d departure) *hold {
	h := g.newestHold()
	if h == nil || h.closed || d.arrived > h.began {
		if !g.isMassive(d) {
			return nil
		}
		h = &hold{since: now, began: d.newest}
		g.holds = append(g.holds, h)
	}
	// The hold accounts for the fall so far, so other removals are judged by what is left.
	g.peak = d.size
	g.earlierPeak = 0
	return h
}

func (g *guard) isMassive(d departure) bool {
	before := max(g.recentPeak(), d.leftOut)
	lost := max(before-d.size, d.leftOut)
	selectsNothing := d.byEdit && d.size == 0 // No catalog is too small for a typo.
	return (lost >= int(g.policy.HoldMinServices) || selectsNothing) && lost*100 > before*int(g.policy.HoldPercent)
}

func (g *guard) newestHold() *hold {
	if len(g.holds) == 0 {
		return nil
	}
	return g.holds[len(g.holds)-1]
}

// noteListing follows each listing that is applied, and gives the holds that have ended. It waits for a hold to be
// unchanged, since services leave and return over many seconds.
func (g *guard) noteListing(hasUnread bool) (ended []*hold) {
	for _, h := range g.holds {
		h.resumed = false
		if h.most == 0 && hasUnread { // It is from the checkpoint, and the listing may name its services only for that.
			continue
		}
		isUnchanged := h.kept == h.listed
		h.listed = h.kept
		h.closed = h.closed || isUnchanged
		if h.kept == 0 || isUnchanged && 2*h.kept < h.most {
			ended = append(ended, h)
		}
	}
	return ended
}

// due gives the holds whose time is up.
func (g *guard) due(now time.Time) (ended []*hold) {
	for _, h := range g.holds {
		if !now.Before(g.deadline(h)) && !h.resumed {
			ended = append(ended, h)
		}
	}
	return ended
}

func (g *guard) deadline(h *hold) time.Time { return h.since.Add(g.policy.HoldTimeout.Duration) }

func (g *guard) forget(ended []*hold) {
	g.holds = slices.DeleteFunc(g.holds, func(h *hold) bool { return slices.Contains(ended, h) })
}

func (g *guard) release() {
	for _, h := range g.holds {
		h.since = longAgo
	}
}

func (g *guard) postpone(delay time.Duration) {
	for _, h := range g.holds {
		h.since = h.since.Add(delay)
	}
}

// save has no names, since it is written with each renewal of the Lease. So several holds become one, which
// lasts as long as the newest.
func (g *guard) save(to *SourceCheckpoint) {
	to.Peak = g.recentPeak()
	for _, h := range g.holds {
		to.HeldSince = h.since
	}
}

// resume takes up a checkpoint's hold. Whatever left Consul while the sink was down joins it.
func (g *guard) resume(from SourceCheckpoint) {
	if !from.HeldSince.IsZero() {
		g.holds = []*hold{{since: from.HeldSince, began: from.Sequence, resumed: true}}
	}
}
