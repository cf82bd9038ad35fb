package outbox

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Each kind of message has its own queue and its own limit. Someone else's broken Trigger can hold every request
// until it times out, and the retries that follow must not keep a new change waiting.
type queueID int

const (
	changeQueue queueID = iota
	listingQueue
	notificationQueue
	retryQueue
	resyncQueue
	queueCount
)

// The longest wait is short, so that a change made while a standby sink takes over lands soon after.
var retryBackoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 4 * time.Second}

// retryFor is how long a change is retried. It is well within the age at which a sink refuses it.
const retryFor = 5 * time.Minute

// Outcome is how a send has ended.
type Outcome int

// The outcomes.
const (
	Delivered Outcome = iota
	// Refused means that the event itself is at fault, as when it is too big.
	Refused
	TimedOut
	// Overloaded means that the sink asks for less.
	Overloaded
	// Failed is any other failure.
	Failed
)

// Result is what became of a message. Its zero value is a delivery.
type Result struct {
	Outcome Outcome
	// Err is the cause of a failure.
	Err error
	// RetryAfter is how long an overloaded sink wants nothing sent.
	RetryAfter time.Duration
}

type queue struct{ waiting []*Message }

func (q *queue) push(now time.Time, message *Message) {
	message.queuedAt = now
	q.waiting = append(q.waiting, message)
}

// Next gives a message to send now, if there is one. Its result must go to Done.
func (o *Outbox) Next(now time.Time) (*Message, bool) {
	o.fireTimers(now)
	o.releaseResends(now)
	o.advanceRounds(now)
	for id := range queueCount {
		for q := &o.queues[id]; len(q.waiting) > 0 && o.window.admit(now, id); {
			queued := q.waiting[0]
			q.waiting[0], q.waiting = nil, q.waiting[1:]
			if message := o.prepare(now, id, queued); message != nil {
				message.queue, message.inFlight = id, true
				message.noteHealthSent()
				o.window.start(now, message)
				o.failures.noteSent(now, message)
				return message, true
			}
		}
	}
	return nil, false
}

// prepare gives what to send for a queued message, or nil where it has lapsed.
// A resync or a listing gets its state and sequence only now.
func (o *Outbox) prepare(now time.Time, id queueID, queued *Message) *Message {
	switch s := queued.of; id {
	case listingQueue:
		if o.listed && !o.listingsHeld && !o.behind {
			return o.listingMessage(now)
		}
	case resyncQueue:
		s.resyncQueued = false
		defer o.forgetIfDone(s)
		if o.listed && s.read && !s.unreadable {
			return o.serviceMessage(now, events.TypeServiceSynced, s, nil)
		}
	default:
		if now.Sub(queued.Envelope.Time) <= retryFor {
			return queued
		}
		o.dropped++
		o.finish(queued)
	}
	return nil
}

// NextAt tells when Next, which has nothing now, may have something, unless that waits on something other than time.
func (o *Outbox) NextAt(now time.Time) (time.Time, bool) {
	var due []time.Time
	for id := range queueCount {
		if len(o.queues[id].waiting) == 0 {
			continue
		}
		if at, ok := o.window.opensAt(now, id); ok {
			due = append(due, at)
		}
	}
	if len(o.timeline) > 0 {
		due = append(due, o.timeline[0].at)
	}
	if at, ok := o.resends.nextAt(now); ok {
		due = append(due, at)
	}
	if o.listed {
		due = append(due, o.rounds.nextResync)
	}
	if o.listed && o.untried == 0 {
		due = append(due, o.rounds.nextListing)
	}
	if len(due) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(due, time.Time.Compare), true
}

// Done takes the result of sending a message. A change that failed is retried, and a resync only if others pass.
func (o *Outbox) Done(now time.Time, message *Message, result Result) {
	message.inFlight = false
	o.window.finish(now, message, result, len(o.queues[message.queue].waiting) > 0)
	delivered := result.Outcome == Delivered
	if delivered {
		o.noteDelivered(now, message)
	} else {
		o.noteFailed(now, message, result)
	}
	switch replaced := message.of != nil && message.of.change != message; {
	case replaced && !delivered:
		o.retellHealth(now, message)
	case message.queue == listingQueue || replaced:
	case delivered:
		o.finish(message)
	default:
		if message.failures++; message.failures == 1 {
			message.backoff = retryBackoff
		}
		delay := time.Duration(float64(message.backoff.Step()) * (1 - o.config.Random()/2))
		o.timeline.add(timer{at: now.Add(delay), service: message.of, retry: message})
	}
}

// finish lets go of a change or a notification.
func (o *Outbox) finish(message *Message) {
	if s := message.of; s != nil {
		s.change, s.before = nil, nil
		o.forgetIfDone(s)
		return
	}
	o.failures.forget(message.subject())
	o.notifications = notificationLoad{count: o.notifications.count - 1, bytes: o.notifications.bytes - len(message.data)}
}
