// Package catalog folds events into what each source last said of each service.
// It decides what is stale and when a removal takes effect. It is pure.
package catalog

import (
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Catalog is the sink's memory of its sources. Its methods return the services whose views changed.
type Catalog struct {
	order   []string
	sources map[string]*source
	resumed Checkpoint
	release string
	// pausedAt is zero unless the sink is paused.
	pausedAt time.Time
}

// New starts a catalog that obeys nothing older than the checkpoint. Configure gives it its sources.
func New(resumed Checkpoint) *Catalog {
	return &Catalog{sources: map[string]*source{}, resumed: resumed, release: resumed.Release, pausedAt: resumed.PausedAt}
}

// Configure sets the sources to obey, and forgets all others. A new release value ends the holds.
func (c *Catalog) Configure(now time.Time, names []string, policy sinks.Removal, release string) {
	listed := make(map[string]*source, len(names))
	for _, name := range names {
		s := c.sources[name]
		if s == nil {
			s = newSource(now, c.resumed.Sources[name])
		}
		s.guard.policy = policy
		if release != c.release && release != "" {
			s.guard.release()
		}
		listed[name] = s
	}
	c.order = names
	c.sources = listed
	c.release = release
}

// SetPaused stops or starts the clocks of holds and grace periods. The mesh doesn't change in a pause, so that time
// must not count towards them.
func (c *Catalog) SetPaused(now time.Time, paused bool) {
	if paused {
		c.pausedAt = c.clock(now)
		return
	}
	for _, s := range c.sources {
		s.postpone(now.Sub(c.clock(now)))
	}
	c.pausedAt = time.Time{}
}

// clock gives the time for holds and grace periods.
func (c *Catalog) clock(now time.Time) time.Time {
	if c.pausedAt.IsZero() {
		return now
	}
	return c.pausedAt
}

// Restore records that objects exist for a source's service, with endpoints or without, unless an event has told of it.
func (c *Catalog) Restore(sourceName, service string, hasEndpoints bool) {
	if s := c.sources[sourceName]; s != nil {
		s.restore(service, hasEndpoints)
	}
}

// Lists reports whether the source is one to obey.
func (c *Catalog) Lists(sourceName string) bool { return c.sources[sourceName] != nil }

// Outcome tells what became of an update.
type Outcome struct {
	// Stale means that something newer had arrived before.
	Stale bool
	// Changed are the services whose views changed.
	Changed []string
}

// CheckTime refuses a sequence that is too far from the clock. That bounds how long a removal must
// be remembered, and keeps one wrong clock from raising a watermark out of everyone's reach.
func CheckTime(now time.Time, sequence events.Sequence) error {
	if skew := now.Sub(sequence.Time()).Abs(); skew > events.MaxSkew {
		return fmt.Errorf("the time in the event's sequence differs from the sink's clock by %s, and the limit is %s", skew.Round(time.Second), events.MaxSkew)
	}
	return nil
}

// Apply folds in a whole update of a listed source, which has passed CheckTime.
func (c *Catalog) Apply(now time.Time, sourceName string, update events.Update) Outcome {
	s := c.sources[sourceName]
	s.clock = c.clock(now)
	var outcome Outcome
	if update.Service != nil {
		outcome = s.applyService(now, update.Sequence, update.Service)
	} else {
		outcome = s.applyListing(now, update.Sequence, update.Listing)
	}
	outcome.Changed = append(outcome.Changed, s.endDueHolds()...)
	return outcome
}

// Tick lets holds and grace periods run out, and finds the services that are overdue.
func (c *Catalog) Tick(now time.Time) []string {
	var changed []string
	for _, name := range c.order {
		s := c.sources[name]
		s.clock = c.clock(now)
		s.noteSize(now)
		changed = append(changed, s.endDueHolds()...)
		changed = append(changed, s.expire(now)...)
		s.repeats.check()
	}
	return changed
}

// View is what one listed source says of a service.
type View struct {
	// Source is the source's namespace/name.
	Source string
	Origin events.Origin
	// Query is the name of the prepared query whose results these are, if they are.
	Query     string
	Instances []events.Instance
	Oversized int
	// Restored means that no event of the source has had the service since the sink started.
	// All that is known of it then is the objects that were there, and perhaps the origin.
	Restored bool
}

// Views gives what each source says of a service, in the order that they are listed.
func (c *Catalog) Views(service string) []View {
	var views []View
	for _, name := range c.order {
		if r := c.sources[name].records[service]; r != nil && r.phase != forgotten {
			view := View{Source: name, Origin: r.origin, Query: r.query, Instances: r.instances, Oversized: r.oversized, Restored: r.restored}
			if r.restored {
				view.Origin = c.sources[name].origin
			}
			views = append(views, view)
		}
	}
	return views
}

// Awaits reports whether some source may have a service of which no event has come since the sink started.
func (c *Catalog) Awaits(service string) bool {
	for _, s := range c.sources {
		r := s.records[service]
		heard := r != nil && r.phase != forgotten && !r.restored
		mayHave := s.listing.sequence == 0 || s.listing.names.Has(service)
		if mayHave && !heard {
			return true
		}
	}
	return false
}

// Size is what the sources' newest events say that they have.
func (c *Catalog) Size() (services int) {
	for _, s := range c.sources {
		services += s.catalog.Size
	}
	return services
}

// Services gives every service that some source has a view of, perhaps more than once.
func (c *Catalog) Services() []string {
	var services []string
	for _, s := range c.sources {
		for name, r := range s.records {
			if r.phase != forgotten {
				services = append(services, name)
			}
		}
	}
	return services
}

// Known gives the services that are listed or have a view. It is false until every source has sent a listing.
func (c *Catalog) Known() (services []string, isWhole bool) {
	known := sets.New(c.Services()...)
	for _, s := range c.sources {
		if s.listing.sequence == 0 {
			return nil, false
		}
		maps.Copy(known, s.listing.names)
	}
	return known.UnsortedList(), true
}

// Missing is what a catalog still waits for, before it can stand for all that its sources have.
type Missing struct {
	// Listings are the sources of which none has come.
	Listings []string
	Services []string
}

// IsZero means that the catalog is complete.
func (m Missing) IsZero() bool { return len(m.Listings)+len(m.Services) == 0 }

// Missing leaves out the services that are overdue, so that one whose events don't arrive can't keep the catalog
// incomplete for good. A source that is silent altogether can, and so can one that tells of no service: that is an outage.
func (c *Catalog) Missing() (missing Missing) {
	for _, name := range c.order {
		s := c.sources[name]
		if s.listing.sequence == 0 && !s.startup.onlyRepeats(s.repeats.lastEvent) {
			missing.Listings = append(missing.Listings, name)
		}
		for service := range s.startup.awaited {
			if s.startup.heard == 0 || !s.repeats.overdue.Has(service) {
				missing.Services = append(missing.Services, service)
			}
		}
	}
	return missing
}

// Source tells how one source is doing.
type Source struct {
	sinks.SourceStatus
	// LastListing is when its last listing arrived, or else when the sink began to wait for one.
	LastListing time.Time
	// Overdue are the services that its listings name, but whose own events don't arrive.
	Overdue []string
}

// Sources tells how each source is doing.
func (c *Catalog) Sources(now time.Time) []Source {
	statuses := make([]Source, len(c.order))
	for i, name := range c.order {
		statuses[i] = c.sources[name].status(now)
		statuses[i].Name = name
	}
	return statuses
}

// Checkpoint gives what to keep across a restart.
func (c *Catalog) Checkpoint() Checkpoint {
	checkpoint := Checkpoint{Sources: map[string]SourceCheckpoint{}, Release: c.release, PausedAt: c.pausedAt}
	for name, s := range c.sources {
		saved := SourceCheckpoint{Sequence: s.newest, Filter: s.listing.filter, Origin: s.origin}
		s.guard.save(&saved)
		checkpoint.Sources[name] = saved
	}
	return checkpoint
}
