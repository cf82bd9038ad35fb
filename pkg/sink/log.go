package sink

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// statusLog logs each problem and each fault of a status once when it appears, and once when it ends.
type statusLog struct {
	logger   *zap.SugaredLogger
	problems problem.Logger
	faults   map[fault]string
}

// fault is a reason for a condition to be False, and the source or the namespace that it is about, if any.
type fault struct{ reason, subject string }

func (l *statusLog) update(current *status) {
	l.problems.Update(logging.WithLogger(context.Background(), l.logger), current.Problems)
	faults := faultsOf(current)
	for f, cause := range faults {
		if _, logged := l.faults[f]; !logged {
			l.logger.Warnw("The mesh may differ from Consul", "reason", f.reason, "cause", cause)
		}
	}
	for f, cause := range l.faults {
		if _, lasts := faults[f]; !lasts {
			l.logger.Infow("A fault has ended", "reason", f.reason, "cause", cause)
		}
	}
	l.faults = faults
}

// faultsOf leaves out the session's own steps, which setFailure logs.
func faultsOf(current *status) map[fault]string {
	faults := map[fault]string{}
	if failure := current.output.Failure; failure.Reason != "" {
		faults[fault{reason: failure.Reason}] = failure.Message
	}
	for namespace, failure := range current.claims.Failures {
		faults[fault{"NamespaceUnusable", namespace}] = "in the namespace " + namespace + ": " + failure
	}
	for _, source := range current.Sources {
		if source.State == sinks.SourceSilent {
			faults[fault{"SourceSilent", source.Name}] = "no catalog.listed event arrives from ConsulSource " + source.Name
		}
		if source.HeldUntil != nil {
			faults[fault{"RemovalsHeld", source.Name}] = fmt.Sprintf("%d services of ConsulSource %s disappeared at once, and stay in the mesh until %s",
				source.HeldRemovals, source.Name, source.HeldUntil.UTC().Format(time.RFC3339))
		}
	}
	return faults
}
