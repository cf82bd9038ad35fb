package adapter

import (
	"context"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// logPause is how long the log waits after a change of the adapter's state.
const logPause = time.Second

// faultLog logs each fault once when it appears, and once when it ends.
type faultLog struct {
	// These go by reasons, since a lasting fault's message may name one service after another.
	doubts, warnings logonce.Set[string]
	// deliveries goes by headlines.
	deliveries logonce.Set[string]
	problems   problem.Logger
}

func (l *faultLog) update(ctx context.Context, s snapshot) {
	logger := logging.FromContext(ctx)
	var doubts []error
	if s.Err != nil {
		doubts = []error{s.Err}
	}
	logReasons(logger, &l.doubts, doubts, "Can't read all of Consul, so nothing is removed", "A read error has ended")
	logReasons(logger, &l.warnings, s.Warnings, "Consul isn't watched as usual", "A warning has ended")

	var headlines []string
	for _, fault := range s.deliveryFaults() {
		headlines = append(headlines, fault.headline)
		isNew := l.deliveries.Begin(fault.headline)
		if isNew {
			logger.Warnw(fault.headline, zap.Error(fault.err))
		}
	}
	ended := l.deliveries.EndAllBut(headlines...)
	if len(ended) > 0 && len(headlines) == 0 {
		logger.Info("Events are delivered again")
	}
	l.problems.Update(ctx, s.allProblems())
}

func logReasons(logger *zap.SugaredLogger, logged *logonce.Set[string], errs []error, began, ended string) {
	var reasons []string
	for _, err := range errs {
		reason := consul.ReasonOf(err)
		reasons = append(reasons, reason)
		isNew := logged.Begin(reason)
		if isNew {
			logger.Warnw(began, "reason", reason, zap.Error(err))
		}
	}
	for _, reason := range logged.EndAllBut(reasons...) {
		logger.Infow(ended, "reason", reason)
	}
}
