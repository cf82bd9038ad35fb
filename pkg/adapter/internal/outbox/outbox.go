// Package outbox decides which event to send next. It takes the time as an argument and does no I/O.
//
// A change is sent at once. Two things say it again: a send that fails is retried, and the rounds send every service and
// a listing once a period, since a Broker may lose an event and still accept it.
package outbox

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// retryFor is how long a change is retried. It is well within the age at which a sink refuses it.
	retryFor = 5 * time.Minute
	// maxStateRetries is how often a resync or a listing is retried before it is left to the rounds.
	maxStateRetries = 6

	// These bound the undelivered notifications.
	maxNotifications     = 10_000
	maxNotificationBytes = 32 << 20
)

// Config is what an Outbox needs to know.
type Config struct {
	// Filter is the hash of the source's selection.
	Filter string
	Resync time.Duration
	// Floor is above every sequence that an earlier adapter used.
	Floor events.Sequence
	// Inherited are the services that an earlier adapter has told of. Listings name each until it is observed.
	Inherited []string
	// Random gives fractions from 0 to 1, for jitter.
	Random func() float64
}

// State is what Consul has of a service. With no instances, the service is gone.
type State struct {
	// Query is the name of the prepared query whose results these are, if they are.
	Query string
	// Instances are sorted.
	Instances []events.Instance
	// Oversized counts the instances that are too big for an event.
	Oversized int
}

// Exists is false for the state of a service that is gone.
func (s State) Exists() bool { return len(s.Instances) > 0 || s.Oversized > 0 }

// Notification is a change of a key, a node or a check, or a user's event.
type Notification struct {
	Type, Subject string
	Health        events.Health
	// Data is JSON.
	Data []byte
}

// Outbox is the adapter's memory of what it knows and what it has yet to say. It isn't safe for concurrent use.
//
// A message waits in a queue, is in flight from Next to Done, and after a failure waits on the timeline for its retry.
// A service has at most one undelivered change, its newest. A resync or a listing says "this is so now", so it takes
// its state only as it leaves its queue, and lapses if that state can't be vouched for then.
type Outbox struct {
	config   Config
	origin   events.Origin
	sequence events.Sequence

	services map[string]*service
	counts   counts
	// listed is false before the first List, and again while Consul is unreadable.
	listed, everListed bool
	// complete means that the last List had every name that an earlier adapter may have told of.
	complete    bool
	takenOverAt time.Time

	queues   [queueCount]queue
	window   window
	failures failures
	timeline timeline
	rounds   rounds

	notifications, notificationBytes int
	dropped                          int
	// deliveredListing is the sequence of the newest listing that the sink has taken.
	deliveredListing events.Sequence
}

// New starts an empty outbox.
func New(config Config) *Outbox {
	o := &Outbox{
		config:   config,
		sequence: config.Floor,
		services: map[string]*service{},
		window:   window{size: minWindow},
		failures: newFailures(),
	}
	for _, name := range config.Inherited {
		s := &service{name: name, preexisting: true, inherited: true}
		o.services[name] = s
		o.counts.add(s, 1)
	}
	return o
}

// SetOrigin says where the events come from. Call it before anything is observed.
func (o *Outbox) SetOrigin(origin events.Origin) { o.origin = origin }

// List takes the selected names, and lets resyncs go out. A service that it lacks stays until Observe says that it is gone.
//
// The names are all that Consul had at the time asOf, which is zero where some may be missing. A listing removes what
// it lacks, so none is sent until the names are complete, and newer than all that the last adapter has told of.
func (o *Outbox) List(now time.Time, names sets.Set[string], asOf time.Time) {
	for name := range names {
		if o.services[name] == nil {
			o.services[name] = &service{name: name, preexisting: !o.everListed}
		}
	}
	for _, s := range o.services {
		o.recount(s, func() { s.listed = names.Has(s.name) })
		o.forgetIfDone(s)
	}
	if !o.everListed {
		o.rounds = newRounds(now, o.config.Resync)
	}
	o.listed = true
	o.everListed = true
	o.complete = !asOf.IsZero() && !asOf.Before(o.takenOverAt)
}

// Suspend stops resyncs and listings until the next List, and each service's until it is observed again.
func (o *Outbox) Suspend() {
	o.listed = false
	for name := range o.services {
		o.MarkUnreadable(name)
	}
}

// MarkUnreadable stops one service's resyncs until it is observed again. Listings keep naming it.
func (o *Outbox) MarkUnreadable(name string) {
	if s := o.services[name]; s != nil {
		o.recount(s, func() { s.unreadable = true })
	}
}

