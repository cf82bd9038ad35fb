package adapter

import (
	"context"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

// logStatus logs each doubt, warning and problem once when it appears, and once when it ends.
func (a *Adapter) logStatus(ctx context.Context) {
	doubts := reasonLogger{began: "Can't read all of Consul, so nothing is removed", ended: "A read error has ended"}
	warnings := reasonLogger{began: "Consul isn't watched as usual", ended: "A warning has ended"}
	var problems problem.Logger
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		status, _ := a.statusAndStats()
		doubts.update(ctx, status.Err)
		warnings.update(ctx, status.Warnings...)
		problems.Update(ctx, status.Problems)
	}
}

// reasonLogger goes by reasons, since a lasting fault's message may name one service after another.
type reasonLogger struct {
	began, ended string
	logged       map[string]bool
}

func (l *reasonLogger) update(ctx context.Context, errs ...error) {
	current := map[string]bool{}
	for _, err := range errs {
		if err == nil {
			continue
		}
		reason := consul.ReasonOf(err)
		if current[reason] = true; !l.logged[reason] {
			logging.FromContext(ctx).Warnw(l.began, "reason", reason, zap.Error(err))
		}
	}
	for reason := range l.logged {
		if !current[reason] {
			logging.FromContext(ctx).Infow(l.ended, "reason", reason)
		}
	}
	l.logged = current
}
