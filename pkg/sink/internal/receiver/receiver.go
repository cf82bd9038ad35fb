// Package receiver takes CloudEvents over HTTP, and passes on those that a listed source has signed.
package receiver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// maxRequests bounds the memory of the requests being read, whoever sends them.
	maxRequests = 256
	// refusalShownFor is how long a refused event of a listed source is mentioned in status.
	refusalShownFor = 3 * time.Minute
)

var errNoKey = errors.New("the sink has no signing key for this source")

// Handler takes the updates that the receiver has checked.
type Handler interface {
	Lists(source string) bool
	Apply(source string, update events.Update, cause output.Cause) Outcome
}

// Receiver checks each event, and joins parts.
type Receiver struct {
	senders map[string]*sender
	handler Handler
	slots   chan struct{}
	log     refusalLog

	mu        sync.Mutex
	refusal   lease.Condition
	refusedAt time.Time
}

// sender is what the receiver keeps for one listed source.
type sender struct {
	keys  program.KeyFolder
	mu    sync.Mutex
	parts events.Assembler
}

func (s *sender) join(part events.Update, size int) (whole events.Update, complete bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.parts.Add(time.Now(), part, size)
}

// New makes a receiver. keyFolders holds each source's folder of signing keys.
func New(keyFolders map[string]string, handler Handler) *Receiver {
	r := &Receiver{handler: handler, slots: make(chan struct{}, maxRequests), senders: map[string]*sender{}}
	for source, folder := range keyFolders {
		r.senders[source] = &sender{keys: program.KeyFolder{Path: folder}}
	}
	return r
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ctx := otel.GetTextMapPropagator().Extract(request.Context(), propagation.HeaderCarrier(request.Header))
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "receive", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()

	result, err := r.receiveInSlot(w, request, span.SpanContext())
	eventsMetric.Add(ctx, 1, result.name)
	span.SetAttributes(attribute.String("outcome", result.name))
	if err != nil {
		r.log.add(ctx, result, err)
		if result == outcomePanic {
			err = errors.New("the sink failed, and its log has the cause")
		}
		// Knative puts this body into an attribute of a dead letter, so it must be short.
		http.Error(w, fmt.Sprintf("%.160s", err), result.status)
		return
	}
	w.WriteHeader(result.status)
}

func (r *Receiver) receiveInSlot(w http.ResponseWriter, request *http.Request, span trace.SpanContext) (result Outcome, err error) {
	select {
	case r.slots <- struct{}{}:
	default:
		return outcomeBusy, fmt.Errorf("over %d requests are open", maxRequests)
	}
	defer func() {
		<-r.slots
		if cause := recover(); cause != nil {
			result, err = outcomePanic, fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	return r.receive(w, request, span)
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request, span trace.SpanContext) (Outcome, error) {
	if request.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return outcomeWrongMethod, errors.New("events must be POSTed")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, events.MaxEventBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return outcomeTooLarge, fmt.Errorf("an event can have %d bytes at most", events.MaxEventBytes)
	} else if err != nil {
		return outcomeMalformed, fmt.Errorf("reading the request: %w", err)
	}
	if _, found := request.Header["Ce-"]; found { // The SDK panics on it.
		return outcomeMalformed, errors.New("this is no CloudEvent: the header Ce- names no attribute")
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	event, err := cehttp.NewEventFromHTTPRequest(request)
	if err == nil {
		err = event.Validate()
	}
	if err != nil {
		return outcomeMalformed, fmt.Errorf("this is no CloudEvent: %w", err)
	}
	if !events.IsServiceType(event.Type()) && event.Type() != events.TypeCatalogListed {
		return outcomeOtherType, nil
	}
	namespace, name, ok := events.ParseSource(event.Source())
	source := namespace + "/" + name
	if !ok || !r.handler.Lists(source) {
		return OtherSource, nil
	}

	from := r.senders[source]
	if from == nil { // The source is new on the list, and a pod that has its keys is on its way.
		return outcomeBadSignature, errNoKey
	}
	keys, err := from.keys.Keys()
	if err != nil {
		r.recordRefusal("SigningKeyMissing", source, err)
		return outcomeBadSignature, errNoKey
	}
	if !keys.Verify(event) {
		err := errors.New("the signature is missing, or matches none of the source's keys")
		r.recordRefusal("BadSignature", source, err)
		return outcomeBadSignature, err
	}
	update, err := events.Decode(event)
	if err != nil {
		return outcomeMalformed, err
	}
	if err := catalog.CheckTime(time.Now(), update.Sequence); err != nil {
		r.recordRefusal("ClockSkew", source, fmt.Errorf("its sequence is over %s from the sink's clock", events.MaxSkew))
		return outcomeExpired, err
	}
	whole, complete, err := from.join(update, len(body))
	switch {
	case errors.Is(err, events.ErrTooManyParts):
		return outcomeTooManyParts, err
	case err != nil:
		return outcomeMalformed, err
	case !complete:
		return outcomePart, nil
	}
	return r.handler.Apply(source, whole, output.Cause{Observed: event.Time(), Span: span}), nil
}

func (r *Receiver) recordRefusal(reason string, source string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal, r.refusedAt = lease.NewCondition(reason, fmt.Errorf("an event of %s was refused: %w", source, err)), time.Now()
}

// LastRefusal helps to explain why a source isn't heard.
func (r *Receiver) LastRefusal() lease.Condition {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.refusedAt) > refusalShownFor {
		return lease.Condition{}
	}
	return r.refusal
}
