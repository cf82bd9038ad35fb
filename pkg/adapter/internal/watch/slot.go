package watch

import (
	"sync/atomic"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

// slot is one service's account with the budget. The service has a watch, or else the sweep looks after it.
type slot struct {
	budget *budget
	// name is that of its follower's warning.
	name string
	// granted tells that it has been given a watch, and unwatched that it has had to give one up.
	granted   clock.Signal
	unwatched func()
	// watched is set under the budget's lock, and can be read without.
	watched atomic.Bool
	// pollsUntil is when it may have a watch again, after its own queries were refused.
	pollsUntil time.Time
}

// open counts a query as open, unless the service has no watch or must give it up.
func (s *slot) open() (longestWait time.Duration, ok bool) {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if !s.watched.Load() {
		return 0, false
	}
	if b.free() < 0 {
		s.setWatched(false)
		s.unwatched()
		return 0, false
	}
	b.open++
	if b.isOnTrial() {
		return trialWait, true
	}
	return consul.LongestWait, true
}

func (s *slot) closed() {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.budget.open--
}

// queryRefused leaves the service to the sweep until a time, unless that is zero.
func (s *slot) queryRefused(err error, pollsUntil time.Time) {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.budget.noteRefusal(s, err)
	if !pollsUntil.IsZero() {
		s.setWatched(false)
		s.pollsUntil = pollsUntil
	}
}

func (s *slot) readFailed(err error) {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	if s.budget.isCrowdedOut(err) {
		s.budget.noteRefusal(s, err)
	}
}

// release ends the account of a service that is gone.
func (s *slot) release() {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.setWatched(false)
	s.budget.slots.Delete(s)
}

// setWatched needs the budget's lock.
func (s *slot) setWatched(watched bool) {
	was := s.watched.Swap(watched)
	switch {
	case watched && !was:
		s.budget.watched++
	case was && !watched:
		s.budget.watched--
	}
}
