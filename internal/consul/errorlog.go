package consul

import (
	"context"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// errorLog counts every failed request, and logs only the first of its kind. A thousand watches fail together.
type errorLog struct {
	counter telemetry.Counter
	logged  logonce.Recurring[errorKind]
}

type errorKind struct {
	reason   string
	status   int
	blocking bool
}

func (l *errorLog) record(ctx context.Context, r request, err error) {
	kind := errorKind{ReasonOf(err), statusOf(err), r.After > 0}
	l.counter.Add(ctx, 1, kind.reason)
	isNew := l.logged.Begin(kind)
	if isNew {
		logging.FromContext(ctx).Warnw("A request to Consul failed; more of its kind are only counted",
			"path", events.Escape(r.path), "blocking", kind.blocking, "reason", kind.reason, zap.Error(err))
	}
}
