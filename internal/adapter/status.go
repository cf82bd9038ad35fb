package adapter

import (
	"cmp"
	"context"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

// failureShownAfter keeps a single failed send out of the status.
const failureShownAfter = 3 * time.Second

var (
	eventsMetric  = telemetry.NewCounter("adapter.events", "Attempts to send an event.", "type", "outcome")
	retriesMetric = telemetry.NewCounter("adapter.retries", "Attempts to send a change again.")
	droppedMetric = telemetry.NewCounter("adapter.dropped", "Changes that were given up on, or had no room.")

	servicesMetric    = telemetry.NewGauge("adapter.services", "Services that are selected.")
	instancesMetric   = telemetry.NewGauge("adapter.instances", "Their instances.")
	skippedMetric     = telemetry.NewGauge("adapter.skipped_instances", "Instances that are too big for an event.")
	undeliveredMetric = telemetry.NewGauge("adapter.undelivered", "Changes that the sink has yet to acknowledge.")
	doubtMetric       = telemetry.NewGauge("adapter.in_doubt", "1 while some of Consul can't be seen, and otherwise 0.")
	readAgeMetric     = telemetry.NewGauge("adapter.last_read_age_seconds", "Time since the last good read of Consul.")
)

// report tells what the pipeline sees.
func (p *Pipeline) report() report.Report {
	seen := p.Watcher.Status()
	_, keysErr := p.config.Keys()
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.outbox.Stats()
	for service, count := range stats.Oversized {
		seen.Problems = append(seen.Problems, problem.New(service, problem.TooLarge, problem.Oversized(count)))
	}
	p.started = p.started || !seen.Starting && stats.Unread == 0
	r := report.Report{Starting: !p.started, Datacenter: seen.Datacenter, Totals: problem.Totals(stats.Services, stats.Instances, seen.Problems)}
	switch {
	case seen.Doubt != nil:
		r.Failure = report.NewFault(consul.ReasonOf(seen.Doubt), seen.Doubt)
	case keysErr != nil:
		r.Failure = report.NewFault("SigningKeyMissing", keysErr)
	}
	if p.failure != nil && time.Since(p.failingSince) > failureShownAfter {
		r.Delivery = report.NewFault("DeliveryFailing", p.failure)
	}
	return r
}

func (p *Pipeline) collectMetrics(ctx context.Context) (stop func()) {
	began := time.Now()
	// A counter that first shows at 1 has no increase to alert on.
	retriesMetric.Add(ctx, 0)
	droppedMetric.Add(ctx, 0)
	return telemetry.Collect(func(set telemetry.Set) {
		seen := p.Watcher.Status()
		p.mu.Lock()
		stats := p.outbox.Stats()
		p.mu.Unlock()
		skipped, inDoubt := 0, 0
		for _, count := range stats.Oversized {
			skipped += count
		}
		if seen.Doubt != nil {
			inDoubt = 1
		}
		set(servicesMetric, float64(stats.Services))
		set(instancesMetric, float64(stats.Instances))
		set(skippedMetric, float64(skipped))
		set(undeliveredMetric, float64(stats.Undelivered))
		set(doubtMetric, float64(inDoubt))
		set(readAgeMetric, time.Since(cmp.Or(seen.LastRead, began)).Seconds())
	}, servicesMetric, instancesMetric, skippedMetric, undeliveredMetric, doubtMetric, readAgeMetric)
}
