package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Restore makes a new leader's Output, which must then be Run, and gives the objects that it starts with. They are those
// of the snapshot, or of the Store where that is newer. The sink's objects in the cluster stand in for what both lack.
// last is what the last leader did with those.
func Restore(ctx context.Context, store *Store, snapshot *Snapshot, written output.Stored, last lease.ObjectsState) (*Output, output.Stored, error) {
	saved, err := snapshot.read(ctx)
	if err != nil {
		return nil, output.Stored{}, err
	}
	return restoreFrom(saved.over(store.state()), store, snapshot, written, last)
}

func restoreFrom(saved state, store *Store, snapshot *Snapshot, written output.Stored, last lease.ObjectsState) (*Output, output.Stored, error) {
	if last == lease.ObjectsNone { // Any that is there is a stray.
		written = output.Stored{Foreign: written.Foreign}
	}
	start, err := startingState(time.Now(), saved, written, last == lease.ObjectsWritten)
	if err != nil {
		return nil, output.Stored{}, err
	}
	stored, err := storedOf(start.entries)
	if err != nil {
		return nil, output.Stored{}, err
	}
	stored.Foreign = written.Foreign
	restoreWorkloadNames(stored, written)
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

// restoreWorkloadNames gives back the label that entries lack when they are served, or each object would be written again.
func restoreWorkloadNames(served, written output.Stored) {
	names := map[key]string{}
	for _, entry := range written.WorkloadEntries {
		names[keyOf(entry)] = entry.Labels[translate.LabelWorkloadName]
	}
	for _, entry := range served.WorkloadEntries {
		if name := names[keyOf(entry)]; name != "" {
			metav1.SetMetaDataLabel(&entry.ObjectMeta, translate.LabelWorkloadName, name)
		}
	}
}
