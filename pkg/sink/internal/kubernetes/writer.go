// Package kubernetes is the output that writes the desired objects to the API server, where istiod reads them.
package kubernetes

import (
	"cmp"
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

var (
	writesMetric  = telemetry.NewCounter("sink.writes", "Writes to the API server.", "kind", "verb", "outcome")
	latencyMetric = telemetry.NewSeconds("sink.observation_to_write", "Seconds from when the adapter sees a change in Consul until the sink has written it.")
)

// Writer implements output.Output. It watches the namespaces, and makes the writes that its Scheduler asks for.
type Writer struct {
	client    Client
	onForeign func([]output.Foreign)
	changed   chan struct{}

	mu        sync.Mutex
	scheduler *Scheduler
	// versions are where each namespace's watches begin.
	versions    map[string]map[Kind]string
	watchErrors map[watched]error
	paused      bool
}

type watched struct {
	namespace string
	kind      Kind
}

// NewWriter makes the writer of the named IstioSink. It calls onForeign with no lock held, so that may call Set.
func NewWriter(client Client, sink types.NamespacedName, snapshot Snapshot, onForeign func([]output.Foreign)) *Writer {
	return &Writer{
		client: client, versions: map[string]map[Kind]string{sink.Namespace: snapshot.versions}, onForeign: onForeign, changed: make(chan struct{}, 1),
		scheduler: NewScheduler(sink, snapshot.Objects), watchErrors: map[watched]error{},
	}
}

// unlockAndWake ends a change, and has Run look at it.
func (w *Writer) unlockAndWake() {
	w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Set implements output.Output.
func (w *Writer) Set(service string, objects []output.Object, cause output.Cause) {
	w.mu.Lock()
	defer w.unlockAndWake()
	w.scheduler.Set(service, objects, cause)
}

// SetPaused implements output.Output.
func (w *Writer) SetPaused(paused bool) {
	w.mu.Lock()
	defer w.unlockAndWake()
	w.paused = paused
}

// Status implements output.Output.
func (w *Writer) Status() output.Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	status := output.Status{Problems: w.scheduler.Problems(), Pending: w.scheduler.Pending()}
	if err := cmp.Or(w.watchError(w.client.namespace), w.scheduler.Outage()); err != nil {
		status.Failure = ConditionOf(err)
	}
	return status
}

func (w *Writer) watchError(namespace string) error {
	return cmp.Or(w.watchErrors[watched{namespace, ServiceEntry}], w.watchErrors[watched{namespace, WorkloadEntry}])
}

// Waiting implements output.Output.
func (w *Writer) Waiting() map[string]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scheduler.Waiting()
}

// HasObjects reports whether the cluster has any object of the sink's.
func (w *Writer) HasObjects() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scheduler.HasObjects()
}

// Run implements output.Output.
func (w *Writer) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { w.Watch(ctx, w.client.namespace) })
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		writes, later := w.due()
		for _, write := range writes {
			work.Go(func() { w.write(ctx, write) })
		}
		select {
		case <-ctx.Done():
			return
		case <-w.changed:
		case <-later:
		case <-tick.C:
			if w.mu.Lock(); !w.paused { // A failure that isn't retried says nothing of how long it lasts.
				w.scheduler.Tick(time.Now())
			}
			w.mu.Unlock()
		}
	}
}

func (w *Writer) due() (writes []Write, later <-chan time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.paused {
		return nil, nil
	}
	now := time.Now()
	for write, ok := w.scheduler.Next(now); ok; write, ok = w.scheduler.Next(now) {
		writes = append(writes, write)
	}
	if at, ok := w.scheduler.NextAt(now); ok {
		later = time.After(at.Sub(now))
	}
	return writes, later
}

func (w *Writer) write(ctx context.Context, write Write) {
	kind, verb := string(write.Key.Kind), string(write.Verb)
	ctx, span := otel.Tracer(telemetry.Scope).Start(trace.ContextWithSpanContext(ctx, write.Cause.Span), verb+" "+kind,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("k8s.object.name", write.Key.Name)))
	defer span.End()

	answer, err := w.client.In(write.Key.Namespace).write(ctx, write)
	w.mu.Lock()
	isNews := w.scheduler.Done(time.Now(), write, answer, err)
	w.unlockAndWake()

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

func (w *Writer) handler(ctx context.Context, of watched) Handler {
	observe := func(record func() []output.Foreign) {
		var claims []output.Foreign
		if w.mu.Lock(); ctx.Err() == nil { // Or it would fill a namespace that has been closed.
			claims = record()
		}
		w.unlockAndWake()
		if len(claims) > 0 {
			w.onForeign(claims)
		}
	}
	return Handler{
		Listed: func(objects []output.Object, resourceVersion string) {
			observe(func() []output.Foreign {
				delete(w.watchErrors, of)
				return w.scheduler.ObserveList(of.namespace, of.kind, objects, resourceVersion)
			})
		},
		Changed: func(object output.Object) {
			observe(func() []output.Foreign { return w.scheduler.Observe(object) })
		},
		Deleted: func(object output.Object) {
			observe(func() []output.Foreign { return w.scheduler.ObserveDeleted(KeyOf(object), object.GetResourceVersion()) })
		},
		Failed: func(err error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			err = entriesError(of.kind, err)
			if known := w.watchErrors[of]; known == nil || known.Error() != err.Error() {
				logging.FromContext(ctx).Warnw("Watching failed", "kind", of.kind, "namespace", of.namespace, zap.Error(err))
			}
			w.watchErrors[of] = err
		},
	}
}
