package mcp

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
)

// Store holds what a pod serves. The zero value is empty, and serves nothing until it is complete.
type Store struct {
	mu       sync.Mutex
	entries  map[key]*entry
	services map[string][]key
	revision revision
	complete bool
	// led means that this pod is the leader, whose entries nothing from outside may replace.
	led     bool
	changed broadcast.Signal
}

// revision orders the states of all pods' stores and of the snapshot. It is a time in microseconds that never goes back.
type revision int64

// state is a Store's content at one moment.
type state struct {
	entries  []*entry
	revision revision
	// complete means that istiod may be given these entries in place of all that it has.
	complete bool
}

func (s *Store) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return state{slices.AppendSeq(make([]*entry, 0, len(s.entries)), maps.Values(s.entries)), s.revision, s.complete}
}

// head tells of the state without copying it. The channel is closed at the next change.
func (s *Store) head() (at revision, complete bool, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision, s.complete, s.changed.Next()
}

// Complete reports whether istiod is being answered.
func (s *Store) Complete() bool {
	_, complete, _ := s.head()
	return complete
}

func (s *Store) get(k key) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[k]
}

// follow takes the leader's state, unless this pod leads.
func (s *Store) follow(next state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.led {
		s.replace(next)
	}
}

// lead makes a state the start of this pod's own work, until resign.
func (s *Store) lead(from state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace(from)
	s.led = true
	s.services = map[string][]key{}
	for _, e := range s.entries {
		s.services[e.service] = append(s.services[e.service], e.key)
	}
}

func (s *Store) resign() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.led = false
	s.services = nil
}

func (s *Store) isLed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.led
}

func (s *Store) replace(next state) {
	s.entries = make(map[key]*entry, len(next.entries))
	s.revision = next.revision
	s.complete = next.complete
	for _, e := range next.entries {
		s.entries[e.key] = e
	}
	s.changed.Notify()
}

// set replaces all the entries of one service. Equal ones are no change.
func (s *Store) set(now time.Time, service string, entries []*entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.led {
		return // The term has ended while a change was on its way.
	}
	changed := false
	keys := make([]key, len(entries))
	kept := make(map[key]bool, len(entries))
	for i, e := range entries {
		keys[i] = e.key
		kept[e.key] = true
		if old := s.entries[e.key]; old == nil || old.version != e.version {
			s.entries[e.key] = e
			changed = true
		}
	}
	for _, k := range s.services[service] {
		if old := s.entries[k]; !kept[k] && old != nil && old.service == service { // Another service may have taken its host.
			delete(s.entries, k)
			changed = true
		}
	}
	s.services[service] = keys
	if len(keys) == 0 {
		delete(s.services, service)
	}
	if changed {
		s.advance(now)
	}
}

func (s *Store) markComplete(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.led && !s.complete {
		s.complete = true
		s.advance(now)
	}
}

func (s *Store) advance(now time.Time) {
	s.revision = max(s.revision+1, revision(now.UnixMicro()))
	s.changed.Notify()
}
