package receiver

import (
	"context"
	"fmt"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
)

// refusalLog logs each kind of refusal once, and again only after a calm. Anyone who can reach the sink can cause them.
type refusalLog struct {
	outcomes logonce.Recurring[Outcome]
}

func (l *refusalLog) add(ctx context.Context, outcome Outcome, cause error) {
	if l.outcomes.Begin(outcome) {
		logging.FromContext(ctx).Warnw("A request was refused", "outcome", outcome.name, "cause", fmt.Sprintf("%.4000s", cause))
	}
}
