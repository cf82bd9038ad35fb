package adapter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/watch"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// The reasons of the condition Delivering.
const (
	reasonDeliveryFailing = "DeliveryFailing"
	reasonDeliverySlow    = "DeliverySlow"
)

// namesShown is how many services a condition names.
const namesShown = 3

// snapshot is an adapter's state at one moment. The status, the report on the Lease, the log and the metrics are made of it.
type snapshot struct {
	destination string
	watch.Status
	stats    outbox.Stats
	failures outbox.Failures
	// started means that everything has been read once.
	started bool
}

// deliveryFault is one thing that is wrong with sending. Its headline is what the log says of it.
type deliveryFault struct {
	headline, reason string
	err              error
}

// report takes why the signing keys can't be read, if they can't.
func (s snapshot) report(keysErr error) lease.Report {
	r := lease.Report{Starting: !s.started, Datacenter: s.Datacenter, Totals: problem.Totals(s.stats.Services, s.stats.Instances, s.allProblems())}
	switch {
	case consul.ReasonOf(s.Err) == consul.ReasonPermissionLost:
		r.Failure = lease.NewCondition(consul.ReasonPermissionLost,
			fmt.Errorf("%w: restore that, or confirm the removal with a new value of the source's annotation %s", s.Err, sources.ReleaseAnnotation))
	case s.Err != nil:
		r.Failure = lease.NewCondition(consul.ReasonOf(s.Err), s.Err)
	case keysErr != nil:
		r.Failure = lease.NewCondition("SigningKeyMissing", keysErr)
	}
	if len(s.Warnings) > 0 {
		r.Warning = lease.NewCondition(consul.ReasonOf(s.Warnings[0]), errors.Join(s.Warnings...))
	}
	if faults := s.deliveryFaults(); len(faults) > 0 {
		r.Delivery = lease.NewCondition(faults[0].reason, faults[0].err)
	}
	return r
}

// allProblems are those of reading, of sending, and of instances that are skipped.
func (s snapshot) allProblems() []common.Problem {
	problems := slices.Concat(s.Problems, s.undeliverable())
	for service, count := range s.stats.Oversized {
		problems = append(problems, problem.New(service, problem.TooLarge, problem.Oversized(count)))
	}
	return problems
}

func (s snapshot) undeliverable() (problems []common.Problem) {
	causes := s.failures.Services
	for _, service := range slices.Sorted(maps.Keys(causes)) {
		problems = append(problems, problem.New(service, problem.Undeliverable, fmt.Sprintf("its events can't be delivered: %v", causes[service])))
	}
	return problems
}

// deliveryFaults gives the gravest first.
func (s snapshot) deliveryFaults() (faults []deliveryFault) {
	f := s.failures
	add := func(headline, reason string, err error) {
		faults = append(faults, deliveryFault{headline, reason, err})
	}
	if f.All != nil {
		add("Events are failing", reasonDeliveryFailing, withServices(f.All, f.Waiting))
	}
	if f.Listings != nil {
		add("Listings are failing", reasonDeliveryFailing, fmt.Errorf("catalog.listed events can't be delivered: %w", f.Listings))
	}
	if services := slices.Sorted(maps.Keys(f.Services)); len(services) > 0 {
		add("Some services' events are failing", reasonDeliveryFailing, withServices(f.Services[services[0]], services))
	}
	if f.Notifications != nil {
		add("Some notifications are failing", reasonDeliveryFailing, fmt.Errorf("a key, node, check or user event can't be delivered: %w", f.Notifications))
	}
	// Where all fails, that is why events wait.
	if f.Slow && f.All == nil {
		add("Events are late", reasonDeliverySlow, withServices(errors.New(s.destination+" accepts events too slowly, so they are queuing up"), f.Waiting))
	}
	return faults
}

// withServices names the first services that a cause concerns. It gives no count, which would keep changing the status.
func withServices(cause error, services []string) error {
	if len(services) == 0 {
		return cause
	}
	var names []string
	for _, service := range services[:min(len(services), namesShown)] {
		names = append(names, fmt.Sprintf("%.64q", service))
	}
	if len(services) > namesShown {
		names = append(names, "and more")
	}
	return fmt.Errorf("%w (services: %s)", cause, strings.Join(names, ", "))
}
