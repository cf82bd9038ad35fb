package sink

import (
	"context"
	"net/http"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

// linger is how long a terminating pod passes events on after it has handed over. The Service goes on choosing it
// until every node has heard of that, and until a new pod has passed its readiness probe.
const linger = 5 * time.Second

func (p *process) holdDuringHandover(leaving context.Context, next http.Handler) http.HandlerFunc {
	return receiver.HoldDuringHandover(leaving, func() (holder string, atWork bool) {
		holder = p.elector.Holder()
		return holder, p.leader.Load() != nil || holder != "" && holder != p.elector.Identity
	}, next)
}
