package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

var (
	eventsMetric  = telemetry.NewCounter("adapter.events", "Attempts to send an event.", "type", "outcome")
	retriesMetric = telemetry.NewCounter("adapter.retries", "Attempts to send a change again after a failure.")
	droppedMetric = telemetry.NewCounter("adapter.dropped", "Changes that were dropped because they weren't delivered within 5 minutes, or didn't fit in the queue.")

	servicesMetric    = telemetry.NewGauge("adapter.services", "Consul services that the source watches.")
	instancesMetric   = telemetry.NewGauge("adapter.instances", "Instances of the watched services, healthy or not.")
	skippedMetric     = telemetry.NewGauge("adapter.skipped_instances", "Instances that are skipped because they are too big for an event.")
	undeliveredMetric = telemetry.NewGauge("adapter.undelivered", "Changes that the source's destination hasn't acknowledged yet.")
	doubtMetric       = telemetry.NewGauge("adapter.in_doubt", "1 while the adapter can't read all of Consul or can't confirm what it returned, and otherwise 0.")
	readAgeMetric     = telemetry.NewGauge("adapter.last_read_age_seconds", "Seconds since the last successful read from Consul.")
	warningsMetric    = telemetry.NewGauge("adapter.warnings", "Active warnings about how Consul is watched, such as a failover or polling. The WatchingNormally condition describes them.")
	problemsMetric    = telemetry.NewGauge("adapter.problems", "Services that can't be fully read or delivered, by reason.", "reason")
)

// The reasons that callers may want to tell apart. The manual lists all that ReasonOf gives.
const (
	ReasonUnreachable     = consul.ReasonUnreachable
	ReasonInstancesHidden = consul.ReasonInstancesHidden
)

// ReasonOf gives the reason that a ConsulSource's status would show for an error of this package's.
func ReasonOf(err error) string { return consul.ReasonOf(err) }

// Status is what an adapter sees of Consul.
type Status struct {
	// Address is the one that it reads from, and Datacenter is empty until that has answered.
	Address, Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// Err is why some or all of Consul can't be seen. Nothing is removed for that.
	Err error
	// Warnings are why Consul is followed in a slower or less safe way than usual.
	Warnings []error
	// Problems are about single services.
	Problems []common.Problem
}

// Status tells what the adapter sees. It is safe to call during Run.
func (a *Adapter) Status() Status {
	seen := a.watcher.Status()
	seen.Problems = append(seen.Problems, a.deliveryStatus().problems()...)
	return Status{
		Address: seen.Address, Datacenter: seen.Datacenter, Starting: seen.Starting, Err: seen.Err, Warnings: seen.Warnings, Problems: seen.Problems,
	}
}

// statusAndStats is what the report, the log and the metrics are made of. Its problems include skipped instances.
func (a *Adapter) statusAndStats() (Status, outbox.Stats) {
	status := a.Status()
	a.mu.Lock()
	stats := a.outbox.Stats()
	a.mu.Unlock()
	for service, count := range stats.Oversized {
		status.Problems = append(status.Problems, problem.New(service, problem.TooLarge, problem.Oversized(count)))
	}
	return status, stats
}

// report tells what the adapter sees.
func (a *Adapter) report() lease.Report {
	seen, stats := a.statusAndStats()
	delivery := a.deliveryStatus().condition()
	_, keysErr := a.config.Keys()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.started = a.started || !seen.Starting && stats.Unread == 0
	r := lease.Report{Starting: !a.started, Datacenter: seen.Datacenter, Totals: problem.Totals(stats.Services, stats.Instances, seen.Problems)}
	switch {
	case seen.Err != nil && consul.ReasonOf(seen.Err) == consul.ReasonPermissionLost:
		r.Failure = lease.NewCondition(consul.ReasonPermissionLost,
			fmt.Errorf("%w: restore that, or confirm the removal with a new value of the source's annotation %s", seen.Err, sources.ReleaseAnnotation))
	case seen.Err != nil:
		r.Failure = lease.NewCondition(consul.ReasonOf(seen.Err), seen.Err)
	case keysErr != nil:
		r.Failure = lease.NewCondition("SigningKeyMissing", keysErr)
	}
	if len(seen.Warnings) > 0 {
		r.Warning = lease.NewCondition(consul.ReasonOf(seen.Warnings[0]), errors.Join(seen.Warnings...))
	}
	r.Delivery = delivery
	return r
}

func (a *Adapter) collectMetrics(ctx context.Context) (stop func()) {
	began := time.Now()
	// A counter that first shows at 1 has no increase to alert on.
	retriesMetric.Add(ctx, 0)
	droppedMetric.Add(ctx, 0)
	return telemetry.Collect(func(set telemetry.Set) {
		seen, stats := a.statusAndStats()
		skipped, inDoubt := 0, 0
		for _, count := range stats.Oversized {
			skipped += count
		}
		if seen.Err != nil {
			inDoubt = 1
		}
		set(servicesMetric, float64(stats.Services))
		set(instancesMetric, float64(stats.Instances))
		set(skippedMetric, float64(skipped))
		set(undeliveredMetric, float64(stats.Undelivered))
		set(doubtMetric, float64(inDoubt))
		set(readAgeMetric, time.Since(cmp.Or(a.watcher.Status().LastRead, began)).Seconds())
		set(warningsMetric, float64(len(seen.Warnings)))
		byReason := map[string]float64{problem.Undeliverable: 0, problem.Unreadable: 0, problem.TooLarge: 0, problem.QuerySkipped: 0}
		for _, p := range seen.Problems {
			byReason[p.Reason]++
		}
		for reason, count := range byReason {
			set(problemsMetric, count, reason)
		}
	}, servicesMetric, instancesMetric, skippedMetric, undeliveredMetric, doubtMetric, readAgeMetric, warningsMetric, problemsMetric)
}
