package changeover

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// An istiod that has lost its connection is back within seconds. After an outage of the sink its backoff can reach minutes.
const reconnectsWithin, reconnectsAfterOutage = 15 * time.Second, 4 * time.Minute

// Writer is the output that writes objects to the cluster.
type Writer interface {
	output.Output
	HasObjects() bool
}

// Output implements output.Output. Set, Advance, Objects, NoteClient and IsUnused need the caller's lock.
type Output struct {
	// Served is the MCP output.
	Served *mcp.Output
	// writer runs in every phase, since its watch tells of other people's ServiceEntries.
	writer Writer
	phase  phase
	// unusedAt is when no istiod can be on its way back any more.
	unusedAt time.Time
}

// New joins the two outputs of a sink whose spec chooses one. It goes on from what the last leader did with the objects.
func New(now time.Time, served *mcp.Output, writer Writer, chosen sinks.Output, last lease.ObjectsState) *Output {
	return &Output{Served: served, writer: writer, phase: firstPhase(now, chosen, last, writer.HasObjects()), unusedAt: now.Add(reconnectsAfterOutage)}
}

// HasObjects reports whether the entries must keep a form that suits the API server.
func (o *Output) HasObjects() bool { return o.phase.objects != lease.ObjectsNone }

// Objects tells what becomes of the objects in the cluster.
func (o *Output) Objects() lease.ObjectsState { return o.phase.objects }

// NoteClient records that something that may be an istiod is connected.
func (o *Output) NoteClient(now time.Time) { o.unusedAt = now.Add(reconnectsWithin) }

// IsUnused reports whether MCP can end without stranding an istiod.
func (o *Output) IsUnused(now time.Time) bool { return now.After(o.unusedAt) }

// Advance moves on to the next phase, if that is due. It reports whether every service must be Set again.
func (o *Output) Advance(now time.Time, spec sinks.IstioSinkSpec, istiods []lease.Istiod) bool {
	before := o.phase
	o.phase = before.next(now, facts{
		output: spec.Output, retired: spec.RetiredOutput, istiods: istiods,
		hasObjects: o.writer.HasObjects(), hasPending: o.writer.Status().Pending > 0 || !o.Served.Complete(),
	})
	return o.phase.objects != before.objects && o.phase.objects != lease.ObjectsWritten
}

// Set implements output.Output.
func (o *Output) Set(service string, objects []output.Object, cause output.Cause) {
	if o.Served.Set(service, objects, cause); !o.phase.writes() {
		objects = nil
	}
	o.writer.Set(service, objects, cause)
}

// IsWritten implements output.Output.
func (o *Output) IsWritten(service, namespace string) bool {
	return o.Served.IsWritten(service, namespace) && o.writer.IsWritten(service, namespace)
}

// Waiting implements output.Output. A change that waits in both outputs counts once.
func (o *Output) Waiting() map[string]int {
	waiting := o.Served.Waiting()
	for service, count := range o.writer.Waiting() {
		waiting[service] = max(waiting[service], count)
	}
	return waiting
}

// SetPaused implements output.Output.
func (o *Output) SetPaused(paused bool) {
	o.Served.SetPaused(paused)
	o.writer.SetPaused(paused)
}

// Run implements output.Output.
func (o *Output) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { o.Served.Run(ctx) })
	o.writer.Run(ctx)
}

// Status implements output.Output.
func (o *Output) Status() output.Status {
	served, written := o.Served.Status(), o.writer.Status()
	return output.Status{
		Failure:  cmp.Or(written.Failure, served.Failure),
		Problems: append(written.Problems, served.Problems...),
		Pending:  written.Pending + served.Pending,
	}
}

// Settled implements output.Output.
func (o *Output) Settled() bool { return o.Served.Settled() && o.writer.Settled() }
