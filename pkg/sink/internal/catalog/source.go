package catalog

import (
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

// source is the memory of one source.
type source struct {
	policy  sinks.Removal
	records map[string]*record
	// floor is the checkpoint's sequence, and newest the highest obeyed.
	floor, newest events.Sequence
	listing       listing
	// catalog and origin are as the newest event described them.
	catalog events.Catalog
	origin  events.Origin
	// present counts the records in that phase, by the filter that they were last seen under.
	present map[string]int
	decline decline
	// holds are in the order that they began.
	holds   []*hold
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

type phase int

const (
	forgotten phase = iota // only its watermark is left
	hostOnly               // restored from a ServiceEntry with no endpoints
	present
	held    // gone from Consul, but kept in the mesh
	leaving // gone, and within its grace period
)

// record is what a source last said of one service.
type record struct {
	phase     phase
	watermark events.Sequence
	filter    string
	origin    events.Origin
	query     string
	instances []events.Instance
	oversized int
	restored  bool
	left      time.Time
	// hold keeps it, in the phase held.
	hold *hold
	// known means that it has had objects: first by the event born, and lately by the event arrived. Both are 0 if restored.
	known         bool
	born, arrived events.Sequence
}

func (r *record) wasKnownAt(sequence events.Sequence) bool { return r.known && r.born <= sequence }

func newSource(now time.Time, resumed SourceCheckpoint) *source {
	s := &source{
		records: map[string]*record{},
		present: map[string]int{},
		floor:   resumed.Sequence,
		newest:  resumed.Sequence,
		listing: listing{filter: resumed.Filter, arrived: now, period: assumedResync},
		catalog: events.Catalog{Filter: resumed.Filter},
		origin:  resumed.Origin,
		repeats: repeats{heard: map[string]time.Time{}},
	}
	s.resumeHold(resumed)
	return s
}

func (s *source) restore(service string, hasEndpoints bool) {
	r := s.record(service)
	if r.known && !r.restored {
		return
	}
	r.restored, r.known = true, true
	if hasEndpoints {
		s.move(r, present, s.catalog.Filter)
	} else if r.phase == forgotten {
		s.move(r, hostOnly, s.catalog.Filter)
	}
}

func (s *source) record(service string) *record {
	if s.records[service] == nil {
		s.records[service] = &record{}
	}
	return s.records[service]
}

// move is the only place where a record's phase or filter changes, so that the counts stay true.
func (s *source) move(r *record, to phase, filter string) {
	if r.phase == present {
		if s.present[r.filter]--; s.present[r.filter] == 0 {
			delete(s.present, r.filter)
		}
	}
	if r.phase, r.filter, r.hold = to, filter, nil; to == present {
		s.present[filter]++
	}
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
	changed, exists := false, len(service.Instances) > 0 || service.Oversized > 0
	s.repeats.noteService(now, service.Name, exists)
	s.startup.noteService(now, service.Name, exists && (!r.known || r.restored))
	if !exists {
		changed = s.remove(now, sequence, r, service.Origin, false)
	} else {
		if !r.known {
			r.known, r.born = true, sequence
		}
		if r.phase != present && r.phase != held {
			r.arrived = sequence
		}
		changed = r.restored || r.origin != service.Origin || r.query != service.Query || r.oversized != service.Oversized ||
			!slices.EqualFunc(r.instances, service.Instances, events.Instance.Equal)
		s.move(r, present, service.Catalog.Filter)
		if changed {
			r.origin, r.query, r.instances, r.oversized, r.restored = service.Origin, service.Query, service.Instances, service.Oversized, false
			r.instances = slices.Clone(r.instances) // Decoding leaves up to as much room again.
		}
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
		sequence: sequence, names: sets.New(next.Services...), filter: next.Catalog.Filter,
		arrived: now, period: time.Duration(max(next.ResyncSeconds, 1)) * time.Second,
	}
	s.repeats.noteListing(now, s.listing)
	s.startup.noteListing(s.listing.names, s.records)
	var outcome Outcome
	for _, name := range slices.Sorted(maps.Keys(s.records)) {
		switch r := s.records[name]; {
		case r.watermark >= sequence:
		case !s.listing.names.Has(name):
			if s.remove(now, sequence, r, next.Origin, true) {
				outcome.Changed = append(outcome.Changed, name)
			}
		case r.phase == held:
			s.move(r, present, r.filter) // It is back, and its state is on its way.
		}
	}
	outcome.Changed = append(outcome.Changed, s.settleHolds(now, sequence, next.Catalog.Size)...)
	return outcome
}

// noteCatalog keeps the newest description of the catalog, and the size to judge a shrinking by.
func (s *source) noteCatalog(now time.Time, sequence events.Sequence, catalog events.Catalog, origin events.Origin) {
	s.repeats.noteEvent(now, s.listing)
	if sequence > s.newest {
		if s.catalog.Filter == "" {
			s.adoptFilter(catalog.Filter)
		} else if s.catalog.Filter != catalog.Filter {
			h := s.newestHold()
			h.quiet, h.unnamed, s.decline = 0, 0, decline{}
		}
		s.followRemoval(sequence, catalog.Size)
		s.newest, s.catalog, s.origin = sequence, catalog, origin
	}
	s.notePresent(now)
}

// adoptFilter takes objects that came with no checkpoint to be of the first filter seen, which errs towards holding.
func (s *source) adoptFilter(filter string) {
	for _, r := range s.records {
		s.move(r, r.phase, filter)
	}
}

// remove takes a service out, or holds it, going by the newest that is known of the catalog.
// It reports whether the service's view changed.
func (s *source) remove(now time.Time, sequence events.Sequence, r *record, origin events.Origin, byListing bool) bool {
	if r.phase == forgotten || r.phase == leaving {
		return false
	}
	// The source's new selection has left it out. Consul's DNS still answers for it, so an empty host would break its calls.
	if r.filter != s.catalog.Filter {
		s.leave(now, r)
		s.move(r, forgotten, "")
		return true
	}
	r.origin = origin
	if h := s.holdFor(now, sequence, r, byListing); h != nil {
		s.move(r, held, r.filter)
		r.hold = h
		return false
	}
	s.leave(now, r)
	return true
}

func (s *source) leave(now time.Time, r *record) {
	s.move(r, leaving, r.filter)
	r.instances, r.oversized, r.restored, r.left = nil, 0, false, now
}

func (s *source) expire(now time.Time) (changed []string) {
	s.notePresent(now)
	for name, r := range s.records {
		switch {
		case r.phase == leaving && now.Sub(r.left) >= s.policy.GracePeriod.Duration:
			s.move(r, forgotten, "")
			changed = append(changed, name)
		case r.phase == forgotten && now.Sub(r.watermark.Time()) > events.MaxSkew && !s.mayReturn(r):
			delete(s.records, name) // CheckTime now refuses all that the watermark would.
		}
	}
	slices.Sort(changed)
	return changed
}

// mayReturn reports whether a service's return would count towards the recovery from a mass removal.
func (s *source) mayReturn(r *record) bool {
	return len(s.holds) > 0 && r.wasKnownAt(s.newestHold().began)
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
	for _, h := range s.holds {
		if status.HeldRemovals += int32(s.countHeldBy(h)); status.HeldRemovals > 0 && status.HeldUntil == nil {
			status.HeldUntil = new(metav1.NewTime(h.since.Add(s.policy.HoldTimeout.Duration)).Rfc3339Copy())
		}
	}
	return status
}
