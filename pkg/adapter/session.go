package adapter

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

const floorAnnotation = "consul.knative.dev/sequence-floor"

// session is an adapter that runs while its pod holds the Lease.
type session struct {
	adapter  *Adapter
	revision string
	// standby is set where the adapter is watching already.
	standby *standby
	memory  memoryKeeper
	ended   atomic.Bool
}

// Run implements lease.Session.
func (s *session) Run(ctx context.Context) {
	defer s.ended.Store(true)
	defer s.adapter.collectMetrics(ctx)()
	defer s.adapter.collectDeliveryMetrics()()
	if s.standby != nil {
		s.standby.takeOver(ctx)
	} else {
		s.adapter.Run(ctx)
	}
}

// Annotations implements lease.Session.
func (s *session) Annotations() map[string]string {
	report := s.adapter.report()
	report.Revision = s.revision
	reserved := lease.PublishPeriod + lease.Duration
	if s.ended.Load() {
		reserved = 0 // It sends no more.
	}
	memory := s.memory.value(s.ended.Load())
	s.adapter.mu.Lock()
	defer s.adapter.mu.Unlock()
	floor := s.adapter.outbox.Reserve(time.Now(), reserved)
	return map[string]string{lease.ReportAnnotation: report.Encode(), floorAnnotation: floor.String(), memoryAnnotation: memory}
}
