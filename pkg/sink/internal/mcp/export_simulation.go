//go:build simulation

package mcp

import (
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// Served is ReadServed for tests, in which the Store outlasts its pod and so stands in for the snapshot.
func (s *Store) Served() *Served { return &Served{store: s, state: s.sorted()} }

// Objects gives what an istiod would be served.
func (s *Store) Objects() (output.Stored, error) { return storedOf(s.sorted().entries) }

// sorted keeps a seed's history from depending on the order of a map.
func (s *Store) sorted() state {
	current := s.state()
	slices.SortFunc(current.entries, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	return current
}
