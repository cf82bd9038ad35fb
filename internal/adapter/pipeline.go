package adapter

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/adapter/watch"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/internal/wake"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// partsAtOnce bounds the parts of one message that are under way.
const partsAtOnce = 8

// timerSlack lets repeats go a few at a time. To wake up for one costs more than to send it.
const timerSlack = 200 * time.Millisecond

// Config is what a Pipeline needs.
type Config struct {
	Consul  consul.Config
	Watches sources.Watches
	// Source is the events' source attribute.
	Source string
	// Keys gives the keys to sign with, if any.
	Keys func() (events.Keys, error)
	// Send delivers one event. It is called from many goroutines.
	Send func(context.Context, event.Event) error
}

// Pipeline is a watcher that fills an outbox, and a loop that empties it.
type Pipeline struct {
	config  Config
	Watcher *watch.Watcher
	wake    wake.Signal

	mu     sync.Mutex
	outbox *outbox.Outbox
	// started means that everything has been read once.
	started bool
	// failure is why sends have failed since failingSince, with none that went through.
	failure      error
	failingSince time.Time
}

// NewPipeline makes a pipeline whose sequences are above the floor.
func NewPipeline(config Config, floor events.Sequence) *Pipeline {
	watches := config.Watches.WithDefaults()
	p := &Pipeline{config: config, wake: wake.New(), outbox: outbox.New(outbox.Config{
		Filter: watch.Select(watches.Services).Hash(), Resync: watches.ResyncPeriod.Duration, Floor: floor, Random: rand.Float64,
	})}
	p.Watcher = watch.New(config.Consul, watches, p.tell)
	return p
}

// Run watches and sends until the context ends.
func (p *Pipeline) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { p.Watcher.Run(ctx) })
	for {
		messages, later := p.due(ctx)
		for _, message := range messages {
			work.Go(func() { p.send(ctx, message) })
		}
		select {
		case <-ctx.Done():
			return
		case <-p.wake:
		case <-later:
		}
	}
}

// tell runs a change of the outbox, and then lets the loop look at it.
func (p *Pipeline) tell(change func(*outbox.Outbox, time.Time)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(p.outbox, time.Now())
	p.wake.Raise()
}

func (p *Pipeline) due(ctx context.Context) (messages []*outbox.Message, later <-chan time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	for message, ok := p.outbox.Next(now); ok; message, ok = p.outbox.Next(now) {
		messages = append(messages, message)
	}
	if at, ok := p.outbox.NextAt(); ok {
		later = time.After(max(at.Sub(now), timerSlack))
	}
	if dropped := p.outbox.TakeDropped(); dropped > 0 {
		droppedMetric.Add(ctx, dropped)
		logging.FromContext(ctx).Warnw("Gave up on events", "count", dropped)
	}
	return messages, later
}

func (p *Pipeline) send(ctx context.Context, message *outbox.Message) {
	eventType := message.Envelope.Type
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "send "+eventType, trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithAttributes(attribute.String("cloudevents.event_subject", events.Escape(message.Envelope.Subject))))
	defer span.End()
	if message.IsRetry() {
		retriesMetric.Add(ctx, 1)
	}

	err := p.sendParts(ctx, message)
	if ctx.Err() != nil {
		return
	}
	outcome := "delivered"
	if err != nil {
		outcome = "failed"
		span.SetStatus(codes.Error, err.Error())
	}
	eventsMetric.Add(ctx, 1, eventType, outcome)
	p.tell(func(o *outbox.Outbox, now time.Time) {
		o.Done(now, message, err == nil)
		if err != nil && p.failure == nil {
			p.failingSince = now
			logging.FromContext(ctx).Warnw("Events are failing", "type", eventType, zap.Error(err))
		}
		p.failure = err
	})
}

// sendParts tries every part even where one fails: a Broker's error may be about another subscriber.
func (p *Pipeline) sendParts(ctx context.Context, message *outbox.Message) error {
	keys, err := p.config.Keys()
	if err != nil {
		return err
	}
	parts, err := message.Events(p.config.Source, keys)
	if err != nil {
		return err
	}
	var sending errgroup.Group
	sending.SetLimit(partsAtOnce)
	for _, part := range parts {
		sending.Go(func() error { return p.config.Send(ctx, part) })
	}
	return sending.Wait()
}
