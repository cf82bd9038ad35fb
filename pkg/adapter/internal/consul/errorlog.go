package consul

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// quietSpell is how long a kind of error must stay away to be news again. It is longer than any backoff.
const quietSpell = 3 * time.Minute

var errorsMetric = telemetry.NewCounter("adapter.consul_errors", "Requests to Consul that failed.", "reason")

// errorLog counts every failed request, and logs the first of each spell. A thousand watches fail together.
type errorLog struct {
	mu   sync.Mutex
	last map[errorKind]time.Time
}

type errorKind struct {
	reason   string
	status   int
	blocking bool
}

func (l *errorLog) record(ctx context.Context, r request, err error) {
	kind := errorKind{ReasonOf(err), statusOf(err), r.After > 0}
	errorsMetric.Add(ctx, 1, kind.reason)
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.last[kind]) > quietSpell {
		logging.FromContext(ctx).Warnw("A request to Consul failed; more of its kind are only counted",
			"path", events.Escape(r.path), "blocking", kind.blocking, "reason", kind.reason, zap.Error(err))
	}
	if l.last == nil {
		l.last = map[errorKind]time.Time{}
	}
	l.last[kind] = time.Now()
}
