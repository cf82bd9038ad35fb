package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Restore makes a new leader's Output, which must then be Run, and gives the objects that it starts with. They are those
// of the snapshot, or of the Store where that is newer. The sink's objects in the cluster stand in for what both lack.
// wroteAll means that the last leader kept such an object for every entry.
func Restore(ctx context.Context, store *Store, snapshot *Snapshot, written output.Stored, wroteAll bool) (*Output, output.Stored, error) {
	saved, err := snapshot.read(ctx)
	if err != nil {
		return nil, output.Stored{}, err
	}
	start, err := startingState(time.Now(), saved.over(store.state()), written, wroteAll)
	if err != nil {
		return nil, output.Stored{}, err
	}
	stored, err := storedOf(start.entries)
	if err != nil {
		return nil, output.Stored{}, err
	}
	stored.Foreign = written.Foreign
	store.lead(start)
	return newOutput(store, snapshot), stored, nil
}

func startingState(now time.Time, start state, written output.Stored, wroteAll bool) (state, error) {
	services := sets.New[string]()
	for _, e := range start.entries {
		services.Insert(e.service)
	}
	start.entries = slices.Clip(start.entries)
	for _, object := range written.Objects() {
		if services.Has(object.GetAnnotations()[translate.AnnotationService]) {
			continue
		}
		e, err := encode(object, object.GetCreationTimestamp().Time)
		if err != nil {
			return state{}, fmt.Errorf("encoding %s: %w", object.GetName(), err)
		}
		start.entries, start.revision = append(start.entries, e), max(start.revision+1, revision(now.UnixMicro()))
	}
	start.complete = start.complete || wroteAll && len(written.ServiceEntries) > 0
	return start, nil
}
