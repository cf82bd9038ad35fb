package sink

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var (
	writingMetric    = telemetry.NewGauge("sink.writing", "1 while the sink can write to Istio, and 0 while it can't.")
	pausedMetric     = telemetry.NewGauge("sink.paused", "1 while the sink is paused, and otherwise 0.")
	unusableMetric   = telemetry.NewGauge("sink.unusable_namespaces", "Namespaces with a ServiceClaim that the sink can't read or write.")
	servicesMetric   = telemetry.NewGauge("sink.services", "Consul services that have a host in the mesh.")
	instancesMetric  = telemetry.NewGauge("sink.instances", "Consul instances that get traffic from the mesh.")
	skippedMetric    = telemetry.NewGauge("sink.skipped_instances", "Instances that are skipped because of a problem with their registration.")
	emptyMetric      = telemetry.NewGauge("sink.empty_hosts", "1 for each host that has no endpoint. It is deregistered if it selects no pods, and its service has left Consul.", "host", "deregistered")
	pendingMetric    = telemetry.NewGauge("sink.pending_writes", "Writes that the sink hasn't completed yet.")
	problemsMetric   = telemetry.NewGauge("sink.problems", "Services that have a problem, by reason.", "reason")
	heldMetric       = telemetry.NewGauge("sink.held_removals", "Services that disappeared in a mass removal and are still kept in the mesh.", "source")
	listingAgeMetric = telemetry.NewGauge("sink.last_listing_age_seconds", "Seconds since the last catalog.listed event arrived from the source.", "source")
	istiodsMetric    = telemetry.NewGauge("sink.mcp_istiods", "Number of istiods that are connected to the sink by MCP, by state.", "state")
)

// monitor gives each status to the log and to the metrics.
type monitor struct {
	logger   *zap.SugaredLogger
	latest   atomic.Pointer[status]
	problems problem.Logger
	faults   logonce.Set[fault]
}

func newMonitor(logger *zap.SugaredLogger) *monitor { return &monitor{logger: logger} }

// update logs each problem and each fault when it appears, and when it ends. It isn't safe for concurrent use.
func (m *monitor) update(current *status) {
	before := m.latest.Swap(current)
	m.problems.Update(logging.WithLogger(context.Background(), m.logger), current.Problems)
	faults := current.faults()
	for f, cause := range faults {
		if m.faults.Begin(f) {
			m.logger.Warnw("The mesh may differ from Consul", "reason", f.reason, "cause", cause)
		}
	}
	for _, f := range m.faults.EndAllBut(slices.Collect(maps.Keys(faults))...) {
		m.logger.Infow("A fault has ended", "reason", f.reason, "cause", before.faults()[f])
	}
}

// collectMetrics serves the latest status and takes no lock, so that a stuck data path can still be scraped.
func (m *monitor) collectMetrics() (stop func()) {
	return telemetry.Collect(func(set telemetry.Set) {
		latest := m.latest.Load()
		if latest == nil {
			return
		}
		writing := 0.0
		if !latest.starting && latest.failure.Reason == "" && time.Since(latest.at) <= lease.StalledAfter {
			writing = 1
		}
		set(writingMetric, writing)
		if latest.starting {
			return
		}
		paused := 0.0
		if latest.waiting != nil {
			paused = 1
		}
		set(pausedMetric, paused)
		set(unusableMetric, float64(len(latest.claims.Failures)))
		set(servicesMetric, float64(latest.Services))
		set(instancesMetric, float64(latest.Instances))
		set(skippedMetric, float64(latest.Skipped))
		set(pendingMetric, float64(latest.output.Pending))
		for host, isDeregistered := range latest.EmptyHosts {
			set(emptyMetric, 1, host, strconv.FormatBool(isDeregistered))
		}
		byReason := map[string]float64{}
		for _, p := range latest.Problems {
			byReason[p.Reason]++
		}
		for _, reason := range problem.Reasons {
			set(problemsMetric, byReason[reason], reason)
		}
		for _, source := range latest.Sources {
			set(heldMetric, float64(source.HeldRemovals), source.Name)
			set(listingAgeMetric, time.Since(source.LastListing).Seconds(), source.Name)
		}
		if latest.output.MCP != nil {
			byState := map[lease.IstiodState]float64{lease.IstiodWaiting: 0, lease.IstiodSynced: 0, lease.IstiodBehind: 0}
			for _, istiod := range latest.output.MCP.Istiods {
				byState[istiod.State]++
			}
			for state, count := range byState {
				set(istiodsMetric, count, string(state))
			}
		}
	}, writingMetric, pausedMetric, unusableMetric, servicesMetric, instancesMetric, skippedMetric, emptyMetric, pendingMetric, problemsMetric, heldMetric, listingAgeMetric, istiodsMetric)
}
