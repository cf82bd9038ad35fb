package sink

import (
	"context"
	"maps"
	"slices"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// waitingAnnotation on the Lease holds the backlog of a pause. Without it, a sink that is restarted in a pause
// would learn of those changes again only from each service's next repeat.
const waitingAnnotation = "consul.knative.dev/waiting"

// setPaused needs s.mu, as does saveWaiting.
func (s *session) setPaused(ctx context.Context, paused bool) {
	if paused == s.paused {
		return
	}
	if s.paused = paused; paused {
		logging.FromContext(ctx).Warn("Paused: the mesh no longer follows Consul")
	} else {
		logging.FromContext(ctx).Info("Resumed: the changes that waited are made now")
	}
	s.history.SetPaused(paused)
	s.setDeleted(s.deleted)
}

func pauseStatus(waiting map[string]int) *sinks.PauseStatus {
	if waiting == nil {
		return nil
	}
	status := &sinks.PauseStatus{WaitingServices: int32(len(waiting))}
	for _, changes := range waiting {
		status.WaitingChanges += int32(changes)
	}
	return status
}

func (s *session) saveWaiting(waiting map[string]int) string {
	saved, err := backlog.Encode(slices.Sorted(maps.Keys(waiting)), s.pipeline.Objects)
	if err != nil {
		s.log.logger.Warnw("The changes that wait can't be saved, so after a restart they wait for the next resync", zap.Error(err))
	}
	return saved
}

func withWaiting(ctx context.Context, stored output.Stored, saved string) output.Stored {
	ahead, err := backlog.Apply(saved, stored)
	if err != nil {
		logging.FromContext(ctx).Warnw("The changes that waited in a pause can't be read, so they wait for the next resync", zap.Error(err))
		return stored
	}
	return ahead
}
