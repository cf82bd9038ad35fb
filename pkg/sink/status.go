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
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

// step is something that a session does beside the output's work, and that can fail.
type step string

const (
	watchingSpec    step = "watching the IstioSink"
	checkingSpec    step = "checking the IstioSink"
	watchingCluster step = "watching the view of the cluster"
	restoring       step = "restoring the entries"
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

// status is how a session was doing at one moment.
type status struct {
	at       time.Time
	starting bool
	failure  lease.Condition
	// These are zero while it is starting. Problems include the output's.
	pipeline.Status
	output output.Status
	mcp    *lease.MCPReport
	claims lease.ClaimsReport
	// waiting is nil unless the sink is paused.
	waiting map[string]int
}

// readStatus needs s.mu.
func (s *session) readStatus() *status {
	current := &status{at: time.Now(), starting: s.pipeline == nil}
	if s.pipeline != nil {
		current.Status, current.output = s.pipeline.Status(current.at), s.output.Status()
		current.Problems = append(current.Problems, current.output.Problems...)
		current.output.Failure, current.mcp = cmp.Or(current.output.Failure, s.whyUnanswered()), s.mcpReport(current.at)
		if current.claims = s.claimsReport(current.at); s.paused {
			current.waiting = s.output.Waiting()
		}
	}
	current.failure = cmp.Or(s.failures[watchingSpec], s.failures[watchingCluster], s.failures[restoring], s.failures[checkingSpec], current.output.Failure)
	return current
}

// Annotations implements lease.Session. The log and the metrics get the same status.
func (s *session) Annotations() map[string]string {
	annotations, current := s.report()
	if !current.starting {
		s.saveWaiting(annotations, current.waiting)
	}
	return annotations
}

func (s *session) report() (annotations map[string]string, _ *status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.readStatus()
	s.latest.Store(current)
	s.log.update(current)

	report := lease.Report{Revision: s.self.Revision, Starting: current.starting, Failure: current.failure, Delivery: s.receiver.LastRefusal(), MCP: current.mcp, Claims: current.claims}
	if s.sink != nil {
		report.Generation = s.sink.Generation
	}
	if current.starting {
		report.MCP = s.lastMCP // for the next leader, should this one not get further
	} else {
		s.checkpoint, report.Pause = s.pipeline.Checkpoint(), pauseStatus(current.waiting)
		report.Totals = problem.Totals(current.Services, current.Instances, current.Problems)
		for _, source := range current.Sources {
			report.Sources = append(report.Sources, source.SourceStatus)
		}
	}
	checkpoint, _ := json.Marshal(s.checkpoint) // Plain data always encodes.
	annotations = map[string]string{lease.ReportAnnotation: report.Encode(), checkpointAnnotation: string(checkpoint), validspec.Annotation: ""}
	if len(s.validSpec) <= validspec.MaxBytes {
		annotations[validspec.Annotation] = s.validSpec
	}
	return annotations, current
}
