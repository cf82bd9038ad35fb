package adapter

import (
	"context"
	"sync/atomic"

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
	stopMetrics := collectMetrics(ctx, s.adapter)
	defer stopMetrics()
	if s.standby == nil {
		s.adapter.Run(ctx)
		return
	}
	// The sending and the standby's watching end together.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.standby.stop()
	unlink := context.AfterFunc(s.standby.watching, cancel)
	defer unlink()
	s.adapter.sender.takeOver()
	s.adapter.lead(ctx)
}

// Annotations implements lease.Session.
func (s *session) Annotations() map[string]string {
	report := s.adapter.report()
	report.Revision = s.revision
	ended := s.ended.Load()
	reserved := lease.PublishPeriod + lease.Duration
	if ended {
		reserved = 0 // It sends no more.
	}
	memory := s.memory.value(ended)
	floor := s.adapter.sender.reserve(reserved)
	return map[string]string{lease.ReportAnnotation: report.Encode(), floorAnnotation: floor.String(), memoryAnnotation: memory}
}
