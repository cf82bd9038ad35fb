package sink

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

var (
	servicesMetric   = telemetry.NewGauge("sink.services", "Services that have a host.")
	instancesMetric  = telemetry.NewGauge("sink.instances", "Instances that are routed to.")
	skippedMetric    = telemetry.NewGauge("sink.skipped_instances", "Instances that are skipped for a fault in their registration.")
	pendingMetric    = telemetry.NewGauge("sink.pending_writes", "Writes that are yet to be done.")
	problemsMetric   = telemetry.NewGauge("sink.problems", "Services of which something is skipped or rewritten.", "reason")
	heldMetric       = telemetry.NewGauge("sink.held_removals", "Services that have left Consul but are kept.", "source")
	listingAgeMetric = telemetry.NewGauge("sink.last_listing_age_seconds", "Time since the source's last listing.", "source")
)

// step is something that a session does beside the output's work, and that can fail.
type step string

const (
	watchingSpec step = "watching the IstioSink"
	checkingSpec step = "checking the IstioSink"
	restoring    step = "restoring the entries"
)

// setFailure records how a step went, and logs each new error once. The caller holds s.mu.
func (s *session) setFailure(ctx context.Context, at step, err error) {
	var failure lease.Condition
	if err != nil && at == checkingSpec {
		failure = lease.NewCondition("InvalidSpec", err)
	} else if err != nil {
		failure = kubernetes.ConditionOf(err)
	}
	if err != nil && failure != s.failures[at] {
		logging.FromContext(ctx).Warnw("The sink can't work", "while", at, zap.Error(err))
	}
	s.failures[at] = failure
}

// status is that of a restored session. The caller holds s.mu.
func (s *session) status() (pipeline.Status, output.Status) {
	state, out := s.pipeline.Status(time.Now()), s.output.Status()
	state.Problems = append(state.Problems, out.Problems...)
	return state, out
}

// Annotations implements lease.Session.
func (s *session) Annotations() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	report := lease.Report{
		Revision: s.self.Revision, Starting: s.pipeline == nil, Delivery: s.receiver.LastRefusal(),
		Failure: cmp.Or(s.failures[watchingSpec], s.failures[restoring], s.failures[checkingSpec]),
	}
	if s.sink != nil {
		report.Generation = s.sink.Generation
	}
	if s.pipeline != nil {
		s.checkpoint = s.pipeline.Checkpoint()
		state, out := s.status()
		report.Failure = cmp.Or(report.Failure, out.Failure)
		report.Totals = problem.Totals(state.Services, state.Instances, state.Problems)
		for _, source := range state.Sources {
			report.Sources = append(report.Sources, source.SourceStatus)
		}
	}
	checkpoint, _ := json.Marshal(s.checkpoint) // Plain data always encodes.
	return map[string]string{lease.ReportAnnotation: report.Encode(), checkpointAnnotation: string(checkpoint)}
}

func (s *session) collectMetrics() (stop func()) {
	return telemetry.Collect(func(set telemetry.Set) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.pipeline == nil {
			return
		}
		state, out := s.status()
		set(servicesMetric, float64(state.Services))
		set(instancesMetric, float64(state.Instances))
		set(skippedMetric, float64(state.Skipped))
		set(pendingMetric, float64(out.Pending))
		byReason := map[string]float64{}
		for _, p := range state.Problems {
			byReason[p.Reason]++
		}
		for _, reason := range problem.Reasons {
			set(problemsMetric, byReason[reason], reason)
		}
		for _, source := range state.Sources {
			set(heldMetric, float64(source.HeldRemovals), source.Name)
			set(listingAgeMetric, time.Since(source.LastListing).Seconds(), source.Name)
		}
	}, servicesMetric, instancesMetric, skippedMetric, pendingMetric, problemsMetric, heldMetric, listingAgeMetric)
}