// Observe takes a service's state.
func (o *Outbox) Observe(now time.Time, name string, state State) {
	s := o.services[name]
	if s == nil {
		s = &service{name: name}
		o.services[name] = s
	}
	previous := s.Instances
	isFirst := !s.read && s.preexisting
	changed := s.differsFrom(state)
	o.recount(s, func() {
		s.State = state
		s.read = true
		s.unreadable = false
		s.inherited = false
	})
	switch {
	case isFirst && (changed || state.Query != ""): // A query may have run empty since the last adapter's poll.
		o.queueResync(now, s)
	case changed:
		o.queueChange(now, s, previous)
	}
	o.forgetIfDone(s)
}

// Notify queues a notification, or drops and counts it where there is no room.
func (o *Outbox) Notify(now time.Time, notification Notification) {
	size := len(notification.Data)
	if o.notifications >= maxNotifications || o.notificationBytes+size > maxNotificationBytes || size > events.MaxDataBytes {
		o.dropped++
		return
	}
	o.notifications++
	o.notificationBytes += size
	message := &Message{Envelope: o.newEnvelope(now, notification.Type, notification.Subject), data: notification.Data}
	message.Envelope.Health = notification.Health
	o.queues[notificationQueue].push(now, message)
}

// Next gives a message to send now, if there is one. Its result must go to Done.
func (o *Outbox) Next(now time.Time) (*Message, bool) {
	o.queueRetries(now)
	o.queueRounds(now)
	for id := range queueCount {
		q := &o.queues[id]
		for len(q.waiting) > 0 && o.window.admit(now, id) {
			message := o.prepare(now, id, q.pop())
			if message == nil {
				continue
			}
			message.queue = id
			message.inFlight = true
			if message.of != nil {
				message.of.noteSent(message)
			}
			o.window.start(now, message)
			o.failures.noteSent(now, message)
			return message, true
		}
	}
	return nil, false
}

// NextAt tells when Next, which has nothing now, may have something, unless that waits on something other than time.
func (o *Outbox) NextAt(now time.Time) (time.Time, bool) {
	var next time.Time
	for id := range queueCount {
		if len(o.queues[id].waiting) > 0 {
			next = clock.Earliest(next, o.window.opensAt(now, id))
		}
	}
	if len(o.timeline) > 0 {
		next = clock.Earliest(next, o.timeline[0].at)
	}
	if o.listed {
		next = clock.Earliest(next, o.rounds.nextResync)
	}
	if o.mayList() {
		next = clock.Earliest(next, o.rounds.nextListing)
	}
	return next, !next.IsZero()
}

// Done takes the result of sending a message.
func (o *Outbox) Done(now time.Time, m *Message, result Result) {
	m.inFlight = false
	o.window.finish(now, m, result, len(o.queues[m.queue].waiting) > 0)
	if result.Outcome == Delivered {
		o.delivered(now, m)
	} else {
		o.failed(now, m, result)
	}
}

// Reserve gives a floor for the next adapter, whose clock may be behind: no sequence reaches it for that long.
func (o *Outbox) Reserve(now time.Time, period time.Duration) events.Sequence {
	const mostEvents = 1_000_000 // while the sequence is ahead of the clock, and grows by one each
	return o.sequence.Next(now.Add(period)) + mostEvents
}

// RaiseFloor is Config.Floor, for an outbox that was made while the last adapter was still at work.
func (o *Outbox) RaiseFloor(floor events.Sequence) { o.sequence = max(o.sequence, floor) }

// TakeOver readies such an outbox, which has sent nothing, for its first Next. The last adapter has told of most of
// what is queued, so none of it is told as news. But it may have missed the latest changes, whose services are resynced first.
func (o *Outbox) TakeOver(now time.Time) {
	changes := o.queues[changeQueue].waiting
	slices.SortStableFunc(changes, func(a, b *Message) int { return b.Envelope.Time.Compare(a.Envelope.Time) })
	queued := slices.Concat(changes, o.queues[resyncQueue].waiting)
	o.queues = [queueCount]queue{}
	o.notifications = 0
	o.notificationBytes = 0
	o.dropped = 0
	for _, message := range queued {
		message.of.forgetChange()
		message.of.resyncQueued = false
	}
	for _, message := range queued {
		o.queueResync(now, message.of)
	}
	// Queries are polled, so the last adapter's results may be newer by seconds. These count as unread until the next poll.
	for _, s := range o.services {
		if s.Query != "" && s.listed {
			o.recount(s, func() {
				s.State = State{Query: s.Query}
				s.read = false
				s.preexisting = true
			})
		}
	}
	o.rounds = newRounds(now, o.config.Resync)
	o.takenOverAt = now
	o.complete = false
}

