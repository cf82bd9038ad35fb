package kubernetes

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// An admission webhook can hang or fail for one service's objects. That service is then a suspect, which gets a small
// share of the writers, and a write that has stalled takes none from the rest.
const (
	// maxOpen bounds the writes under way, with those that have stalled.
	maxOpen = 3 * MaxWriters
	// suspectWriters is what a suspect gets for each step of its work.
	suspectWriters = 2
	// hungLimit is how many of a service's writes must hang before its deletes stop waiting for the rest.
	hungLimit = 3
)

// trouble is kept for a service while some of its writes fail.
type trouble struct {
	// unanswered means that a write was neither made nor refused, and hung counts those that stalled first.
	unanswered bool
	hung       int
}

// noteStalls stops waiting for the writes that have been under way for too long.
func (s *Scheduler) noteStalls(now time.Time) {
	for _, f := range s.inFlight {
		if !f.stalled && now.Sub(f.began) >= stall {
			f.stalled = true
			f.job.stalled++
			s.pacer.forget()
		}
	}
}

// nextStall tells when a write under way will count as stalled, which frees its writer.
func (s *Scheduler) nextStall() (at time.Time, ok bool) {
	for _, f := range s.inFlight {
		if !f.stalled && (!ok || f.began.Add(stall).Before(at)) {
			at, ok = f.began.Add(stall), true
		}
	}
	return at, ok
}

func (s *Scheduler) isSuspect(j *job) bool { return j.stalled > 0 || s.troubles[j.service].unanswered }

// stepOf gives the step that a job may take a key from now.
func (s *Scheduler) stepOf(j *job) (step, bool) {
	if !s.isSuspect(j) {
		return j.next()
	}
	if len(s.inFlight) >= maxOpen-MaxWriters {
		return 0, false
	}
	if s.troubles[j.service].hung < hungLimit || s.pacer.isProbing() {
		at, ok := j.next()
		return at, ok && j.inFlight[at] < suspectWriters
	}
	// Behind new entries that hang two at a time, dead ones would stay routed for minutes.
	for at := range steps {
		if len(j.keys[at]) > 0 && j.inFlight[at] < suspectWriters {
			return at, true
		}
	}
	return 0, false
}

// take hands out the next key. Only a service that hasn't failed yet can show that an outage is none.
func (s *Scheduler) take() (*job, Key, step, bool) {
	if s.pacer.isProbing() {
		j, key, at, ok := s.queue.take(func(j *job) (step, bool) {
			at, ok := j.next()
			return at, ok && !s.isSuspect(j)
		})
		if ok {
			return j, key, at, true
		}
	}
	return s.queue.take(s.stepOf)
}

func (s *Scheduler) forgetTroubles() {
	failing := sets.New[string]()
	for _, failed := range s.failures {
		failing.Insert(failed.service)
	}
	maps.DeleteFunc(s.troubles, func(service string, _ trouble) bool { return !failing.Has(service) })
}
