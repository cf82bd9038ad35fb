package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// A source is silent once this many listings in a row are missing.
	missedListings = 3
	// assumedResync stands in for a source's period until a listing tells it.
	assumedResync = time.Minute
)

// source is the memory of one source. The comment on record has the phases of its services.
type source struct {
	records map[string]*record
	// floor is the checkpoint's sequence, and newest the highest obeyed.
	floor, newest events.Sequence
	listing       listing
	// catalog and origin are as the newest event described them.
	catalog events.Catalog
	origin  events.Origin
	// Until an event tells the catalog's size, the checkpoint's peak stands in for it, or else the count of the
	// services that were restored.
	resumedPeak, restored int
	// clock is the time for holds and grace periods, as of the call under way.
	clock   time.Time
	guard   guard
	repeats repeats
	startup startup
}

// listing is the newest listing. It is the watermark of every name that it lacks.
type listing struct {
	sequence events.Sequence
	names    sets.Set[string]
	filter   string
	arrived  time.Time
	period   time.Duration
}

func newSource(now time.Time, resumed SourceCheckpoint) *source {
	s := &source{
		records:     map[string]*record{},
		floor:       resumed.Sequence,
		newest:      resumed.Sequence,
		listing:     listing{filter: resumed.Filter, arrived: now, period: assumedResync},
		catalog:     events.Catalog{Filter: resumed.Filter},
		origin:      resumed.Origin,
		repeats:     repeats{heard: map[string]time.Time{}},
		resumedPeak: resumed.Peak,
	}
	s.guard.resume(resumed)
	return s
}

func (s *source) restore(service string, hasEndpoints bool) {
	r := s.record(service)
	if r.known && !r.restored {
		return
	}
	r.restored = true
	r.known = true
	r.filter = s.catalog.Filter
	r.origin = s.origin
	if hasEndpoints && r.phase != held && r.phase != present {
		s.restored++
		r.move(present, nil)
	} else if r.phase == forgotten {
		r.move(hostOnly, nil)
	}
}

func (s *source) record(service string) *record {
	if s.records[service] == nil {
		s.records[service] = &record{}
	}
	return s.records[service]
}

func (s *source) watermark(service string) events.Sequence {
	watermark := s.floor
	if r := s.records[service]; r != nil {
		watermark = max(watermark, r.watermark)
	}
	if !s.listing.names.Has(service) {
		watermark = max(watermark, s.listing.sequence)
	}
	return watermark
}

func (s *source) applyService(now time.Time, sequence events.Sequence, service *events.Service) Outcome {
	if sequence <= s.watermark(service.Name) {
		return Outcome{Stale: true}
	}
	s.noteCatalog(now, sequence, service.Catalog, service.Origin)
	r := s.record(service.Name)
	r.watermark = sequence
	exists := len(service.Instances) > 0 || service.Oversized > 0
	s.repeats.noteService(now, service.Name, exists)
	s.startup.noteService(now, service.Name, exists && (!r.known || r.restored))
	var changed bool
	if exists {
		r.known = true
		if r.phase != present && r.phase != held {
			r.arrived = sequence
		}
		r.move(present, nil)
		changed = r.update(service)
	} else {
		changed = s.remove(r, service.Origin, 0)
	}
	if !changed {
		return Outcome{}
	}
	return Outcome{Changed: []string{service.Name}}
}

func (s *source) applyListing(now time.Time, sequence events.Sequence, next *events.Listing) Outcome {
	if sequence <= max(s.floor, s.listing.sequence) {
		return Outcome{Stale: true}
	}
	s.noteCatalog(now, sequence, next.Catalog, next.Origin)
	for _, name := range next.Services {
		// What the last listing said of the names that it lacked must outlive it.
		if watermark := s.watermark(name); watermark > s.floor {
			s.record(name).watermark = watermark
		}
	}
	s.listing = listing{
		sequence: sequence,
		names:    sets.New(next.Services...),
		filter:   next.Catalog.Filter,
		arrived:  now,
		period:   time.Duration(max(next.ResyncSeconds, 1)) * time.Second,
	}
	s.repeats.noteListing(now, s.listing)
	s.startup.noteListing(s.listing.names, s.records)
	var outcome Outcome
	leftOut := s.countLeftOut()
	for _, name := range slices.Sorted(maps.Keys(s.records)) {
		r := s.records[name]
		if r.watermark >= sequence || s.listing.names.Has(name) {
			continue
		}
		changed := s.remove(r, next.Origin, leftOut)
		if changed {
			outcome.Changed = append(outcome.Changed, name)
		}
	}
	ended := s.guard.noteListing(next.Catalog.Unread > 0)
	outcome.Changed = append(outcome.Changed, s.endHolds(ended)...)
	return outcome
}

