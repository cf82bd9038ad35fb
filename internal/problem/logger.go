package problem

import (
	"context"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Logger logs each problem once when it appears, and once when it ends. Its zero value is ready for use.
type Logger struct{ logged logonce.Set[key] }

type key struct{ service, reason string }

// Update takes all the problems that there are now.
func (l *Logger) Update(ctx context.Context, problems []common.Problem) {
	current := make([]key, len(problems))
	for i, p := range problems {
		current[i] = key{p.Service, p.Reason}
		if l.logged.Begin(current[i]) {
			logging.FromContext(ctx).Warnw("A service has a problem", "service", p.Service, "reason", p.Reason, "cause", p.Message)
		}
	}
	for _, k := range l.logged.EndAllBut(current...) {
		logging.FromContext(ctx).Infow("A service's problem has ended", "service", k.service, "reason", k.reason)
	}
}
