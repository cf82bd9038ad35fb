package adapter

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// partsAtOnce bounds the parts of one message that are under way.
const partsAtOnce = 8

// timerSlack lets resyncs go a few at a time. To wake up for one costs more than to send it.
const timerSlack = 200 * time.Millisecond

func (a *Adapter) due(ctx context.Context) (messages []*outbox.Message, later <-chan time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	for message, ok := a.outbox.Next(now); ok; message, ok = a.outbox.Next(now) {
		messages = append(messages, message)
	}
	if at, ok := a.outbox.NextAt(); ok {
		later = time.After(max(at.Sub(now), timerSlack))
	}
	if dropped := a.outbox.TakeDropped(); dropped > 0 {
		droppedMetric.Add(ctx, dropped)
		logging.FromContext(ctx).Warnw("Gave up on events", "count", dropped)
	}
	return messages, later
}

func (a *Adapter) send(ctx context.Context, message *outbox.Message) {
	eventType := message.Envelope.Type
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "send "+eventType, trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithAttributes(attribute.String("cloudevents.event_subject", events.Escape(message.Envelope.Subject))))
	defer span.End()
	if message.IsRetry() {
		retriesMetric.Add(ctx, 1)
	}

	err := a.sendParts(ctx, message)
	if ctx.Err() != nil {
		return
	}
	outcome := "delivered"
	if err != nil {
		outcome = "failed"
		span.SetStatus(codes.Error, err.Error())
	}
	eventsMetric.Add(ctx, 1, eventType, outcome)
	a.mu.Lock()
	defer a.unlockAndWake()
	a.outbox.Done(time.Now(), message, err == nil)
	if err != nil && a.failure == nil {
		a.failingSince = time.Now()
		logging.FromContext(ctx).Warnw("Events are failing", "type", eventType, zap.Error(err))
	}
	a.failure = err
}

// sendParts tries every part even where one fails: a Broker's error may be about another subscriber.
func (a *Adapter) sendParts(ctx context.Context, message *outbox.Message) error {
	keys, err := a.config.Keys()
	if err != nil {
		return err
	}
	parts, err := message.Events(a.config.Source, keys)
	if err != nil {
		return err
	}
	var sending errgroup.Group
	sending.SetLimit(partsAtOnce)
	for _, part := range parts {
		sending.Go(func() error { return a.config.Send(ctx, part) })
	}
	return sending.Wait()
}
