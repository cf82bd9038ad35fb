package outbox

import (
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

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

// Message is one thing to say, as one event or in parts. Its payload never changes.
type Message struct {
	Envelope wire.Envelope
	// One of these is the payload.
	service *events.Service
	listing *events.Listing
	data    []byte

	// of is the service that this is the change or the resync of.
	of       *service
	queue    queueID
	inFlight bool
	failures int
	queuedAt time.Time

	// These are of its last send.
	number  int
	sentAt  time.Time
	timeout time.Duration
	patient bool
}

// Timeout is how long to wait for the sink's answer to each of the message's events, where they go in so many batches.
func (m *Message) Timeout(batches int) time.Duration {
	return min(m.timeout, max(partsWithin/time.Duration(batches), minTimeout))
}

// IsRetry reports whether the message was sent before.
func (m *Message) IsRetry() bool { return m.queue == retryQueue }

// Events encodes and signs the message. It is safe to call while the outbox is in use.
func (m *Message) Events(source string, keys events.Keys) ([]event.Event, error) {
	parts := [][]byte{m.data}
	var err error
	envelope := m.Envelope
	envelope.Source = source
	switch {
	case m.service != nil:
		service := *m.service
		service.OverallHealth = service.Health()
		service.PreviousHealth = envelope.PreviousHealth
		envelope.Health = service.OverallHealth
		parts, err = wire.SplitService(service)
	case m.listing != nil:
		parts, err = wire.SplitListing(*m.listing)
	}
	if err != nil {
		return nil, err
	}
	return envelope.Wrap(keys, parts...), nil
}

// isNews is true of a notification, and of a change that no newer one has replaced. Those are retried as they are.
func (m *Message) isNews() bool {
	if m.of != nil {
		return m.of.change == m
	}
	return m.listing == nil
}

func (m *Message) isDownOrUp() bool {
	previous := m.Envelope.PreviousHealth
	return previous == events.Critical || previous != "" && m.service.Health() == events.Critical
}

// canWait is false where a long timeout would put off the retry of a change, or a notification's first.
func (m *Message) canWait() bool {
	return m.queue == resyncQueue || m.queue == listingQueue || m.queue == retryQueue && m.of == nil
}

func (m *Message) subject() subject {
	if m.of == nil && m.listing == nil {
		return subject{notification: m}
	}
	return subject{service: m.of}
}
