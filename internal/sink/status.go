package sink

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

const reasonAPIServer = "APIServerError"

var (
	eventsMetric  = telemetry.NewCounter("sink.events", "Events received, by what became of them.", "outcome")
	writesMetric  = telemetry.NewCounter("sink.writes", "Writes to the API server.", "kind", "verb", "outcome")
	latencyMetric = telemetry.NewSeconds("sink.observation_to_write", "Time from the adapter seeing a change to its write.")

	servicesMetric   = telemetry.NewGauge("sink.services", "Services that have a host.")
	instancesMetric  = telemetry.NewGauge("sink.instances", "Instances that are routed to.")
	skippedMetric    = telemetry.NewGauge("sink.skipped_instances", "Instances that are skipped for a fault in their registration.")
	pendingMetric    = telemetry.NewGauge("sink.pending_writes", "Writes that are yet to be done.")
	problemsMetric   = telemetry.NewGauge("sink.problems", "Services of which something is skipped or rewritten.", "reason")
	heldMetric       = telemetry.NewGauge("sink.held_removals", "Services that have left Consul but are kept.", "source")
	listingAgeMetric = telemetry.NewGauge("sink.last_listing_age_seconds", "Time since the source's last listing.", "source")
)

// Annotations implements lease.Term.
func (t *term) Annotations() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := report.Report{Revision: t.self.Revision, Starting: t.core == nil, Delivery: t.receiver.lastRefusal()}
	if t.sink != nil {
		r.Generation = t.sink.Generation
	}
	if t.core != nil {
		t.checkpoint = t.core.Ledger.Checkpoint()
		services, instances, problems := t.totals()
		r.Totals = problem.Totals(services, instances, problems)
		for _, source := range t.core.Ledger.Sources(time.Now()) {
			r.Sources = append(r.Sources, source.SourceStatus)
		}
		if err := t.core.Mirror.Outage(); err != nil {
			r.Failure = report.NewFault(reasonAPIServer, err)
		}
	}
	if len(t.faults) > 0 {
		r.Failure = t.faults[slices.Min(slices.Collect(maps.Keys(t.faults)))]
	}
	checkpoint, _ := json.Marshal(t.checkpoint) // Plain data always encodes.
	return map[string]string{report.Annotation: r.Encode(), checkpointAnnotation: string(checkpoint)}
}

func (t *term) totals() (services, instances int, problems []common.Problem) {
	services, instances, problems = t.core.Plan.Totals()
	return services, instances, append(problems, t.core.Mirror.Problems()...)
}

func (t *term) collectMetrics() (stop func()) {
	return telemetry.Collect(func(set telemetry.Set) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.core == nil {
			return
		}
		services, instances, problems := t.totals()
		set(servicesMetric, float64(services))
		set(instancesMetric, float64(instances))
		set(skippedMetric, float64(t.core.Plan.Skipped()))
		set(pendingMetric, float64(t.core.Mirror.Pending()))
		byReason := map[string]float64{}
		for _, p := range problems {
			byReason[p.Reason]++
		}
		for _, reason := range problem.Reasons {
			set(problemsMetric, byReason[reason], reason)
		}
		for _, source := range t.core.Ledger.Sources(time.Now()) {
			set(heldMetric, float64(source.HeldRemovals), source.Name)
			set(listingAgeMetric, time.Since(source.LastListing).Seconds(), source.Name)
		}
	}, servicesMetric, instancesMetric, skippedMetric, pendingMetric, problemsMetric, heldMetric, listingAgeMetric)
}
