// Package receiver takes CloudEvents over HTTP and HTTPS from those who may send them, and passes on the ones that
// a listed source has signed.
package receiver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

var (
	errNoKey    = errors.New("the sink has no signing key for this source")
	errTooLarge = fmt.Errorf("an event can have at most %d bytes", events.MaxEventBytes)
)

// Handler takes the updates that the receiver has checked.
type Handler interface {
	Lists(source string) bool
	Apply(source string, update events.Update, cause output.Cause) Outcome
}

// Receiver checks each event, and joins parts.
type Receiver struct {
	gate    *Gate
	senders map[string]*sender
	handler Handler
	log     refusalLog
	refused refusal
}

// New makes a receiver. keyFolders has each source's folder of signing keys.
func New(gate *Gate, keyFolders map[string]string, handler Handler) *Receiver {
	r := &Receiver{gate: gate, handler: handler, senders: map[string]*sender{}}
	for source, folder := range keyFolders {
		r.senders[source] = &sender{keys: program.KeyFolder{Path: folder}}
	}
	return r
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ctx := otel.GetTextMapPropagator().Extract(request.Context(), propagation.HeaderCarrier(request.Header))
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "receive", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()

	result, err := r.receiveSafely(w, request, span.SpanContext())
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

// receiveSafely sets no limit on open requests, which slow strangers could use up. The server bounds them, by closing
// its oldest connections.
func (r *Receiver) receiveSafely(w http.ResponseWriter, request *http.Request, span trace.SpanContext) (result Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result = outcomePanic
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	return r.receive(w, request, span)
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request, span trace.SpanContext) (Outcome, error) {
	if request.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return outcomeWrongMethod, errors.New("events must be POSTed")
	}
	caller, outcome, err := r.authenticate(w, request)
	if err != nil {
		return outcome, err
	}
	event, size, err := readEvent(w, request)
	if errors.Is(err, errTooLarge) {
		return outcomeTooLarge, err
	}
	if err != nil {
		return outcomeMalformed, err
	}
	var source string
	var listed bool
	ourType := events.IsServiceType(event.Type()) || event.Type() == events.TypeCatalogListed
	if ourType {
		source, listed = r.listed(event.Source())
	}
	err = caller.authorize(event)
	switch {
	case err != nil:
		if listed && r.isSigned(source, event) { // Any pod can get a token, and pose as a source.
			caller.terms.forbidden.record(access.ReasonSenderForbidden, source, err)
		}
		return outcomeForbidden, err
	case !ourType:
		return outcomeOtherType, nil
	case !listed:
		return OtherSource, nil
	}
	return r.accept(source, event, size, span)
}

// readEvent also gives the size of the request's body.
func readEvent(w http.ResponseWriter, request *http.Request) (*event.Event, int, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, events.MaxEventBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, 0, errTooLarge
	}
	if err != nil {
		return nil, 0, fmt.Errorf("reading the request: %w", err)
	}
	if _, found := request.Header["Ce-"]; found { // The SDK panics on it.
		return nil, 0, errors.New("the request isn't a CloudEvent: the header Ce- has no attribute name")
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	event, err := cehttp.NewEventFromHTTPRequest(request)
	if err == nil {
		err = event.Validate()
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the request isn't a CloudEvent: %w", err)
	}
	return event, len(body), nil
}

// accept checks the signature and the age of a listed source's event, and passes it on once it has all its parts.
func (r *Receiver) accept(source string, event *event.Event, size int, span trace.SpanContext) (Outcome, error) {
	from := r.senders[source]
	if from == nil { // The source is new on the list, and a pod that has its keys is on its way.
		return outcomeBadSignature, errNoKey
	}
	keys, err := from.keys.Keys()
	if err != nil {
		r.refused.record("SigningKeyMissing", source, err)
		return outcomeBadSignature, errNoKey
	}
	if !keys.VerifyData(event) {
		err := errors.New("the signature is missing, or matches none of the source's keys")
		r.refused.record("BadSignature", source, err)
		return outcomeBadSignature, err
	}
	update, err := events.Decode(event)
	if err != nil {
		return outcomeMalformed, err
	}
	if err := catalog.CheckTime(time.Now(), update.Sequence); err != nil {
		r.refused.record("ClockSkew", source, fmt.Errorf("the time in its sequence differs from the sink's clock by over %s: check the nodes' clocks and the Broker's backlog", events.MaxSkew))
		return outcomeExpired, err
	}
	whole, complete, err := from.join(update, size)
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

// isSigned reports whether an event is known to be the source's own.
func (r *Receiver) isSigned(source string, e *event.Event) bool {
	from := r.senders[source]
	if from == nil {
		return false
	}
	keys, err := from.keys.Keys()
	return err == nil && keys.VerifyData(e)
}

// listed gives the namespace and name of an event's source, if the sink lists it.
func (r *Receiver) listed(eventSource string) (string, bool) {
	namespace, name, ok := events.ParseSource(eventSource)
	source := namespace + "/" + name
	return source, ok && r.handler.Lists(source)
}

// authenticate keeps a refusal for the status where the request says that it is from a listed source.
func (r *Receiver) authenticate(w http.ResponseWriter, request *http.Request) (caller, Outcome, error) {
	from, outcome, err := r.gate.authenticate(request)
	var reason string
	switch outcome {
	case outcomePlainHTTP:
		reason = "PlainHTTP"
	case outcomeUnauthenticated:
		reason = "Unauthenticated"
		w.Header().Set("WWW-Authenticate", "Bearer")
	default:
		return from, outcome, err
	}
	if source, listed := r.listed(request.Header.Get("Ce-Source")); listed {
		r.refused.record(reason, source, err)
	}
	return from, outcome, err
}

// LastRefusal tells why events are refused, if some are. What a stranger can cause comes last.
func (r *Receiver) LastRefusal() lease.Condition {
	if faults := r.gate.Faults(); len(faults) > 0 {
		return faults[0]
	}
	if forbidden := r.gate.lastForbidden(); forbidden.Reason != "" {
		return forbidden
	}
	return r.refused.recent()
}
