// Package logonce remembers which lasting faults have been logged, so that each gets one line when it begins and one when it ends.
package logonce

import (
	"maps"
	"slices"
	"sync"
)

// Set holds the faults that have been logged and have not ended. A key names a fault by what stays the same while it lasts,
// such as its reason, and not by its message. The zero value is ready for use, and is safe for concurrent use.
type Set[K comparable] struct {
	mu     sync.Mutex
	logged map[K]bool
}

// Begin notes a fault, and tells whether it is new.
func (s *Set[K]) Begin(fault K) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logged[fault] {
		return false
	}
	if s.logged == nil {
		s.logged = map[K]bool{}
	}
	s.logged[fault] = true
	return true
}

// End forgets a fault, and tells whether it had begun.
func (s *Set[K]) End(fault K) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	begun := s.logged[fault]
	delete(s.logged, fault)
	return begun
}

// EndAllBut forgets the faults that are not among those that last, and returns them in no particular order.
func (s *Set[K]) EndAllBut(lasting ...K) []K {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended := maps.Clone(s.logged)
	for _, fault := range lasting {
		delete(ended, fault)
	}
	for fault := range ended {
		delete(s.logged, fault)
	}
	return slices.Collect(maps.Keys(ended))
}
