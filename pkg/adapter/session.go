package adapter

import (
	"context"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const floorAnnotation = "consul.knative.dev/sequence-floor"

// session is an adapter that runs while its pod holds the Lease.
type session struct {
	adapter  *Adapter
	revision string
}

// newSession starts afresh from an adapter's configuration, above the sequences of the last leader.
func newSession(ctx context.Context, from *Adapter, revision string, annotations map[string]string) *session {
	text, stored := annotations[floorAnnotation]
	floor, err := events.ParseSequence(text)
	if stored && err != nil {
		logging.FromContext(ctx).Warnw("The sequence floor can't be read, so the clock alone sets the sequence", zap.Error(err))
	}
	return &session{adapter: newAdapter(from.config, from.consul, floor), revision: revision}
}

// Run implements lease.Session.
func (s *session) Run(ctx context.Context) {
	defer s.adapter.collectMetrics(ctx)()
	defer s.adapter.collectDeliveryMetrics()()
	s.adapter.Run(ctx)
}

// Annotations implements lease.Session.
func (s *session) Annotations() map[string]string {
	report := s.adapter.report()
	report.Revision = s.revision
	s.adapter.mu.Lock()
	defer s.adapter.mu.Unlock()
	floor := s.adapter.outbox.Reserve(time.Now(), lease.PublishPeriod+lease.Duration)
	return map[string]string{lease.ReportAnnotation: report.Encode(), floorAnnotation: floor.String()}
}
