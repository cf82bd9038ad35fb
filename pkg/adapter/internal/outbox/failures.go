package outbox

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// failureShownAfter keeps a single failed send out of the status.
	failureShownAfter = 3 * time.Second
	// stuckAfter is how long one subject's events must fail while others pass.
	stuckAfter = 10 * time.Second
	// slowAfter is how long an event may wait for its turn, or for its answer.
	slowAfter = maxTimeout + time.Second
)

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
	// Until is when time alone may add to these. It is zero for never.
	Until time.Time
}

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
	// retriedAt is its first send since it was proven.
	retriedAt time.Time
	retries   int
}

// failures tells a sink that takes nothing from one that takes all but some subjects.
//
// A subject's streak begins unproven, since the sink as a whole may be at fault. It is proven once something else gets
// through, and stuck once it has been tried again and has lasted for a while. One that is refused is stuck at once.
// Only a stuck streak is blamed on its subject, and a delivery of the subject ends it.
type failures struct {
	streaks  map[subject]*streak
	unproven sets.Set[*streak]
	// sends numbers the sends, and lastDelivered is the highest number that got through.
	sends, lastDelivered int

	// cause is why sends have failed from a time on, with none that went through.
	cause error
	since time.Time
	// pausedUntil is the end of a Retry-After. What was already in flight then proves no recovery.
	pausedUntil time.Time
	slow        bool
}

func newFailures() failures {
	return failures{streaks: map[subject]*streak{}, unproven: sets.New[*streak]()}
}

func (f *failures) noteSent(now time.Time, m *Message) {
	f.sends++
	m.number = f.sends
	if s := f.streaks[m.subject()]; s != nil && s.retriedAt.IsZero() && !f.unproven.Has(s) {
		s.retriedAt = now
	}
}

// noteDelivered gives the streaks that the delivery has proven, the oldest first.
func (f *failures) noteDelivered(now time.Time, m *Message) []*streak {
	f.lastDelivered = max(f.lastDelivered, m.number)
	if !now.Before(f.pausedUntil) {
		f.cause = nil
	}
	f.forget(m.subject())
	proven := slices.SortedFunc(maps.Keys(f.unproven), func(a, b *streak) int { return cmp.Compare(a.number, b.number) })
	clear(f.unproven)
	return proven
}

func (f *failures) noteFailed(now time.Time, m *Message, result Result) *streak {
	s := f.streaks[m.subject()]
	if s == nil {
		s = &streak{subject: m.subject(), number: m.number, sentAt: m.sentAt}
		f.streaks[s.subject] = s
		if f.lastDelivered < m.number {
			f.unproven.Insert(s)
		}
	}
	s.cause = result.Err
	s.refused = s.refused || result.Outcome == Refused
	if f.unproven.Has(s) && !s.refused {
		f.failAll(now, result.Err)
	}
	return s
}

func (f *failures) notePause(now, until time.Time, cause error) {
	f.pausedUntil = until
	f.failAll(now, cause)
}

func (f *failures) failAll(now time.Time, cause error) {
	if f.cause == nil {
		f.since = now
	}
	f.cause = cause
}

func (f *failures) forget(of subject) {
	f.unproven.Delete(f.streaks[of])
	delete(f.streaks, of)
}

func (f *failures) report(now time.Time, inFlight []*Message, queues []queue) Failures {
	found := Failures{Services: map[string]error{}}
	deadlines := clock.Deadlines{Now: now}
	waiting := sets.New[string]()
	if f.cause != nil && deadlines.Passed(f.since.Add(failureShownAfter)) {
		found.All = f.cause
	}

	oldest := f.sends + 1
	for _, s := range f.streaks {
		if s.service != nil {
			waiting.Insert(s.service.name)
		}
		stuck := s.refused ||
			!s.retriedAt.IsZero() && deadlines.Passed(s.retriedAt.Add(failureShownAfter)) && deadlines.Passed(s.sentAt.Add(stuckAfter))
		switch {
		case !stuck:
		case s.service != nil:
			found.Services[s.service.name] = s.cause
		case s.notification == nil:
			found.Listings = s.cause
		case s.number < oldest:
			found.Notifications = s.cause
			oldest = s.number
		}
	}

	// Once slow, the sink stays so until it has nearly caught up, so that the status doesn't flap.
	limit := slowAfter
	if f.slow {
		limit /= 2
	}
	var late []*Message
	for _, m := range inFlight {
		if deadlines.Passed(m.sentAt.Add(limit)) {
			late = append(late, m)
		}
	}
	for _, q := range queues {
		for _, m := range q.waiting {
			if !deadlines.Passed(m.queuedAt.Add(limit)) {
				break
			}
			late = append(late, m)
		}
	}
	for _, m := range late {
		if m.of != nil {
			waiting.Insert(m.of.name)
		}
	}
	f.slow = len(late) > 0
	found.Slow = f.slow
	found.Waiting = sets.List(waiting)
	found.Until = deadlines.Next
	return found
}
