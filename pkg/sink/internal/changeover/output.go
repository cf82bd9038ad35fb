package changeover

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// An istiod that has lost its connection is back within seconds.
	reconnectsWithin = 15 * time.Second
	// After an outage of the sink its backoff can reach minutes.
	reconnectsAfterOutage = 4 * time.Minute
)

// Writer is the output that writes objects to the cluster.
type Writer interface {
	output.Output
	HasObjects() bool
}

// Output implements output.Output. The Writer runs in every phase, since its watch tells of other people's ServiceEntries.
type Output struct {
	Writer
	served *mcp.Output
	now    func() time.Time
	// clients gives those that are connected by MCP, and ask as istiod does.
	clients func(time.Time) []lease.Istiod

	mu      sync.Mutex
	phase   phase
	istiods []lease.Istiod
	// unusedAt is when no istiod can be on its way back any more.
	unusedAt time.Time
}

// New joins the two outputs of a sink whose spec chooses one. It goes on from what the last leader did with the objects.
func New(served *mcp.Output, writer Writer, chosen sinks.Output, last lease.ObjectsState, clients func(time.Time) []lease.Istiod, now func() time.Time) *Output {
	return &Output{
		Writer:   writer,
		served:   served,
		now:      now,
		clients:  clients,
		phase:    firstPhase(now(), chosen, last, writer.HasObjects()),
		unusedAt: now().Add(reconnectsAfterOutage),
	}
}

// Advance implements output.Output. It moves on to the next phase, if that is due.
func (o *Output) Advance(spec sinks.IstioSinkSpec, cluster *clusterview.View) bool {
	o.served.Advance(o.Writer.Holds)
	o.mu.Lock()
	defer o.mu.Unlock()
	now := o.now()
	clients := o.clients(now)
	if len(clients) > 0 {
		o.unusedAt = now.Add(reconnectsWithin)
	}
	// istiod can't authenticate, so those that only pose as one are told by their address.
	o.istiods = slices.DeleteFunc(clients, func(client lease.Istiod) bool { return !cluster.MayBeIstiod(client.Address) })
	before := o.phase
	o.phase = before.next(now, facts{
		output:     spec.Output,
		retired:    spec.RetiredOutput,
		istiods:    o.istiods,
		hasObjects: o.HasObjects(),
		hasPending: o.Writer.Status().Pending > 0 || !o.served.Complete(),
	})
	return o.phase.objects != before.objects && o.phase.objects != lease.ObjectsWritten
}

func (o *Output) currentPhase() phase {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.phase
}

// Set implements output.Target. Retired objects go in the same steps as any that are no longer wanted.
func (o *Output) Set(service string, wanted output.Wanted, cause output.Cause) {
	o.served.Set(service, wanted)
	if !o.currentPhase().writes() {
		wanted = output.Wanted{Elsewhere: wanted.All()}
	}
	o.Writer.Set(service, wanted, cause)
}

// Holds implements output.Target.
func (o *Output) Holds(service, namespace string) bool {
	return o.served.Holds(service, namespace) || o.Writer.Holds(service, namespace)
}

// LimitsLists implements output.Target. Both outputs have the same objects for as long as any is in the cluster.
func (o *Output) LimitsLists() bool { return o.currentPhase().objects != lease.ObjectsNone }

// AwaitsCatalog implements output.Target.
func (o *Output) AwaitsCatalog() bool { return !o.served.Complete() }

// MarkComplete implements output.Target.
func (o *Output) MarkComplete() { o.served.MarkComplete() }

// IsWritten implements output.Output.
func (o *Output) IsWritten(service, namespace string) bool {
	return o.served.IsWritten(service) && o.Writer.IsWritten(service, namespace)
}

// Waiting implements output.Output. A change that waits in both outputs counts once.
func (o *Output) Waiting() map[string]int {
	waiting := o.served.Waiting()
	for service, count := range o.Writer.Waiting() {
		waiting[service] = max(waiting[service], count)
	}
	return waiting
}

// SetPaused implements output.Output.
func (o *Output) SetPaused(paused bool) {
	o.served.SetPaused(paused)
	o.Writer.SetPaused(paused)
}

// Run implements output.Output.
func (o *Output) Run(ctx context.Context) {
	var saving sync.WaitGroup
	defer saving.Wait()
	saving.Go(func() { o.served.Run(ctx) })
	o.Writer.Run(ctx)
}

// Drain implements output.Output.
func (o *Output) Drain(ctx context.Context) error {
	return errors.Join(o.served.Drain(ctx), o.Writer.Drain(ctx))
}

// Status implements output.Output.
func (o *Output) Status() output.Status {
	status := o.Writer.Status()
	served := o.served.Status()
	if status.Failure.Reason == "" {
		status.Failure = served.Failure
	}
	status.Problems = append(status.Problems, served.Problems...)
	status.Pending += served.Pending

	o.mu.Lock()
	defer o.mu.Unlock()
	now := o.now()
	isUnused := now.After(o.unusedAt) && len(o.clients(now)) == 0
	status.MCP = &lease.MCPReport{Istiods: o.istiods, Objects: o.phase.objects, Unused: isUnused}
	return status
}
