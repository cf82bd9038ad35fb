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
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/delivery"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// partsAtOnce bounds the parts of one message that are in flight.
	partsAtOnce = 8
	// timerSlack lets resyncs go a few at a time. To wake up for one costs more than to send it.
	timerSlack = 200 * time.Millisecond
)

// sender gives the outbox its lock, its clock and its I/O. It is the watcher's Handler.
type sender struct {
	config Config
	// woken has run look at the outbox, and changed tells that its status may differ.
	woken   clock.Signal
	changed func()

	mu     sync.Mutex
	outbox *outbox.Outbox
}

func (s *sender) edit(change func(now time.Time)) {
	s.mu.Lock()
	change(time.Now())
	s.mu.Unlock()
	s.woken.Raise()
	s.changed()
}

// SetOrigin implements watch.Handler.
func (s *sender) SetOrigin(origin events.Origin) {
	s.edit(func(time.Time) { s.outbox.SetOrigin(origin) })
}

// List implements watch.Handler.
func (s *sender) List(names sets.Set[string], asOf time.Time) {
	s.edit(func(now time.Time) { s.outbox.List(now, names, asOf) })
}

// Observe implements watch.Handler.
func (s *sender) Observe(name string, state outbox.State) {
	s.edit(func(now time.Time) { s.outbox.Observe(now, name, state) })
}

// MarkUnreadable implements watch.Handler.
func (s *sender) MarkUnreadable(name string) {
	s.edit(func(time.Time) { s.outbox.MarkUnreadable(name) })
}

// Suspend implements watch.Handler.
func (s *sender) Suspend() {
	s.edit(func(time.Time) { s.outbox.Suspend() })
}

// Notify implements watch.Handler.
func (s *sender) Notify(notifications []outbox.Notification) {
	s.edit(func(now time.Time) {
		for _, notification := range notifications {
			s.outbox.Notify(now, notification)
		}
	})
}

func (s *sender) raiseFloor(floor events.Sequence) {
	s.edit(func(time.Time) { s.outbox.RaiseFloor(floor) })
}

func (s *sender) takeOver() { s.edit(s.outbox.TakeOver) }

func (s *sender) reserve(period time.Duration) events.Sequence {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outbox.Reserve(time.Now(), period)
}

func (s *sender) status() (outbox.Stats, outbox.Failures) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outbox.Stats(), s.outbox.Failures(time.Now())
}

// run empties the outbox until the context ends.
func (s *sender) run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	for {
		messages, next := s.takeDue(ctx)
		for _, message := range messages {
			work.Go(func() { s.send(ctx, message) })
		}
		if len(messages) > 0 {
			s.changed() // They may be late before they are answered.
		}
		if !clock.Await(ctx, s.woken, next) {
			return
		}
	}
}

// takeDue gives what is to be sent now, and when to ask again.
func (s *sender) takeDue(ctx context.Context) (messages []*outbox.Message, next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for message, ok := s.outbox.Next(now); ok; message, ok = s.outbox.Next(now) {
		messages = append(messages, message)
	}
	if at, ok := s.outbox.NextAt(now); ok {
		next = clock.Latest(at, now.Add(timerSlack))
	}
	dropped := s.outbox.TakeDropped()
	if dropped > 0 {
		droppedMetric.Add(ctx, dropped)
		logging.FromContext(ctx).Warnw("Gave up on events", "count", dropped)
		s.changed()
	}
	return messages, next
}

func (s *sender) send(ctx context.Context, message *outbox.Message) {
	eventType := message.Envelope.Type
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "send "+eventType, trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithAttributes(attribute.String("cloudevents.event_subject", events.Escape(message.Envelope.Subject))))
	defer span.End()
	if message.IsRetry() {
		retriesMetric.Add(ctx, 1)
	}

	result := s.sendParts(ctx, message)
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
	s.edit(func(now time.Time) { s.outbox.Done(now, message, result) })
}

// sendParts tries every part even where one fails, since a Broker's error may be about another subscriber.
// Only a Retry-After stops it.
func (s *sender) sendParts(ctx context.Context, message *outbox.Message) outbox.Result {
	keys, err := s.config.Keys()
	if err != nil {
		return outbox.Result{Outcome: outbox.Failed, Err: err}
	}
	parts, err := message.Events(s.config.Source, keys)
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
			result := resultOf(s.config.Send(ctx, part))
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
