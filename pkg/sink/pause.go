package sink

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/backlog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// waitingAnnotation on the Lease holds the backlog of a pause. Without it, a sink that is restarted in a pause
// would learn of those changes again only from each service's next repeat.
const waitingAnnotation = "consul.knative.dev/waiting"

// setPaused needs s.mu.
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
	if s.pipeline != nil {
		s.pipeline.SetPaused(time.Now(), paused)
	}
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

// saveWaiting adds the backlog to the Lease's annotations. It takes s.mu only to collect that, and isn't safe for concurrent use.
func (s *session) saveWaiting(annotations map[string]string, waiting map[string]int) {
	if s.hasWaiting = s.hasWaiting || len(waiting) > 0; !s.hasWaiting {
		return
	}
	s.mu.Lock()
	collected := backlog.Collect(slices.Sorted(maps.Keys(waiting)), s.pipeline.Objects)
	s.mu.Unlock()
	saved, kept, err := collected.Encode()
	annotations[waitingAnnotation] = saved
	wasCut := s.isWaitingCut
	if s.isWaitingCut = kept < len(waiting); s.isWaitingCut && !wasCut {
		s.log.logger.Warnw("Not all that waits can be saved, so after a restart the rest waits for the next resync", "services", len(waiting), "saved", kept, zap.Error(err))
	}
}

// withWaiting passes the backlog over once the pause has ended, since the objects may be newer by then.
func (s *session) withWaiting(ctx context.Context, stored output.Stored) output.Stored {
	s.mu.Lock()
	paused := s.paused
	s.mu.Unlock()
	if !paused {
		return stored
	}
	ahead, err := backlog.Apply(s.waiting, stored)
	if err != nil {
		logging.FromContext(ctx).Warnw("The changes that waited in a pause can't be read, so they wait for the next resync", zap.Error(err))
		return stored
	}
	return ahead
}