// Stats is a count of what the outbox holds.
type Stats struct {
	Services, Instances int
	// Unread counts the listed services that haven't been tried yet.
	Unread int
	// Oversized counts the instances that are too big for an event, by service.
	Oversized map[string]int
	// Undelivered counts the changes that no sink has acknowledged yet.
	Undelivered int
	// Window is how many sends of one kind the sink is thought to bear at once.
	Window int
}

// Stats counts.
func (o *Outbox) Stats() Stats {
	stats := Stats{Oversized: map[string]int{}, Undelivered: o.notifications, Window: int(o.window.size)}
	for _, s := range o.services {
		if s.Exists() {
			stats.Services++
			stats.Instances += len(s.Instances)
		}
		if s.Oversized > 0 {
			stats.Oversized[s.name] = s.Oversized
		}
		if !s.read && !s.unreadable {
			stats.Unread++
		}
		if s.change != nil {
			stats.Undelivered++
		}
	}
	return stats
}

// Failures tells what is wrong with sending.
func (o *Outbox) Failures(now time.Time) Failures {
	return o.failures.report(now, o.window.inFlight, o.queues[:])
}

// TakeDropped gives the number of changes given up on since the last call.
func (o *Outbox) TakeDropped() int {
	dropped := o.dropped
	o.dropped = 0
	return dropped
}

// queueChange replaces whatever change of the service is still undelivered.
func (o *Outbox) queueChange(now time.Time, s *service, previous []events.Instance) {
	last := s.change
	previousHealth := s.healthToTell(previous)
	// A change that subscribers haven't had is told as part of this one, unless the two cancel out.
	if last == nil || last.inFlight || len(wire.Diff(s.before, s.Instances)) == 0 {
		s.before = previous
	}
	message := o.serviceMessage(now, s.changeType(), s, wire.Diff(s.before, s.Instances))
	message.Envelope.PreviousHealth = previousHealth
	if last != nil && !last.inFlight && last.failures == 0 {
		message.queuedAt = last.queuedAt
		*last = *message // It keeps its place in the queue.
		return
	}
	if last != nil && !last.inFlight {
		o.timeline.cancel(last)
		o.queues[retryQueue].remove(last)
	}
	s.change = message
	o.queues[changeQueue].push(now, message)
}

func (o *Outbox) queueResync(now time.Time, s *service) {
	if !s.resyncQueued {
		s.resyncQueued = true
		o.queues[resyncQueue].push(now, &Message{of: s})
	}
}

func (o *Outbox) queueListing(now time.Time) {
	if len(o.queues[listingQueue].waiting) == 0 {
		o.queues[listingQueue].push(now, &Message{})
	}
}

func (o *Outbox) queueRetries(now time.Time) {
	for _, due := range o.timeline.takeDue(now) {
		switch {
		case due.message != nil:
			o.queues[retryQueue].push(now, due.message)
		case o.failures.streaks[due.subject] == nil: // It has been delivered since.
		case due.subject.service != nil:
			o.queueResync(now, due.subject.service)
		default:
			o.queueListing(now)
		}
	}
}

func (o *Outbox) queueRounds(now time.Time) {
	if !o.listed {
		return
	}
	if o.mayList() && o.rounds.takeListing(now) {
		o.queueListing(now)
	}
	existing := func() []string { return o.names((*service).Exists) }
	for _, name := range o.rounds.takeResyncs(now, existing) {
		if s := o.services[name]; s != nil {
			o.queueResync(now, s)
		}
	}
}

// mayList waits for the first try of each service, or a filter that leaves them all out would seem to remove them a few at a time.
func (o *Outbox) mayList() bool { return o.listed && o.complete && o.counts.untried == 0 }

// prepare gives what to send for a queued message, or nil where it has lapsed.
func (o *Outbox) prepare(now time.Time, id queueID, queued *Message) *Message {
	switch id {
	case listingQueue:
		if o.listed && o.complete {
			return o.listingMessage(now)
		}
	case resyncQueue:
		s := queued.of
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
		o.release(queued)
	}
	return nil
}

