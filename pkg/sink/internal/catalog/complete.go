package catalog

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Missing is what a catalog still waits for, before it can stand for all that its sources have.
type Missing struct {
	// Listings are the sources of which none has come.
	Listings []string
	Services []string
}

// IsZero means that the catalog is complete.
func (m Missing) IsZero() bool { return len(m.Listings)+len(m.Services) == 0 }

// Missing leaves out the services that are overdue, so that one whose events don't arrive holds up nothing for good.
// A source that is silent altogether does, and so does one that tells of no service: that is an outage.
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

// startup follows how far a source has told of the services that it had when the sink started.
type startup struct {
	// awaited are those of the first listing that are yet to be heard of. Later ones are ordinary changes.
	awaited sets.Set[string]
	// These stand in for a listing, which a Trigger may filter out too.
	heard, repeated int
	lastNews        time.Time
}

func (s *startup) noteService(now time.Time, name string, isNews bool) {
	if s.awaited.Delete(name); isNews {
		s.heard, s.repeated, s.lastNews = s.heard+1, 0, now
	} else {
		s.repeated++
	}
}

func (s *startup) noteListing(names sets.Set[string], records map[string]*record) {
	if s.awaited != nil {
		s.awaited = s.awaited.Intersection(names)
		return
	}
	s.awaited = sets.New[string]()
	for name := range names {
		if r := records[name]; r == nil || !r.known {
			s.awaited.Insert(name)
		}
	}
}

// onlyRepeats reports whether two whole rounds have brought no further service.
func (s *startup) onlyRepeats(lastEvent time.Time) bool {
	return s.heard > 0 && s.repeated >= 2*s.heard && lastEvent.Sub(s.lastNews) > scale(assumedResync, overdueRounds)
}
