package sink

import (
	"context"
	"sync"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
)

// activity is something that a session does beside the output's work, and that can fail.
type activity string

const (
	watchingSpec    activity = "watching the IstioSink"
	watchingCluster activity = "watching the view of the cluster"
	restoring       activity = "restoring the entries"
	checkingSpec    activity = "checking the IstioSink"
)

// failures holds the activities that are failing. It is safe for concurrent use.
type failures struct {
	mu         sync.Mutex
	byActivity map[activity]lease.Condition
	logged     logonce.Set[activityFailure]
}

type activityFailure struct {
	activity  activity
	condition lease.Condition
}

// set records how an activity went, and logs each new error.
func (f *failures) set(ctx context.Context, at activity, err error) {
	var failure lease.Condition
	switch {
	case err == nil:
	case at == checkingSpec:
		failure = lease.NewCondition("InvalidSpec", err)
	default:
		failure = kubernetes.ConditionOf(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if before := f.byActivity[at]; before != failure {
		f.logged.End(activityFailure{at, before})
	}
	if err != nil && f.logged.Begin(activityFailure{at, failure}) {
		logging.FromContext(ctx).Warnw("The sink can't work", "while", at, zap.Error(err))
	}
	f.byActivity[at] = failure
}

// first gives the failure that the others may follow from.
func (f *failures) first() (failure lease.Condition, isFailing bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, at := range []activity{watchingSpec, watchingCluster, restoring, checkingSpec} {
		if f.byActivity[at].Reason != "" {
			return f.byActivity[at], true
		}
	}
	return lease.Condition{}, false
}
