package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/internal/signing"
	"github.com/eventingconsul/eventing-consul/internal/sink/ledger"
	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// outcome is what became of a request: its metric's label, and its answer.
type outcome struct {
	name   string
	status int
}

// What isn't for this sink is acknowledged, or the Broker would retry it and fail the sender.
var (
	outcomeApplied      = outcome{"applied", http.StatusAccepted}
	outcomeStale        = outcome{"stale", http.StatusAccepted}
	outcomePart         = outcome{"part", http.StatusAccepted}
	outcomeOtherType    = outcome{"other_type", http.StatusAccepted}
	outcomeOtherSource  = outcome{"other_source", http.StatusAccepted}
	outcomeWrongMethod  = outcome{"wrong_method", http.StatusMethodNotAllowed}
	outcomeMalformed    = outcome{"malformed", http.StatusBadRequest}
	outcomeTooLarge     = outcome{"too_large", http.StatusRequestEntityTooLarge}
	outcomeBadSignature = outcome{"bad_signature", http.StatusUnauthorized}
	outcomeExpired      = outcome{"expired", http.StatusBadRequest}
	outcomeTooManyParts = outcome{"too_many_parts", http.StatusTooManyRequests}
	outcomeBusy         = outcome{"busy", http.StatusTooManyRequests}
	outcomeStopping     = outcome{"stopping", http.StatusServiceUnavailable}
)

// countRefusalsFromZero lets an alert see the first refusal: a counter that first shows at 1 has no increase.
func countRefusalsFromZero(ctx context.Context) {
	for _, refusal := range []outcome{outcomeMalformed, outcomeTooLarge, outcomeBadSignature, outcomeExpired, outcomeTooManyParts, outcomeBusy} {
		eventsMetric.Add(ctx, 0, refusal.name)
	}
}

const (
	// maxRequests bounds the memory of the requests being read, whoever sends them.
	maxRequests = 256
	// refusalShownFor is how long a refused event of a listed source is mentioned in status.
	refusalShownFor = 3 * time.Minute
)

var errNoKey = errors.New("the sink has no signing key for this source")

// keeper takes the updates that the receiver has checked.
type keeper interface {
	lists(source string) bool
	keep(source string, update events.Update, cause mirror.Cause) outcome
}

// receiver checks each event, and joins parts.
type receiver struct {
	senders map[string]*sender
	keeper  keeper
	slots   chan struct{}

	mu        sync.Mutex
	refusal   report.Fault
	refusedAt time.Time
}

// sender is what the receiver keeps for one listed source.
type sender struct {
	keys  signing.Folder
	mu    sync.Mutex
	parts events.Assembler
}

func newReceiver(keyFolders map[string]string, keeper keeper) *receiver {
	r := &receiver{keeper: keeper, slots: make(chan struct{}, maxRequests), senders: map[string]*sender{}}
	for source, folder := range keyFolders {
		r.senders[source] = &sender{keys: signing.Folder{Path: folder}}
	}
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ctx := otel.GetTextMapPropagator().Extract(request.Context(), propagation.HeaderCarrier(request.Header))
	ctx, span := otel.Tracer(telemetry.Scope).Start(ctx, "receive", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()

	result, err := outcomeBusy, fmt.Errorf("over %d requests are open", maxRequests)
	select {
	case r.slots <- struct{}{}:
		result, err = r.receive(w, request, span.SpanContext())
		<-r.slots
	default:
	}
	eventsMetric.Add(ctx, 1, result.name)
	span.SetAttributes(attribute.String("outcome", result.name))
	if err != nil {
		// Knative puts this body into an attribute of a dead letter, so it must be short.
		http.Error(w, fmt.Sprintf("%.160s", err), result.status)
		return
	}
	w.WriteHeader(result.status)
}

func (r *receiver) receive(w http.ResponseWriter, request *http.Request, span trace.SpanContext) (outcome, error) {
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
	if !ok || !r.keeper.lists(source) {
		return outcomeOtherSource, nil
	}

	from := r.senders[source]
	if from == nil { // The source is new on the list, and a pod that has its keys is on its way.
		return outcomeBadSignature, errNoKey
	}
	keys, err := from.keys.Keys()
	if err != nil {
		r.noteRefusal("SigningKeyMissing", source, err)
		return outcomeBadSignature, errNoKey
	}
	if !keys.Verify(event) {
		err := errors.New("the signature is missing, or matches none of the source's keys")
		r.noteRefusal("BadSignature", source, err)
		return outcomeBadSignature, err
	}
	update, err := events.Decode(event)
	if err != nil {
		return outcomeMalformed, err
	}
	if err := ledger.CheckTime(time.Now(), update.Sequence); err != nil {
		r.noteRefusal("ClockSkew", source, fmt.Errorf("its sequence is over %s from the sink's clock", events.MaxSkew))
		return outcomeExpired, err
	}
	from.mu.Lock()
	whole, complete, err := from.parts.Add(time.Now(), update, len(body))
	from.mu.Unlock()
	switch {
	case errors.Is(err, events.ErrTooManyParts):
		return outcomeTooManyParts, err
	case err != nil:
		return outcomeMalformed, err
	case !complete:
		return outcomePart, nil
	}
	return r.keeper.keep(source, whole, mirror.Cause{Observed: event.Time(), Span: span}), nil
}

func (r *receiver) noteRefusal(reason string, source string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal, r.refusedAt = report.NewFault(reason, fmt.Errorf("an event of %s was refused: %w", source, err)), time.Now()
}

// lastRefusal helps to explain why a source isn't heard.
func (r *receiver) lastRefusal() report.Fault {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.refusedAt) > refusalShownFor {
		return report.Fault{}
	}
	return r.refusal
}
