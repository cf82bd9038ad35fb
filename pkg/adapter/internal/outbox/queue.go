package outbox

import (
	"slices"
	"time"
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

// queue holds messages in the order of their coming.
type queue struct{ waiting []*Message }

func (q *queue) push(now time.Time, message *Message) {
	message.queuedAt = now
	q.waiting = append(q.waiting, message)
}

func (q *queue) pop() *Message {
	first := q.waiting[0]
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	return first
}

func (q *queue) remove(message *Message) {
	q.waiting = slices.DeleteFunc(q.waiting, func(queued *Message) bool { return queued == message })
}