// countLeftOut counts the services of another selection or datacenter that the listing lacks.
func (s *source) countLeftOut() (count int) {
	for name, r := range s.records {
		if r.phase == present && !s.listing.names.Has(name) && (r.filter != s.catalog.Filter || r.origin != s.origin) {
			count++
		}
	}
	return count
}

// noteCatalog keeps the newest description of the catalog.
func (s *source) noteCatalog(now time.Time, sequence events.Sequence, catalog events.Catalog, origin events.Origin) {
	s.repeats.noteEvent(now, s.listing)
	s.noteSize(now)
	if sequence > s.newest {
		s.newest = sequence
		s.catalog = catalog
		s.origin = origin
		s.noteSize(now)
	}
}

// noteSize is also called while the source is silent, so that an outage doesn't make the guard forget.
func (s *source) noteSize(now time.Time) {
	size := s.catalog.Size - s.catalog.Unread
	if s.newest == s.floor {
		size = cmp.Or(s.resumedPeak, s.restored)
	}
	s.guard.noteSize(now, size)
}

// remove takes a service out, or holds it, going by the newest that is known of the catalog.
// It reports whether the service's view changed.
func (s *source) remove(r *record, origin events.Origin, leftOut int) bool {
	if r.phase == forgotten || r.phase == leaving || r.phase == held {
		return false
	}
	if r.phase == present {
		h := s.guard.holdFor(s.clock, departure{arrived: r.arrived, newest: s.newest, size: s.catalog.Size, leftOut: leftOut, byEdit: s.isUnselected(r)})
		if h != nil {
			r.move(held, h)
			return false
		}
	}
	r.origin = origin
	s.leave(r)
	return true
}

// isUnselected is for a service that has left. Objects that came with no checkpoint have no filter.
func (s *source) isUnselected(r *record) bool { return r.filter != "" && r.filter != s.catalog.Filter }

// leave gives no grace period to a service that a new selection has left out. Consul's DNS still answers for that, so
// an empty host would break its calls.
func (s *source) leave(r *record) {
	if s.isUnselected(r) {
		r.move(forgotten, nil)
	} else {
		r.move(leaving, nil)
	}
	r.instances = nil
	r.oversized = 0
	r.restored = false
	r.left = s.clock
}

// endHolds removes the services of those holds, and names them.
func (s *source) endHolds(ended []*hold) (changed []string) {
	if len(ended) == 0 {
		return nil
	}
	for name, r := range s.records {
		switch {
		case !slices.Contains(ended, r.hold):
		case s.listing.names.Has(name) && s.listing.sequence > r.watermark: // It is back, and its state is on its way.
			r.move(present, nil)
		default:
			s.leave(r)
			changed = append(changed, name)
		}
	}
	s.guard.forget(ended)
	slices.Sort(changed)
	return changed
}

func (s *source) endDueHolds() []string { return s.endHolds(s.guard.due(s.clock)) }

func (s *source) postpone(delay time.Duration) {
	s.guard.postpone(delay)
	for _, r := range s.records {
		r.left = r.left.Add(delay)
	}
}

func (s *source) expire(now time.Time) (changed []string) {
	for name, r := range s.records {
		switch {
		case r.phase == leaving && s.clock.Sub(r.left) >= s.guard.policy.GracePeriod.Duration:
			r.move(forgotten, nil)
			changed = append(changed, name)
		case r.phase == forgotten && now.Sub(r.watermark.Time()) > events.MaxSkew:
			delete(s.records, name) // CheckTime now refuses all that the watermark would.
		}
	}
	slices.Sort(changed)
	return changed
}

func (s *source) status(now time.Time) Source {
	status := Source{LastListing: s.listing.arrived, Overdue: sets.List(s.repeats.overdue)}
	switch {
	case now.Sub(s.listing.arrived) > missedListings*s.listing.period:
		status.State = sinks.SourceSilent
	case s.listing.sequence == 0:
		status.State = sinks.SourceWaiting
	default:
		status.State = sinks.SourceHeard
	}
	for _, h := range s.guard.holds {
		status.HeldRemovals += int32(h.kept)
		if h.kept > 0 && status.HeldUntil == nil {
			status.HeldUntil = new(metav1.NewTime(s.guard.deadline(h)).Rfc3339Copy())
		}
	}
	return status
}
