package sink

import (
	"context"
	"net/http"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

// linger is how long a terminating pod passes events on after it has handed over. The Service goes on choosing it
// until every node has heard of that, and until a new pod has passed its readiness probe.
const linger = 5 * time.Second

// preload is a successor's preparation. With a failure it takes over all the same, since only the leader's failures reach the status.
func preload(ctx context.Context, entries *kubernetes.Preloader) {
	if err := entries.Preload(ctx); err != nil && ctx.Err() == nil {
		logging.FromContext(ctx).Warnw("The entries can't be read ahead of the handover", zap.Error(err))
	}
}

func (p *process) holdDuringHandover(leaving context.Context, next http.Handler) http.HandlerFunc {
	return receiver.HoldDuringHandover(leaving, func() (holder string, atWork bool) {
		holder = p.elector.Holder()
		return holder, p.leader.Load() != nil || holder != "" && holder != p.elector.Identity
	}, next)
}
