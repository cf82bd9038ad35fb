// Package broadcast wakes those who wait for a change of some state, so that none of them has to poll it.
package broadcast

import (
	"context"
	"sync"
)

// Signal tells of changes to a state that its owner keeps. The zero value is ready for use, and is safe for concurrent use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next gives a channel that the next Notify closes. Call it before reading the state, or a change in between is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Notify wakes all who wait. Call it after the state has changed.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Await tests a condition now and after each change, until it is met. It is false if the context ends first.
// next works like Signal.Next.
func Await(ctx context.Context, next func() <-chan struct{}, isMet func() bool) bool {
	for {
		changed := next()
		if isMet() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
