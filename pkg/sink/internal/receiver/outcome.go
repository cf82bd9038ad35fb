package receiver

import (
	"context"
	"net/http"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var eventsMetric = telemetry.NewCounter("sink.events", "Events that the sink received, by outcome.", "outcome")

// Outcome is what became of a request: its metric's label, and its answer.
type Outcome struct {
	name   string
	status int
}

// What isn't for this sink is acknowledged, or the Broker would retry it and fail the sender.
var (
	Applied             = Outcome{"applied", http.StatusAccepted}
	Stale               = Outcome{"stale", http.StatusAccepted}
	outcomePart         = Outcome{"part", http.StatusAccepted}
	outcomeOtherType    = Outcome{"other_type", http.StatusAccepted}
	OtherSource         = Outcome{"other_source", http.StatusAccepted}
	outcomeWrongMethod  = Outcome{"wrong_method", http.StatusMethodNotAllowed}
	outcomeMalformed    = Outcome{"malformed", http.StatusBadRequest}
	outcomeTooLarge     = Outcome{"too_large", http.StatusRequestEntityTooLarge}
	outcomeBadSignature = Outcome{"bad_signature", http.StatusUnauthorized}
	outcomeExpired      = Outcome{"expired", http.StatusBadRequest}
	outcomeTooManyParts = Outcome{"too_many_parts", http.StatusTooManyRequests}
	outcomePanic        = Outcome{"internal_error", http.StatusInternalServerError}
	outcomeNoLeader     = Outcome{"no_leader", http.StatusServiceUnavailable}
	Stopping            = Outcome{"stopping", http.StatusServiceUnavailable}
)

// The gate's refusals. Plain HTTP gets 404 as from Knative's own addressables, which a Broker tries again.
var (
	outcomePlainHTTP       = Outcome{"plain_http", http.StatusNotFound}
	outcomeUnauthenticated = Outcome{"unauthenticated", http.StatusUnauthorized}
	outcomeForbidden       = Outcome{"forbidden", http.StatusForbidden}
	outcomeUnverifiable    = Outcome{"unverifiable", http.StatusServiceUnavailable}
)

// CountRefusalsFromZero lets an alert see the first refusal: a counter that first shows at 1 has no increase.
func CountRefusalsFromZero(ctx context.Context) {
	for _, refusal := range []Outcome{
		outcomeMalformed, outcomeTooLarge, outcomeBadSignature, outcomeExpired, outcomeTooManyParts, outcomePanic, outcomeNoLeader,
		outcomePlainHTTP, outcomeUnauthenticated, outcomeForbidden, outcomeUnverifiable,
	} {
		eventsMetric.Add(ctx, 0, refusal.name)
	}
}
