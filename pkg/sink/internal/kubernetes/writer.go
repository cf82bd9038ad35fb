// Package kubernetes is the sink's use of the API server. Its Writer is the output that puts the wanted objects there,
// where istiod reads them.
package kubernetes

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

var (
	writesMetric  = telemetry.NewCounter("sink.writes", "Writes to the API server.", "kind", "verb", "outcome")
	latencyMetric = telemetry.NewSeconds("sink.observation_to_write", "Seconds from when the adapter sees a change in Consul until the sink has written it.")
)

// Writer implements output.Output. It watches the namespaces, and makes the writes that its Scheduler asks for.
type Writer struct {
	*Scheduler
	client  Client
	foreign chan []output.Foreign
	// watching lasts as long as the watches may.
	watching context.Context

	watchesMu sync.Mutex
	watches   map[string]*namespaceWatch
}

// NewWriter makes the writer of the named IstioSink, which watches the listed namespaces until the context ends.
func NewWriter(ctx context.Context, client Client, sink types.NamespacedName, listings []output.Listing) *Writer {
	withTimers := func(queue workqueue.TypedInterface[string]) Queue {
		return workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[string]{Queue: queue})
	}
	w := &Writer{
		Scheduler: NewScheduler(sink, listings, time.Now, withTimers),
		client:    client,
		foreign:   make(chan []output.Foreign),
		watching:  ctx,
		watches:   map[string]*namespaceWatch{},
	}
	context.AfterFunc(ctx, w.Queue.ShutDown)
	for _, listing := range listings {
		w.watch(listing)
	}
	return w
}

// Run implements output.Output. The context must end with that of NewWriter.
func (w *Writer) Run(ctx context.Context) {
	var writing sync.WaitGroup
	defer writing.Wait()
	for {
		service, isShutDown := w.Queue.Get()
		if isShutDown || !w.awaitTurn(ctx) {
			return
		}
		for _, write := range w.Begin(service) {
			writing.Go(func() { w.write(ctx, write) })
		}
	}
}

// awaitTurn is false if the context ends first.
func (w *Writer) awaitTurn(ctx context.Context) bool {
	for ctx.Err() == nil {
		changed := w.changed.Next()
		wait, isPaused := w.Opens()
		var opened <-chan time.Time
		switch {
		case isPaused:
		case wait <= 0:
			return true
		default:
			opened = time.After(wait)
		}
		select {
		case <-changed:
		case <-opened:
		case <-ctx.Done():
		}
	}
	return false
}

func (w *Writer) write(ctx context.Context, write Write) {
	kind := string(write.Key.Kind)
	verb := string(write.Verb)
	ctx, span := otel.Tracer(telemetry.Scope).Start(trace.ContextWithSpanContext(ctx, write.Cause.Span), verb+" "+kind,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("k8s.object.name", write.Key.Name)))
	defer span.End()

	answer, err := w.client.In(write.Key.Namespace).write(ctx, write)
	isNews := w.Done(write, answer, err)
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
		writesMetric.Add(ctx, 1, kind, verb, "failed")
		level := zap.DebugLevel // A failure that lasts is logged as the service's problem.
		if isNews {
			level = zap.WarnLevel
		}
		logging.FromContext(ctx).Logw(level, "A write failed", "verb", verb, "kind", kind, "namespace", write.Key.Namespace, "name", write.Key.Name, zap.Error(err))
		return
	}
	writesMetric.Add(ctx, 1, kind, verb, "ok")
	if !write.Cause.Observed.IsZero() {
		latencyMetric.Record(ctx, max(time.Since(write.Cause.Observed), 0).Seconds())
	}
	logging.FromContext(ctx).Debugw("Wrote", "verb", verb, "kind", kind, "namespace", write.Key.Namespace, "name", write.Key.Name)
}

// Drain implements output.Output. A leader whose Lease has expired can write nothing more.
func (w *Writer) Drain(ctx context.Context) error {
	if !broadcast.Await(ctx, w.changed.Next, func() bool { return w.IsSettled() || lease.Check(ctx) != nil }) {
		return ctx.Err()
	}
	return nil
}

// Join implements output.Output.
func (w *Writer) Join(listing output.Listing, restore func()) {
	w.Scheduler.Join(listing, restore)
	w.watch(listing)
}

func (w *Writer) watch(listing output.Listing) {
	w.watchesMu.Lock()
	defer w.watchesMu.Unlock()
	w.watches[listing.Namespace] = watchNamespace(w.watching, w.client.In(listing.Namespace), listing.Versions, w.Scheduler, w.foreign)
}

// Leave implements output.Output.
func (w *Writer) Leave(namespace string) {
	w.watchesMu.Lock()
	watch := w.watches[namespace]
	delete(w.watches, namespace)
	w.watchesMu.Unlock()
	watch.stop() // First, or it would fill the namespace again.
	w.Scheduler.Leave(namespace)
}

// Foreign implements output.Output.
func (w *Writer) Foreign() <-chan []output.Foreign { return w.foreign }

// Status implements output.Output.
func (w *Writer) Status() output.Status {
	status := w.Scheduler.Status()
	status.Unwatched = map[string]error{}
	w.watchesMu.Lock()
	defer w.watchesMu.Unlock()
	for namespace, watch := range w.watches {
		if err := watch.err(); err != nil {
			status.Unwatched[namespace] = err
		}
	}
	if err := status.Unwatched[w.client.namespace]; err != nil {
		status.Failure = ConditionOf(err)
	}
	return status
}
