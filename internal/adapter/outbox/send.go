package outbox

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Each kind of message has its own room. Someone else's broken Trigger can hold every request
// until it times out, and the retries that follow must not keep a new change waiting.
type laneID int

const (
	laneChanges laneID = iota
	laneListings
	laneNotices
	laneRetries
	laneRepeats
	lanes
)

var laneRoom = [lanes]int{laneChanges: 128, laneListings: 1, laneNotices: 16, laneRetries: 16, laneRepeats: 48}

// The longest wait is short, so that a change made while a standby sink takes over lands soon after.
var retryBackoff = backoff.Policy{First: 250 * time.Millisecond, Longest: 4 * time.Second}

// retryFor is how long a change is retried. It is well within the age at which a sink refuses it.
const retryFor = 5 * time.Minute

type lane struct {
	queue  []*Message
	flying int
}

func (l *lane) push(message *Message) { l.queue = append(l.queue, message) }

// Next gives a message to send now, if there is one. Its result must go to Done.
func (o *Outbox) Next(now time.Time) (*Message, bool) {
	o.fireTimers(now)
	o.advanceRounds(now)
	for id := range lanes {
		for l := &o.lanes[id]; len(l.queue) > 0 && l.flying < laneRoom[id]; {
			queued := l.queue[0]
			l.queue[0], l.queue = nil, l.queue[1:]
			if message := o.prepare(now, id, queued); message != nil {
				message.lane, message.flying = id, true
				l.flying++
				return message, true
			}
		}
	}
	return nil, false
}

// prepare gives what to send for a queued message, or nil where it has lapsed.
// A repeat or a listing gets its state and sequence only now.
func (o *Outbox) prepare(now time.Time, id laneID, queued *Message) *Message {
	switch s := queued.of; id {
	case laneListings:
		if o.listed {
			return o.listingMessage(now)
		}
	case laneRepeats:
		s.repeatWaits = false
		defer o.forgetIfDone(s)
		if o.listed && s.read && !s.doubted {
			return o.serviceMessage(now, events.TypeServiceSynced, s, nil)
		}
	default:
		if now.Sub(queued.Envelope.Time) <= retryFor {
			return queued
		}
		o.dropped++
		o.settle(queued)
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
		due = append(due, o.rounds.nextListing, o.rounds.nextRepeat)
	}
	if len(due) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(due, time.Time.Compare), true
}

// Done takes the result of sending a message. A change that failed is retried, and a repeat is not.
func (o *Outbox) Done(now time.Time, message *Message, delivered bool) {
	o.lanes[message.lane].flying--
	message.flying = false
	switch replaced := message.of != nil && message.of.change != message; {
	case message.lane == laneListings || replaced:
	case delivered:
		o.settle(message)
	default:
		message.failures++
		delay := retryBackoff.Jittered(message.failures, o.config.Random())
		o.timeline.add(timer{at: now.Add(delay), service: message.of, retry: message})
	}
}

// settle lets go of a change or a notice.
func (o *Outbox) settle(message *Message) {
	if s := message.of; s != nil {
		s.change, s.before = nil, nil
		o.forgetIfDone(s)
		return
	}
	o.notices = noticeLoad{count: o.notices.count - 1, bytes: o.notices.bytes - len(message.data)}
}
