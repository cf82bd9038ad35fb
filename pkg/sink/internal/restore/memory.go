// Package restore says what a new leader reads, and which of it wins.
//
// There are two memories. The objects are the sink's store of the catalog, and the Notes on the Lease hold the little
// that no object can tell. Each service is restored whole from the first of these that has it:
//
//  1. The backlog in the Notes, while the sink is still paused. Once the pause has ended, the objects may be newer.
//  2. What MCP served, where the pod serves MCP. That is the snapshot, or the pod's own copy where that is newer.
//  3. The objects in the cluster, unless they have been retired.
//
// Where a service was caught between two steps, what callers are given wins: the hosts that are exported, and the
// endpoints that those route. The first event for a service replaces all that was restored of its instances.
package restore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/changeover"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Memory is all that a new leader has read.
type Memory struct {
	Notes Notes
	// InCluster has the objects of the sink's namespace, and of those teams that can be read.
	InCluster output.Stored
	// Served is nil unless the pod serves MCP. Clients then gives those that are connected.
	Served  *mcp.Served
	Clients func(time.Time) []lease.Istiod
}

// Start is what the leader is to work with.
type Start struct {
	Now    func() time.Time
	Config pipeline.Config
	Spec   sinks.IstioSinkSpec
	// NewWriter is called once nothing can fail any more.
	NewWriter func() changeover.Writer
}

// Restored is a data path that is whole. Its output must be Run.
type Restored struct {
	Pipeline *pipeline.Pipeline
	Output   output.Output
	// Objects counts those that were believed.
	Objects int
}

// Restore builds the data path from what the last leader left.
func (m Memory) Restore(ctx context.Context, start Start) (Restored, error) {
	// A leader that didn't serve MCP has written all the objects.
	last := cmp.Or(m.Notes.Objects, lease.ObjectsWritten)
	believed := m.InCluster
	var served *mcp.Output
	if m.Served != nil {
		var err error
		isWhole := last == lease.ObjectsWritten && len(m.InCluster.ServiceEntries) > 0
		served, believed, err = m.Served.Lead(start.Now, m.unserved(last), isWhole)
		if err != nil {
			return Restored{}, err
		}
		believed.Foreign = m.InCluster.Foreign
	}
	if start.Spec.Paused {
		believed = m.withBacklog(ctx, believed)
	}

	writer := start.NewWriter()
	restored := Restored{Output: writer, Objects: len(believed.ServiceEntries) + len(believed.WorkloadEntries)}
	if served != nil {
		restored.Output = changeover.New(served, writer, start.Spec.Output, last, m.Clients, start.Now)
	}
	restored.Output.SetPaused(start.Spec.Paused)
	restored.Pipeline = pipeline.Restore(start.Now(), start.Config, m.Notes.Checkpoint, believed, restored.Output)
	restored.Pipeline.SetPaused(start.Now(), start.Spec.Paused)
	return restored, nil
}

// unserved gives the cluster's objects of the services that MCP lacks. After their retirement any that is there is a stray.
func (m Memory) unserved(last lease.ObjectsState) []output.Object {
	served := m.Served.Services()
	return slices.DeleteFunc(m.InCluster.Objects(), func(object output.Object) bool {
		return last == lease.ObjectsNone || served.Has(translate.ServiceOf(object))
	})
}

func (m Memory) withBacklog(ctx context.Context, believed output.Stored) output.Stored {
	ahead, err := backlog.Apply(m.Notes.Backlog, believed)
	if err != nil {
		logging.FromContext(ctx).Warnw("The changes that waited in a pause can't be read, so they wait for the next resync", zap.Error(err))
		return believed
	}
	return ahead
}
