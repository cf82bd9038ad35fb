package outbox

import (
	"slices"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Message is one thing to say, as one event or in parts. Its payload never changes.
type Message struct {
	Envelope events.Envelope
	service  *events.Service
	listing  *events.Listing
	data     []byte

	// of is the service that this is the change or the repeat of.
	of       *service
	lane     laneID
	flying   bool
	failures int
}

// IsRetry reports whether the message was sent before.
func (m *Message) IsRetry() bool { return m.lane == laneRetries }

// Events encodes and signs the message. It is safe to call while the outbox is in use.
func (m *Message) Events(source string, keys events.Keys) ([]event.Event, error) {
	parts := [][]byte{m.data}
	var err error
	envelope := m.Envelope
	envelope.Source = source
	switch {
	case m.service != nil:
		envelope.Health = m.service.Health()
		parts, err = m.service.Split()
	case m.listing != nil:
		parts, err = m.listing.Split()
	}
	if err != nil {
		return nil, err
	}
	return envelope.Wrap(keys, parts...), nil
}

// stamp takes a sequence. The state that goes with it must be taken in the same breath.
func (o *Outbox) stamp(now time.Time, eventType, subject string) events.Envelope {
	o.sequence = o.sequence.Next(now)
	return events.Envelope{Type: eventType, Subject: subject, Sequence: o.sequence, Time: now, Datacenter: o.origin.Datacenter}
}

func (o *Outbox) catalog() events.Catalog {
	return events.Catalog{Size: o.size, Filter: o.config.Filter}
}

func (o *Outbox) serviceMessage(now time.Time, eventType string, s *service, changes []events.Change) *Message {
	return &Message{Envelope: o.stamp(now, eventType, s.name), of: s, service: &events.Service{
		Name: s.name, Origin: o.origin, Instances: s.instances, Changes: changes, Oversized: s.oversized, Catalog: o.catalog(),
	}}
}

func (o *Outbox) listingMessage(now time.Time) *Message {
	return &Message{Envelope: o.stamp(now, events.TypeCatalogListed, ""), listing: &events.Listing{
		Origin:        o.origin,
		Services:      o.names(func(s *service) bool { return s.exists() || s.listed && (!s.read || s.doubted) }),
		ResyncSeconds: int(o.config.Resync.Round(time.Second) / time.Second),
		Catalog:       o.catalog(),
	}}
}

// queueChange replaces whatever change of the service is still undelivered.
func (o *Outbox) queueChange(now time.Time, s *service, previous []events.Instance) {
	// A change that subscribers haven't had is told as part of this one, unless the two cancel out.
	if s.change == nil || s.change.flying || len(events.Diff(s.before, s.instances)) == 0 {
		s.before = previous
	}
	eventType := events.TypeServiceUpdated
	if !s.exists() {
		eventType = events.TypeServiceDeregistered
	} else if len(s.before) == 0 {
		eventType = events.TypeServiceRegistered
	}
	message := o.serviceMessage(now, eventType, s, events.Diff(s.before, s.instances))
	o.timeline.cancel(s)
	if s.change != nil && !s.change.flying && s.change.failures == 0 {
		*s.change = *message // It keeps its place in the queue.
	} else {
		retries := &o.lanes[laneRetries]
		retries.queue = slices.DeleteFunc(retries.queue, func(queued *Message) bool { return queued == s.change })
		s.change = message
		o.lanes[laneChanges].push(message)
	}
	s.echoes = len(echoDelays)
	for _, delay := range echoDelays {
		o.timeline.add(timer{at: now.Add(delay), service: s})
	}
}

// The bounds on undelivered events of keys, nodes, checks and users. Nothing repeats those.
const (
	maxNotices     = 10_000
	maxNoticeBytes = 32 << 20
)

type noticeLoad struct{ count, bytes int }

// Notice is a change of a key, a node or a check, or a user's event.
type Notice struct {
	Type, Subject string
	Health        events.Health
	// Data is JSON.
	Data []byte
}

// Notify queues a notice, or drops and counts it where there is no room.
func (o *Outbox) Notify(now time.Time, notice Notice) {
	size := len(notice.Data)
	if o.notices.count >= maxNotices || o.notices.bytes+size > maxNoticeBytes || size > events.MaxDataBytes {
		o.dropped++
		return
	}
	o.notices = noticeLoad{count: o.notices.count + 1, bytes: o.notices.bytes + size}
	message := &Message{Envelope: o.stamp(now, notice.Type, notice.Subject), data: notice.Data}
	message.Envelope.Health = notice.Health
	o.lanes[laneNotices].push(message)
}
