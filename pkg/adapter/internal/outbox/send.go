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

var maxInFlight = [queueCount]int{changeQueue: 128, listingQueue: 1, notificationQueue: 16, retryQueue: 16, resyncQueue: 48}

// The longest wait is short, so that a change made while a standby sink takes over lands soon after.
var retryBackoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 4 * time.Second}

// retryFor is how long a change is retried. It is well within the age at which a sink refuses it.
const retryFor = 5 * time.Minute

type queue struct {
	waiting  []*Message
	inFlight int
}

func (q *queue) push(message *Message) { q.waiting = append(q.waiting, message) }

// Next gives a message to send now, if there is one. Its result must go to Done.
func (o *Outbox) Next(now time.Time) (*Message, bool) {
	o.fireTimers(now)
	o.advanceRounds(now)
	for id := range queueCount {
		for q := &o.queues[id]; len(q.waiting) > 0 && q.inFlight < maxInFlight[id]; {
			queued := q.waiting[0]
			q.waiting[0], q.waiting = nil, q.waiting[1:]
			if message := o.prepare(now, id, queued); message != nil {
				message.queue, message.inFlight = id, true
				q.inFlight++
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
		if o.listed {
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

// NextAt tells when Next will have something, unless that waits on something other than time.
func (o *Outbox) NextAt() (time.Time, bool) {
	var due []time.Time
	if len(o.timeline) > 0 {
		due = append(due, o.timeline[0].at)
	}
	if o.listed {
		due = append(due, o.rounds.nextListing, o.rounds.nextResync)
	}
	if len(due) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(due, time.Time.Compare), true
}

// Done takes the result of sending a message. A change that failed is retried, and a resync is not.
func (o *Outbox) Done(now time.Time, message *Message, delivered bool) {
	o.queues[message.queue].inFlight--
	message.inFlight = false
	switch replaced := message.of != nil && message.of.change != message; {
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
	o.notifications = notificationLoad{count: o.notifications.count - 1, bytes: o.notifications.bytes - len(message.data)}
}
