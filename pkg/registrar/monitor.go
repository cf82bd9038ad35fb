package registrar

import (
	"context"
	"sync/atomic"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var (
	consulErrorsMetric = telemetry.NewCounter("registrar.consul_errors", "Requests to Consul that failed.", "reason")
	transactionsMetric = telemetry.NewCounter("registrar.transactions", "Transactions that were sent to Consul.", "outcome")
	registeringMetric  = telemetry.NewGauge("registrar.registering", "1 while the registrar can read and write its node in Consul, and 0 while it can't.")
	instancesMetric    = telemetry.NewGauge("registrar.instances", "Instances that the registrar has in Consul, passing or not.")
	problemsMetric     = telemetry.NewGauge("registrar.problems", "Services whose instances in Consul can't be kept up to date.")
)

// monitor gives each pass to the Lease, the log and the metrics. Only report is safe for concurrent use.
type monitor struct {
	report   atomic.Pointer[lease.Report]
	faults   logonce.Set[string]
	problems problem.Logger
}

// fail keeps the rest of the last report, since Consul still has that.
func (m *monitor) fail(ctx context.Context, reason string, err error) {
	if ctx.Err() != nil {
		return
	}
	report := *m.report.Load()
	report.Failure = lease.NewCondition(reason, err)
	m.publish(ctx, report)
}

func (m *monitor) update(ctx context.Context, result outcome) {
	report, err := result.report()
	if err != nil {
		logging.FromContext(ctx).Panicw("The report can't be encoded", zap.Error(err))
	}
	report.Starting = report.Starting && m.report.Load().Starting // A namespace that joins later is no new start.
	m.problems.Update(ctx, result.problems())
	m.publish(ctx, report)
}

func (m *monitor) publish(ctx context.Context, report lease.Report) {
	m.report.Store(&report)
	for _, fault := range []lease.Condition{report.Failure, report.Warning} {
		isNew := fault.Reason != "" && m.faults.Begin(fault.Reason)
		if isNew {
			logging.FromContext(ctx).Warnw("Consul may differ from the pods", "reason", fault.Reason, "cause", fault.Message)
		}
	}
	for _, reason := range m.faults.EndAllBut(report.Failure.Reason, report.Warning.Reason) {
		logging.FromContext(ctx).Infow("A fault has ended", "reason", reason)
	}
}

// collectMetrics has the gauges show the latest report, until stop is called.
func (m *monitor) collectMetrics(ctx context.Context) (stop func()) {
	transactionsMetric.Add(ctx, 0, "failed") // A counter that first shows at 1 has no increase to alert on.
	return telemetry.Collect(func(set telemetry.Set) {
		report := m.report.Load()
		registering := 0.0
		if !report.Starting && report.Failure.Reason == "" {
			registering = 1
		}
		set(registeringMetric, registering)
		set(instancesMetric, float64(report.Totals.Instances))
		set(problemsMetric, float64(report.Totals.ProblemCount))
	}, registeringMetric, instancesMetric, problemsMetric)
}
