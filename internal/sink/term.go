package sink

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/internal/sink/core"
	"github.com/eventingconsul/eventing-consul/internal/sink/ledger"
	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/internal/wake"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const checkpointAnnotation = "consul.knative.dev/checkpoint"

// term is one spell of work, from reading the entries back to giving the Lease up.
type term struct {
	*process
	receiver *receiver
	wake     wake.Signal
	logger   *zap.SugaredLogger

	mu sync.Mutex
	// core is nil until the IstioSink and both kinds of entries are read. Meanwhile the entries gather in found.
	core       *core.Core
	found      map[mirror.Kind]map[string]mirror.Object
	sink       *sinks.IstioSink
	checkpoint ledger.Checkpoint
	faults     map[string]report.Fault // by what failed
	closed     bool
	// deleted stops all writes, which would only fight the garbage collector.
	deleted bool
}

func newTerm(p *process, annotations map[string]string) *term {
	t := &term{
		process: p, wake: wake.New(),
		found: map[mirror.Kind]map[string]mirror.Object{}, faults: map[string]report.Fault{},
	}
	if json.Unmarshal([]byte(annotations[checkpointAnnotation]), &t.checkpoint) != nil {
		t.checkpoint = ledger.Checkpoint{} // With none, a late duplicate can stand until the next repeat.
	}
	t.receiver = newReceiver(p.keyFolders, t)
	return t
}

// Run implements lease.Term.
func (t *term) Run(ctx context.Context) {
	t.logger = logging.FromContext(ctx)
	t.logger.Info("This pod holds the Lease")
	defer t.collectMetrics()()

	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	var work sync.WaitGroup
	t.watchCluster(draining, &work)
	t.writeUntil(draining, ctx.Done(), &work)

	t.locked(func() { t.closed = true })
	t.working.Store(nil)
	deadline := time.AfterFunc(lease.WindDown, stop) // What was acknowledged may still be written.
	defer deadline.Stop()
	t.writeUntil(draining, draining.Done(), &work)
	stop()
	work.Wait()
}

// locked runs a change of the state, and then lets the writer look at it.
func (t *term) locked(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	t.wake.Raise()
}

// writeUntil starts each write when the core allows it. Once the term is closed, it returns when none is left.
func (t *term) writeUntil(ctx context.Context, done <-chan struct{}, work *sync.WaitGroup) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		writes, later, finished := t.dueWrites()
		if finished {
			return
		}
		for _, w := range writes {
			work.Go(func() { t.write(ctx, w) })
		}
		select {
		case <-done:
			return
		case <-t.wake:
		case <-later:
		case <-tick.C:
			t.locked(func() {
				if t.core != nil {
					t.core.Tick(time.Now())
				}
			})
		}
	}
}

func (t *term) dueWrites() (writes []mirror.Write, later <-chan time.Time, finished bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.core == nil || t.deleted {
		return nil, nil, t.closed
	}
	now := time.Now()
	for w, ok := t.core.Mirror.Next(now); ok; w, ok = t.core.Mirror.Next(now) {
		writes = append(writes, w)
	}
	if at, ok := t.core.Mirror.NextAt(now); ok {
		later = time.After(at.Sub(now))
	}
	return writes, later, t.closed && t.core.Mirror.Pending() == 0
}

func (t *term) write(ctx context.Context, w mirror.Write) {
	ctx, span := otel.Tracer(telemetry.Scope).Start(trace.ContextWithSpanContext(ctx, w.Cause.Span), string(w.Verb)+" "+string(w.Key.Kind),
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("k8s.object.name", w.Key.Name)))
	defer span.End()

	answer, err := t.cluster.write(ctx, w)
	t.locked(func() { t.core.Mirror.Done(time.Now(), w, answer, err) })

	if err != nil {
		span.SetStatus(codes.Error, err.Error())
		writesMetric.Add(ctx, 1, string(w.Key.Kind), string(w.Verb), "failed")
		t.logger.Warnw("A write failed", "verb", w.Verb, "kind", w.Key.Kind, "name", w.Key.Name, zap.Error(err))
		return
	}
	writesMetric.Add(ctx, 1, string(w.Key.Kind), string(w.Verb), "ok")
	if !w.Cause.Observed.IsZero() {
		latencyMetric.Record(ctx, max(time.Since(w.Cause.Observed), 0).Seconds())
	}
	t.logger.Debugw("Wrote", "verb", w.Verb, "kind", w.Key.Kind, "name", w.Key.Name)
}

// lists implements keeper.
func (t *term) lists(source string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.core.Ledger.Lists(source)
}

// keep implements keeper.
func (t *term) keep(source string, update events.Update, cause mirror.Cause) (result outcome) {
	t.locked(func() {
		switch {
		case t.closed:
			result = outcomeStopping
		case !t.core.Ledger.Lists(source):
			result = outcomeOtherSource
		case t.core.Apply(time.Now(), source, update, cause):
			result = outcomeApplied
		default:
			result = outcomeStale
		}
	})
	return result
}
