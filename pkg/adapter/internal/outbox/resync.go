package outbox

import (
	"slices"
	"time"
)

// A Broker may lose an event and still say 202, so everything is said again without being asked for.
var (
	// resendDelays are when a change is sent again, unless there are too many.
	resendDelays = []time.Duration{time.Second, 5 * time.Second}
	// earlyPeriods are those of the first rounds, when the Trigger may not be ready yet.
	earlyPeriods = []time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second}
)

// minResyncGap stretches a round of many services, to stay under 100 resyncs a second.
const minResyncGap = 10*time.Millisecond + 100*time.Microsecond

// rounds resends each service once a period, spread evenly over it, and sends a listing each period.
type rounds struct {
	resync                  time.Duration
	listings, begun         int
	nextListing, nextResync time.Time
	remaining               []string
	gap                     time.Duration
}

func newRounds(now time.Time, resync time.Duration) rounds {
	// The first round is the one that reading each service brings about.
	r := rounds{resync: resync, nextListing: now, begun: 1}
	r.nextResync = now.Add(r.period(0))
	return r
}

func (r *rounds) period(round int) time.Duration {
	if round < len(earlyPeriods) {
		return min(earlyPeriods[round], r.resync)
	}
	return r.resync
}

func (o *Outbox) advanceRounds(now time.Time) {
	r := &o.rounds
	if !o.listed {
		return
	}
	if !now.Before(r.nextListing) && o.untried == 0 {
		o.queueListing(now)
		o.pruneResends()
		r.nextListing = now.Add(r.period(r.listings))
		r.listings++
	}
	// A small delay is made up for, so that a round keeps its length. A long one is not, or a burst would follow.
	if now.Sub(r.nextResync) > time.Second {
		r.nextResync = now
	}
	for !now.Before(r.nextResync) {
		if len(r.remaining) == 0 {
			r.remaining = o.existing()
			r.gap = max(r.period(r.begun)/time.Duration(max(len(r.remaining), 1)), minResyncGap)
			r.begun++
		}
		if len(r.remaining) > 0 {
			if s := o.services[r.remaining[0]]; s != nil {
				o.queueResync(now, s)
			}
			r.remaining = r.remaining[1:]
		}
		r.nextResync = r.nextResync.Add(r.gap)
	}
}

func (o *Outbox) queueListing(now time.Time) {
	if listings := &o.queues[listingQueue]; len(listings.waiting) == 0 {
		listings.push(now, &Message{})
	}
}

func (o *Outbox) queueResync(now time.Time, s *service) {
	s.resendWaits = false
	if !s.resyncQueued {
		s.resyncQueued = true
		o.queues[resyncQueue].push(now, &Message{of: s})
	}
}

func (o *Outbox) fireTimers(now time.Time) {
	for len(o.timeline) > 0 && !now.Before(o.timeline[0].at) {
		due := o.timeline[0]
		o.timeline[0], o.timeline = timer{}, o.timeline[1:]
		switch {
		case due.retry != nil:
			o.queues[retryQueue].push(now, due.retry)
		case due.failed == nil:
			due.service.resends--
			o.queueResend(due.service)
		case o.failures.streaks[due.failed.subject] != due.failed: // It has been delivered since.
		case due.failed.service != nil:
			o.queueResync(now, due.failed.service)
		default:
			o.queueListing(now)
		}
	}
}

// timer is the retry of a change or of a failed resync, or else a resend of the service's last change.
type timer struct {
	at      time.Time
	service *service
	retry   *Message
	failed  *streak
}

// timeline is sorted by time.
type timeline []timer

func (t *timeline) add(next timer) {
	at, _ := slices.BinarySearchFunc(*t, next.at.Add(1), func(other timer, at time.Time) int { return other.at.Compare(at) })
	*t = slices.Insert(*t, at, next)
}

func (t *timeline) cancel(s *service) {
	if s.resends > 0 || s.change != nil && s.change.failures > 0 {
		*t = slices.DeleteFunc(*t, func(other timer) bool { return other.service == s })
	}
}
