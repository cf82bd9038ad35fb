// Package outbox decides which event to send next: changes at once, then their retries and resyncs,
// and listings. It takes the time as an argument and does no I/O.
package outbox

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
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

// Outbox is the adapter's memory of what it knows and what it has yet to say. It isn't safe for concurrent use.
type Outbox struct {
	config   Config
	origin   events.Origin
	sequence events.Sequence

	services map[string]*service
	// size counts the services that are selected, as far as is known, and unread those of them that have yet to be read.
	size, unread int
	// untried counts the services of the start that have been neither read nor failed. A listing waits for those, or a
	// filter that leaves them all out would seem to remove them a few at a time.
	untried int
	// listed is false before the first list, and again while Consul is unreadable.
	listed, everListed bool
	listingsHeld       bool
	// behind is true from TakeOver to CatchUp.
	behind bool

	queues        [queueCount]queue
	window        window
	failures      failures
	timeline      timeline
	rounds        rounds
	resends       resends
	notifications notificationLoad
	dropped       int
	// deliveredListing is the sequence of the newest listing that the sink has taken.
	deliveredListing events.Sequence
}

// service is what is known of one service.
type service struct {
	name       string
	query      string // where these are the results of one
	instances  []events.Instance
	oversized  int
	listed     bool // in Consul's catalog
	read       bool // at least once
	unreadable bool // since it was last read
	// preexisting means that it was there at the start, so its first state is no news.
	preexisting bool
	// inherited means that an earlier adapter has told of it, and this one hasn't observed it yet.
	inherited bool

	// change is the newest change, until it is delivered. It was found by comparing with before.
	change     *Message
	before     []events.Instance
	healthNews healthNews
	// resends counts the resyncs that the newest change is still due.
	resends int
	// resendWaits means that one of them is due, and waits for room. inResends means that it has a place in that line.
	resendWaits, inResends bool
	resyncQueued           bool
	// delivered is the sequence of the newest state that the sink has taken.
	delivered events.Sequence
}

func (s *service) exists() bool { return len(s.instances) > 0 || s.oversized > 0 }

func (s *service) isSelected() bool { return s.listed && (!s.read || s.exists()) }

// New starts an empty outbox.
func New(config Config) *Outbox {
	o := &Outbox{
		config: config, sequence: config.Floor, services: map[string]*service{},
		window: window{size: minWindow}, resends: newResends(),
		failures: failures{streaks: map[subject]*streak{}, unproven: sets.New[*streak]()},
	}
	for _, name := range config.Inherited {
		s := &service{name: name, preexisting: true, inherited: true}
		o.services[name] = s
		o.count(s, 1)
	}
	return o
}

// SetOrigin says where the events come from. Call it before anything is observed.
func (o *Outbox) SetOrigin(origin events.Origin) { o.origin = origin }

// List takes the selected names from Consul's catalog, and lets resyncs and listings go out.
// A service that it lacks stays until Observe says that it is gone.
func (o *Outbox) List(now time.Time, names sets.Set[string]) {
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
	o.listed, o.everListed = true, true
}

// Suspend stops resyncs and listings until the next List, and each service's until it is observed again.
// A resync says "this is so now", which can't be said while Consul is unreadable.
func (o *Outbox) Suspend() {
	o.listed = false
	for _, s := range o.services {
		o.recount(s, func() { s.unreadable = true })
	}
}

// MarkUnreadable stops one service's resyncs until it is observed again. Listings keep naming it.
func (o *Outbox) MarkUnreadable(name string) {
	if s := o.services[name]; s != nil {
		o.recount(s, func() { s.unreadable = true })
	}
}

// Observe takes a service's state, with its instances sorted. With none, the service is gone.
func (o *Outbox) Observe(now time.Time, name string, instances []events.Instance, oversized int) {
	o.observe(now, name, "", instances, oversized)
}

func (o *Outbox) observe(now time.Time, name, query string, instances []events.Instance, oversized int) {
	s := o.services[name]
	if s == nil {
		s = &service{name: name}
		o.services[name] = s
	}
	previous, wasRead := s.instances, s.read
	changed := oversized != s.oversized || !slices.EqualFunc(previous, instances, events.Instance.Equal)
	changed, s.query = changed || query != s.query && s.exists(), query
	o.recount(s, func() {
		s.instances = instances
		s.oversized = oversized
		s.read = true
		s.unreadable = false
		s.inherited = false
	})
	switch {
	case !wasRead && s.preexisting && (changed || query != ""): // A query may have run empty since the last adapter's poll.
		o.queueResync(now, s)
	case changed:
		o.queueChange(now, s, previous)
	}
	o.forgetIfDone(s)
}

// recount keeps the counts true across a change.
func (o *Outbox) recount(s *service, change func()) {
	o.count(s, -1)
	change()
	o.count(s, 1)
}

func (o *Outbox) count(s *service, sign int) {
	if s.isSelected() {
		o.size += sign
	}
	if s.listed && !s.read {
		o.unread += sign
	}
	if s.preexisting && (s.listed || s.inherited) && !s.read && !s.unreadable {
		o.untried += sign
	}
}

func (o *Outbox) forgetIfDone(s *service) {
	if !s.listed && !s.inherited && !s.exists() && s.change == nil && s.resends == 0 && !s.resendWaits && !s.resyncQueued && o.services[s.name] == s {
		delete(o.services, s.name)
		o.failures.forget(subject{service: s})
	}
}

// existing names the services that have instances, as far as subscribers were told.
func (o *Outbox) existing() []string {
	return o.names(func(s *service) bool { return s.exists() })
}

func (o *Outbox) names(keep func(*service) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.services)), func(name string) bool { return !keep(o.services[name]) })
}

// Reserve gives a floor for the next adapter, whose clock may be behind: no sequence reaches it for that long.
func (o *Outbox) Reserve(now time.Time, period time.Duration) events.Sequence {
	const mostEvents = 1_000_000 // while the sequence is ahead of the clock, and grows by one each
	return o.sequence.Next(now.Add(period)) + mostEvents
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
}

// Stats counts.
func (o *Outbox) Stats() Stats {
	stats := Stats{Oversized: map[string]int{}, Undelivered: o.notifications.count}
	for _, s := range o.services {
		if s.exists() {
			stats.Services++
			stats.Instances += len(s.instances)
		}
		if s.oversized > 0 {
			stats.Oversized[s.name] = s.oversized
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

// Window gives how many sends of one kind the sink is thought to bear at once.
func (o *Outbox) Window() int { return int(o.window.size) }

// TakeDropped gives the number of changes given up on since the last call.
func (o *Outbox) TakeDropped() (dropped int) {
	dropped, o.dropped = o.dropped, 0
	return dropped
}
