package receiver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"knative.dev/pkg/logging"
)

// refusalLog logs each kind of refusal once, and again only after a calm. Anyone who can reach the sink can cause them.
type refusalLog struct {
	mu   sync.Mutex
	last map[Outcome]time.Time
}

func (l *refusalLog) add(ctx context.Context, outcome Outcome, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[Outcome]time.Time{}
	}
	if time.Since(l.last[outcome]) > refusalShownFor {
		logging.FromContext(ctx).Warnw("A request was refused", "outcome", outcome.name, "cause", fmt.Sprintf("%.4000s", cause))
	}
	l.last[outcome] = time.Now()
}
