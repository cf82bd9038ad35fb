package catalog

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// startup follows how far a source has told of the services that it had when the sink started.
type startup struct {
	// awaited are those of the first listing that are yet to be heard of. Later ones are ordinary changes.
	awaited sets.Set[string]
	// heard counts the services that have had a first event, and repeated the events since the last of those, which
	// came at lastNews. These stand in for a listing, which a Trigger may filter out too.
	heard, repeated int
	lastNews        time.Time
}

func (s *startup) noteService(now time.Time, name string, isNews bool) {
	s.awaited.Delete(name)
	if isNews {
		s.heard++
		s.repeated = 0
		s.lastNews = now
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
