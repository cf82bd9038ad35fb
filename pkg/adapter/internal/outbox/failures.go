package outbox

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// failureShownAfter keeps a single failed send out of the status.
	failureShownAfter = 3 * time.Second
	// stuckAfter is how long one subject's events must fail while others pass.
	stuckAfter = 10 * time.Second
	// slowAfter is how long an event may wait for its turn, or for its answer.
	slowAfter = maxTimeout + time.Second
)

// resyncRetryDelays are the waits before a resync or a listing is tried again, where the sink takes other events.
// After them it is left to the rounds.
var resyncRetryDelays = []time.Duration{0, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second, 32 * time.Second}

// subject is what can fail by itself: a service, a notification, or with neither the listings.
type subject struct {
	service      *service
	notification *Message
}

// streak is one subject's failures since it was last delivered.
type streak struct {
	subject
	cause error
	// number and sentAt are those of the first send that failed.
	number int
	sentAt time.Time
	// refused means that the sink has objected to the event itself.
	refused bool
	// retriedAt is its first send after others had passed. Until then, the sink as a whole may be at fault.
	retriedAt time.Time
	retries   int
}

func (s *streak) isStuck(now time.Time) bool {
	return s.refused || !s.retriedAt.IsZero() && now.Sub(s.retriedAt) > failureShownAfter && now.Sub(s.sentAt) > stuckAfter
}

// failures tells a sink that takes nothing from one that takes all but some subjects.
type failures struct {
	streaks map[subject]*streak
	// unproven holds the streaks since whose start nothing else has been delivered.
	unproven sets.Set[*streak]
	// sends numbers the sends, and lastDelivered is the highest number that got through.
	sends, lastDelivered int

	// cause is why sends have failed from a time on, with none that went through.
	cause error
	since time.Time
	// pausedUntil is the end of a Retry-After. What was already under way then proves no recovery.
	pausedUntil time.Time
	slow        bool
}

func (f *failures) noteSent(now time.Time, m *Message) {
	f.sends++
	m.number = f.sends
	if s := f.streaks[m.subject()]; s != nil && s.retriedAt.IsZero() && !f.unproven.Has(s) {
		s.retriedAt = now
	}
}

func (f *failures) forget(of subject) {
	f.unproven.Delete(f.streaks[of])
	delete(f.streaks, of)
}

// newestDelivered points to the sequence that the sink has of a message's subject. A notification has none.
func (o *Outbox) newestDelivered(m *Message) *events.Sequence {
	switch {
	case m.of != nil:
		return &m.of.delivered
	case m.listing != nil:
		return &o.deliveredListing
	}
	return nil
}

func (o *Outbox) noteDelivered(now time.Time, m *Message) {
	f := &o.failures
	f.lastDelivered = max(f.lastDelivered, m.number)
	if !now.Before(f.pausedUntil) {
		f.cause = nil
	}
	if newest := o.newestDelivered(m); newest != nil {
		*newest = max(*newest, m.Envelope.Sequence)
	}
	f.forget(m.subject())
	for _, s := range slices.SortedFunc(maps.Keys(f.unproven), func(a, b *streak) int { return cmp.Compare(a.number, b.number) }) {
		f.unproven.Delete(s)
		o.retryResync(now, s)
	}
}

func (o *Outbox) noteFailed(now time.Time, m *Message, result Result) {
	f := &o.failures
	if result.RetryAfter > 0 {
		f.pausedUntil = o.window.pausedUntil[m.queue]
		f.failAll(now, result.Err)
	}
	newest := o.newestDelivered(m)
	if newest != nil && *newest > m.Envelope.Sequence || m.of != nil && o.services[m.of.name] != m.of {
		return // A newer state has got through, or the service is gone and done with.
	}
	s := f.streaks[m.subject()]
	if s == nil {
		s = &streak{subject: m.subject(), number: m.number, sentAt: m.sentAt}
		if f.streaks[s.subject] = s; f.lastDelivered < m.number {
			f.unproven.Insert(s)
		}
	}
	s.cause, s.refused = result.Err, s.refused || result.Outcome == Refused
	if f.unproven.Has(s) && !s.refused {
		f.failAll(now, result.Err)
	}
	if !f.unproven.Has(s) || result.RetryAfter > 0 {
		o.retryResync(now, s)
	}
}

func (f *failures) failAll(now time.Time, cause error) {
	if f.cause == nil {
		f.since = now
	}
	f.cause = cause
}

// retryResync keeps the state of a service, or the listing, from waiting a whole period. Changes have their own retries.
func (o *Outbox) retryResync(now time.Time, s *streak) {
	if s.notification == nil && (s.service == nil || s.service.change == nil) && s.retries < len(resyncRetryDelays) {
		o.timeline.add(timer{at: now.Add(resyncRetryDelays[s.retries]), failed: s})
		s.retries++
	}
}

// Failures is what keeps events from the sink. Each error is a cause, and nil where there is none.
type Failures struct {
	// All is set while the sink takes nothing.
	All error
	// Services, Listings and Notifications keep failing while other events pass, or are refused for what they are.
	Services                map[string]error
	Listings, Notifications error
	// Slow means that events wait long for their turn or their answer.
	Slow bool
	// Waiting names the services whose events have failed or are late, in order.
	Waiting []string
}

// Failures tells what is wrong with sending.
func (o *Outbox) Failures(now time.Time) Failures {
	f, waiting := &o.failures, sets.New[string]()
	found := Failures{Services: map[string]error{}}
	if now.Sub(f.since) > failureShownAfter {
		found.All = f.cause
	}
	oldest := f.sends + 1
	for _, s := range f.streaks {
		if s.service != nil {
			waiting.Insert(s.service.name)
		}
		switch {
		case !s.isStuck(now):
		case s.service != nil:
			found.Services[s.service.name] = s.cause
		case s.notification == nil:
			found.Listings = s.cause
		case s.number < oldest:
			found.Notifications, oldest = s.cause, s.number
		}
	}
	// Once slow, the sink stays so until it has nearly caught up, so that the status doesn't flap.
	limit := slowAfter
	if f.slow {
		limit /= 2
	}
	for _, m := range o.lateMessages(now.Add(-limit)) {
		if found.Slow = true; m.of != nil {
			waiting.Insert(m.of.name)
		}
	}
	f.slow, found.Waiting = found.Slow, sets.List(waiting)
	return found
}

// lateMessages gives those that were queued or sent before a time, and are still waiting.
func (o *Outbox) lateMessages(before time.Time) (late []*Message) {
	for _, m := range o.window.inFlight {
		if m.sentAt.Before(before) {
			late = append(late, m)
		}
	}
	for _, q := range o.queues {
		for _, m := range q.waiting {
			if !m.queuedAt.Before(before) {
				break
			}
			late = append(late, m)
		}
	}
	return late
}
