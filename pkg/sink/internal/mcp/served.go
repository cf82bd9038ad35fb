package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// Served is what the last leader served: the snapshot's entries, or those of this pod's Store where that is newer.
type Served struct {
	store    *Store
	snapshot *Snapshot
	state    state
}

// ReadServed reads the snapshot.
func ReadServed(ctx context.Context, store *Store, snapshot *Snapshot) (*Served, error) {
	saved, err := snapshot.read(ctx)
	if err != nil {
		return nil, err
	}
	return &Served{store: store, snapshot: snapshot, state: saved.over(store.state())}, nil
}

// Services names those that have entries.
func (s *Served) Services() sets.Set[string] {
	services := sets.New[string]()
	for _, e := range s.state.entries {
		services.Insert(e.service)
	}
	return services
}

// Lead makes a new leader's Output, which must then be Run, and gives the objects that it starts with: the served ones
// and some more. isWhole means that istiod may be answered with those at once.
func (s *Served) Lead(now func() time.Time, more []output.Object, isWhole bool) (*Output, output.Stored, error) {
	start := s.state
	start.entries = slices.Clip(start.entries)
	start.complete = start.complete || isWhole
	for _, object := range more {
		e, err := encode(object, object.GetCreationTimestamp().Time)
		if err != nil {
			return nil, output.Stored{}, fmt.Errorf("encoding %s: %w", object.GetName(), err)
		}
		start.entries = append(start.entries, e)
		start.revision = max(start.revision+1, revision(now().UnixMicro()))
	}
	stored, err := storedOf(start.entries)
	if err != nil {
		return nil, output.Stored{}, err
	}
	s.store.lead(start)
	return newOutput(s.store, s.snapshot, stored.Objects(), now), stored, nil
}
