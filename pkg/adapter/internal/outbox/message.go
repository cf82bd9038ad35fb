package outbox

import (
	"slices"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Message is one thing to say, as one event or in parts. Its payload never changes.
type Message struct {
	Envelope events.Envelope
	service  *events.Service
	listing  *events.Listing
	data     []byte

	// of is the service that this is the change or the resync of.
	of       *service
	queue    queueID
	inFlight bool
	failures int
	backoff  wait.Backoff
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
		parts, err = service.Split()
	case m.listing != nil:
		parts, err = m.listing.Split()
	}
	if err != nil {
		return nil, err
	}
	return envelope.Wrap(keys, parts...), nil
}

// newEnvelope takes a sequence. The state that goes with it must be taken at the same moment.
func (o *Outbox) newEnvelope(now time.Time, eventType, subject string) events.Envelope {
	o.sequence = o.sequence.Next(now)
	return events.Envelope{Type: eventType, Subject: subject, Sequence: o.sequence, Time: now, Datacenter: o.origin.Datacenter}
}

func (o *Outbox) catalog() events.Catalog {
	return events.Catalog{Size: o.size, Unread: o.unread, Filter: o.config.Filter}
}

func (o *Outbox) serviceMessage(now time.Time, eventType string, s *service, changes []events.Change) *Message {
	return &Message{Envelope: o.newEnvelope(now, eventType, s.name), of: s, service: &events.Service{
		Name: s.name, Query: s.query, Origin: o.origin, Instances: s.instances, Changes: changes, Oversized: s.oversized, Catalog: o.catalog(),
	}}
}

func (o *Outbox) listingMessage(now time.Time) *Message {
	return &Message{Envelope: o.newEnvelope(now, events.TypeCatalogListed, ""), listing: &events.Listing{
		Origin:        o.origin,
		Services:      o.names(func(s *service) bool { return s.exists() || s.inherited || s.listed && !s.read }),
		ResyncSeconds: int(o.config.Resync.Round(time.Second) / time.Second),
		Catalog:       o.catalog(),
	}}
}

// queueChange replaces whatever change of the service is still undelivered.
func (o *Outbox) queueChange(now time.Time, s *service, previous []events.Instance) {
	previousHealth := s.healthToTell(previous)
	// A change that subscribers haven't had is told as part of this one, unless the two cancel out.
	if s.change == nil || s.change.inFlight || len(events.Diff(s.before, s.instances)) == 0 {
		s.before = previous
	}
	eventType := events.TypeServiceUpdated
	if !s.exists() {
		eventType = events.TypeServiceDeregistered
	} else if len(s.before) == 0 {
		eventType = events.TypeServiceRegistered
	}
	message := o.serviceMessage(now, eventType, s, events.Diff(s.before, s.instances))
	message.Envelope.PreviousHealth = previousHealth
	o.timeline.cancel(s)
	if s.change != nil && !s.change.inFlight && s.change.failures == 0 {
		message.queuedAt = s.change.queuedAt
		*s.change = *message // It keeps its place in the queue.
	} else {
		retries := &o.queues[retryQueue]
		retries.waiting = slices.DeleteFunc(retries.waiting, func(queued *Message) bool { return queued == s.change })
		s.change = message
		o.queues[changeQueue].push(now, message)
	}
	o.resends.noteChange(now)
	s.resends, s.resendWaits = len(resendDelays), false
	for _, delay := range resendDelays {
		o.timeline.add(timer{at: now.Add(delay), service: s})
	}
}

// The bounds on undelivered events of keys, nodes, checks and users. Nothing resyncs those.
const (
	maxNotifications     = 10_000
	maxNotificationBytes = 32 << 20
)

type notificationLoad struct{ count, bytes int }

// Notification is a change of a key, a node or a check, or a user's event.
type Notification struct {
	Type, Subject string
	Health        events.Health
	// Data is JSON.
	Data []byte
}

// Notify queues a notification, or drops and counts it where there is no room.
func (o *Outbox) Notify(now time.Time, notification Notification) {
	size := len(notification.Data)
	if o.notifications.count >= maxNotifications || o.notifications.bytes+size > maxNotificationBytes || size > events.MaxDataBytes {
		o.dropped++
		return
	}
	o.notifications = notificationLoad{count: o.notifications.count + 1, bytes: o.notifications.bytes + size}
	message := &Message{Envelope: o.newEnvelope(now, notification.Type, notification.Subject), data: notification.Data}
	message.Envelope.Health = notification.Health
	o.queues[notificationQueue].push(now, message)
}
