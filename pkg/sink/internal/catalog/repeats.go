package catalog

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// resyncGap is the least time between an adapter's repeats, which stretches a big catalog's rounds.
	resyncGap = 10*time.Millisecond + 100*time.Microsecond
	// A service is overdue when two of its repeats are missing. One can fall into an outage that no listing
	// reveals, or move to the end of its round when the catalog grows.
	overdueRounds = 2.25
	overdueSlack  = 5 * time.Second
	// A listing that is later than this reveals an outage, for which no single service is to blame.
	latePeriods = 1.25
	lateSlack   = time.Second
)

// repeats watches that each service that the listings name has events of its own.
type repeats struct {
	// heard is when each service's last event came, or else the first listing that named it.
	heard   map[string]time.Time
	overdue sets.Set[string]
	round   time.Duration
	// steady is since when listings have come on time, with rounds of that length. lastEvent is of any kind.
	steady, lastEvent time.Time
}

// noteEvent is called before an event is applied, with the listing that came before it.
func (r *repeats) noteEvent(now time.Time, last listing) {
	r.lastEvent = now
	if now.Sub(last.arrived) > scale(last.period, latePeriods)+lateSlack {
		r.steady = now
	}
}

func (r *repeats) noteService(now time.Time, name string, exists bool) {
	if _, listed := r.heard[name]; listed && exists {
		r.heard[name] = now
	} else {
		delete(r.heard, name)
	}
	r.overdue.Delete(name)
}

func (r *repeats) noteListing(now time.Time, next listing) {
	maps.DeleteFunc(r.heard, func(name string, _ time.Time) bool { return !next.names.Has(name) })
	r.overdue = r.overdue.Intersection(next.names)
	for name := range next.names {
		if _, known := r.heard[name]; !known {
			r.heard[name] = now
		}
	}
	round := max(next.period, time.Duration(next.names.Len())*resyncGap)
	if round < scale(r.round, 0.75) { // The round under way still has the old length.
		r.steady = now.Add(r.round)
		r.round = round
	}
	r.round = max(r.round, round)
}

// check goes by the source's last event and not by the clock, so that silence makes nothing overdue.
func (r *repeats) check() {
	due := r.lastEvent.Add(-scale(r.round, overdueRounds) - overdueSlack)
	if !r.steady.Before(due) {
		return
	}
	for name, heard := range r.heard {
		if heard.Before(due) {
			r.overdue.Insert(name)
		}
	}
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
