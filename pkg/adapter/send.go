package adapter

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/delivery"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// partsAtOnce bounds the parts of one message that are under way.
const partsAtOnce = 8

// timerSlack lets resyncs go a few at a time. To wake up for one costs more than to send it.
const timerSlack = 200 * time.Millisecond

// deliver empties the outbox until the context ends.
func (a *Adapter) deliver(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.logDelivery(ctx) })
	for {
		messages, later := a.due(ctx)
		for _, message := range messages {
			work.Go(func() { a.send(ctx, message) })
		}
		select {
		case <-ctx.Done():
			return
		case <-a.changed:
		case <-later:
		}
	}
}

func (a *Adapter) due(ctx context.Context) (messages []*outbox.Message, later <-chan time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	for message, ok := a.outbox.Next(now); ok; message, ok = a.outbox.Next(now) {
		messages = append(messages, message)
	}
	if at, ok := a.outbox.NextAt(now); ok {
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

	result := a.sendParts(ctx, message)
	if ctx.Err() != nil {
		return
	}
	outcome := "delivered"
	if result.Err != nil {
		outcome = "failed"
		span.SetStatus(codes.Error, result.Err.Error())
		logging.FromContext(ctx).Debugw("A send failed", "type", eventType, "subject", events.Escape(message.Envelope.Subject), zap.Error(result.Err))
	}
	eventsMetric.Add(ctx, 1, eventType, outcome)
	a.mu.Lock()
	defer a.unlockAndWake()
	a.outbox.Done(time.Now(), message, result)
}

// sendParts tries every part even where one fails, since a Broker's error may be about another subscriber.
// Only a Retry-After stops it.
func (a *Adapter) sendParts(ctx context.Context, message *outbox.Message) outbox.Result {
	keys, err := a.config.Keys()
	if err != nil {
		return outbox.Result{Outcome: outbox.Failed, Err: err}
	}
	parts, err := message.Events(a.config.Source, keys)
	if err != nil {
		return outbox.Result{Outcome: outbox.Refused, Err: err}
	}
	ctx = delivery.WithTimeout(ctx, message.Timeout(1+(len(parts)-1)/partsAtOnce))
	var sending errgroup.Group
	var askedToWait atomic.Pointer[outbox.Result]
	sending.SetLimit(partsAtOnce)
	for _, part := range parts {
		sending.Go(func() error {
			if askedToWait.Load() != nil {
				return nil
			}
			if err := lease.Check(ctx); err != nil {
				return err
			}
			result := resultOf(a.config.Send(ctx, part))
			if result.RetryAfter > 0 {
				askedToWait.Store(&result)
			}
			return result.Err
		})
	}
	err = sending.Wait()
	if result := askedToWait.Load(); result != nil {
		return *result
	}
	return resultOf(err)
}

func resultOf(err error) outbox.Result {
	answer, answered := errors.AsType[*delivery.StatusError](err)
	switch {
	case err == nil:
		return outbox.Result{}
	case errors.Is(err, delivery.ErrTimeout), errors.Is(err, context.DeadlineExceeded), answered && answer.IsTimeout():
		return outbox.Result{Outcome: outbox.TimedOut, Err: err}
	case answered && answer.IsOverload():
		return outbox.Result{Outcome: outbox.Overloaded, Err: err, RetryAfter: answer.RetryAfter}
	case answered && answer.IsAboutEvent():
		return outbox.Result{Outcome: outbox.Refused, Err: err}
	}
	return outbox.Result{Outcome: outbox.Failed, Err: err}
}
