package problem

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Logger logs each problem once when it appears, and once when it ends. Its zero value is ready for use.
// It isn't safe for concurrent use.
type Logger struct{ logged sets.Set[key] }

type key struct{ service, reason string }

// Update takes all the problems that there are now.
func (l *Logger) Update(ctx context.Context, problems []common.Problem) {
	current := make(sets.Set[key], len(problems))
	for _, p := range problems {
		k := key{p.Service, p.Reason}
		if !l.logged.Has(k) && !current.Has(k) {
			logging.FromContext(ctx).Warnw("A service has a problem", "service", p.Service, "reason", p.Reason, "cause", p.Message)
		}
		current.Insert(k)
	}
	for k := range l.logged.Difference(current) {
		logging.FromContext(ctx).Infow("A service's problem has ended", "service", k.service, "reason", k.reason)
	}
	l.logged = current
}
