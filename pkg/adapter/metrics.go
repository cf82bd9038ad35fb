package adapter

import (
	"cmp"
	"context"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var (
	eventsMetric       = telemetry.NewCounter("adapter.events", "Attempts to send an event.", "type", "outcome")
	consulErrorsMetric = telemetry.NewCounter("adapter.consul_errors", "Requests to Consul that failed.", "reason")
	retriesMetric      = telemetry.NewCounter("adapter.retries", "Attempts to send a change again after a failure.")
	droppedMetric      = telemetry.NewCounter("adapter.dropped", "Changes that were dropped because they weren't delivered within 5 minutes, or didn't fit in the queue.")

	servicesMetric    = telemetry.NewGauge("adapter.services", "Consul services that the source watches.")
	instancesMetric   = telemetry.NewGauge("adapter.instances", "Instances of the watched services, healthy or not.")
	skippedMetric     = telemetry.NewGauge("adapter.skipped_instances", "Instances that are skipped because they are too big for an event.")
	undeliveredMetric = telemetry.NewGauge("adapter.undelivered", "Changes that the source's destination hasn't acknowledged yet.")
	doubtMetric       = telemetry.NewGauge("adapter.in_doubt", "1 while the adapter can't read all of Consul or can't confirm what it returned, and otherwise 0.")
	readAgeMetric     = telemetry.NewGauge("adapter.last_read_age_seconds", "Seconds since the last successful read from Consul.")
	warningsMetric    = telemetry.NewGauge("adapter.warnings", "Active warnings about how Consul is watched, such as a failover or polling. The WatchingNormally condition describes them.")
	problemsMetric    = telemetry.NewGauge("adapter.problems", "Services that can't be fully read or delivered, by reason.", "reason")
	deliveringMetric  = telemetry.NewGauge("adapter.delivering", "1 while the source's destination accepts all events in time, and otherwise 0.")
	windowMetric      = telemetry.NewGauge("adapter.send_window", "Current limit on concurrent sends of each kind, which adapts to how fast the destination answers.")
)

// collectMetrics has the gauges show an adapter, until stop is called.
func collectMetrics(ctx context.Context, a *Adapter) (stop func()) {
	began := time.Now()
	// A counter that first shows at 1 has no increase to alert on.
	retriesMetric.Add(ctx, 0)
	droppedMetric.Add(ctx, 0)
	return telemetry.Collect(func(set telemetry.Set) { setGauges(set, a.snapshot(), began) },
		servicesMetric, instancesMetric, skippedMetric, undeliveredMetric, doubtMetric, readAgeMetric, warningsMetric, problemsMetric,
		deliveringMetric, windowMetric)
}

func setGauges(set telemetry.Set, s snapshot, began time.Time) {
	skipped := 0
	for _, count := range s.stats.Oversized {
		skipped += count
	}
	set(servicesMetric, float64(s.stats.Services))
	set(instancesMetric, float64(s.stats.Instances))
	set(skippedMetric, float64(skipped))
	set(undeliveredMetric, float64(s.stats.Undelivered))
	set(doubtMetric, oneIf(s.Err != nil))
	set(readAgeMetric, time.Since(cmp.Or(s.LastRead, began)).Seconds())
	set(warningsMetric, float64(len(s.Warnings)))
	set(deliveringMetric, oneIf(len(s.deliveryFaults()) == 0))
	set(windowMetric, float64(s.stats.Window))
	byReason := map[string]float64{problem.Undeliverable: 0, problem.Unreadable: 0, problem.TooLarge: 0, problem.QuerySkipped: 0}
	for _, p := range s.allProblems() {
		byReason[p.Reason]++
	}
	for reason, count := range byReason {
		set(problemsMetric, count, reason)
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