func (o *Outbox) delivered(now time.Time, m *Message) {
	switch {
	case m.of != nil:
		m.of.delivered = max(m.of.delivered, m.Envelope.Sequence)
	case m.listing != nil:
		o.deliveredListing = max(o.deliveredListing, m.Envelope.Sequence)
	}
	for _, proven := range o.failures.noteDelivered(now, m) {
		o.retryState(now, proven)
	}
	if m.isNews() {
		o.release(m)
	}
}

func (o *Outbox) failed(now time.Time, m *Message, result Result) {
	if result.RetryAfter > 0 {
		o.failures.notePause(now, o.window.pausedUntil, result.Err)
	}
	if !o.isOvertaken(m) {
		failing := o.failures.noteFailed(now, m, result)
		// While the sink takes nothing, the rounds are tries enough. After a pause, it has asked for another.
		if !o.failures.unproven.Has(failing) || result.RetryAfter > 0 {
			o.retryState(now, failing)
		}
	}
	switch {
	case m.isNews():
		o.timeline.add(retry{at: o.retryAt(now, m.failures), message: m})
		m.failures++
	case m.of != nil && o.services[m.of.name] == m.of && m.of.lacksHealthOf(m):
		o.queueChange(now, m.of, m.of.Instances)
		m.of.change.Envelope.PreviousHealth = m.Envelope.PreviousHealth
	}
}

// isOvertaken reports whether a newer state than a message's has got through, or its service is gone and done with.
func (o *Outbox) isOvertaken(m *Message) bool {
	if m.of != nil {
		return m.of.delivered > m.Envelope.Sequence || o.services[m.of.name] != m.of
	}
	return m.listing != nil && o.deliveredListing > m.Envelope.Sequence
}

// retryState keeps a service's state, or the listing, from waiting a whole period. News has retries of its own.
func (o *Outbox) retryState(now time.Time, failing *streak) {
	hasNews := failing.notification != nil || failing.service != nil && failing.service.change != nil
	if !hasNews && failing.retries < maxStateRetries {
		o.timeline.add(retry{at: o.retryAt(now, failing.retries), subject: failing.subject})
		failing.retries++
	}
}

func (o *Outbox) retryAt(now time.Time, retries int) time.Time {
	return now.Add(retryDelay(retries, o.config.Random()))
}

// release lets go of a change or a notification.
func (o *Outbox) release(m *Message) {
	if m.of != nil {
		m.of.forgetChange()
		o.forgetIfDone(m.of)
		return
	}
	o.failures.forget(m.subject())
	o.notifications--
	o.notificationBytes -= len(m.data)
}

func (o *Outbox) forgetIfDone(s *service) {
	if s.isDone() && o.services[s.name] == s {
		delete(o.services, s.name)
		o.failures.forget(subject{service: s})
	}
}

// recount keeps the counts true across a change of a service.
func (o *Outbox) recount(s *service, change func()) {
	o.counts.add(s, -1)
	change()
	o.counts.add(s, 1)
}

func (o *Outbox) names(keep func(*service) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.services)), func(name string) bool { return !keep(o.services[name]) })
}

// newEnvelope takes a sequence. The state that goes with it must be taken at the same moment.
func (o *Outbox) newEnvelope(now time.Time, eventType, subject string) wire.Envelope {
	o.sequence = o.sequence.Next(now)
	return wire.Envelope{Type: eventType, Subject: subject, Sequence: o.sequence, Time: now, Datacenter: o.origin.Datacenter}
}

func (o *Outbox) catalog() events.Catalog {
	return events.Catalog{Size: o.counts.selected, Unread: o.counts.unread, Filter: o.config.Filter}
}

func (o *Outbox) serviceMessage(now time.Time, eventType string, s *service, changes []events.Change) *Message {
	return &Message{Envelope: o.newEnvelope(now, eventType, s.name), of: s, service: &events.Service{
		Name:      s.name,
		Query:     s.Query,
		Origin:    o.origin,
		Instances: s.Instances,
		Changes:   changes,
		Oversized: s.Oversized,
		Catalog:   o.catalog(),
	}}
}

func (o *Outbox) listingMessage(now time.Time) *Message {
	return &Message{Envelope: o.newEnvelope(now, events.TypeCatalogListed, ""), listing: &events.Listing{
		Origin:        o.origin,
		Services:      o.names((*service).mayExist),
		ResyncSeconds: int(o.config.Resync.Round(time.Second) / time.Second),
		Catalog:       o.catalog(),
	}}
}
