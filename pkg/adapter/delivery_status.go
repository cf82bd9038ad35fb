package adapter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The reasons of the condition Delivering.
const (
	reasonDeliveryFailing = "DeliveryFailing"
	reasonDeliverySlow    = "DeliverySlow"
)

// namesShown is how many services a condition names.
const namesShown = 3

var (
	deliveringMetric = telemetry.NewGauge("adapter.delivering", "1 while the source's destination accepts all events in time, and otherwise 0.")
	windowMetric     = telemetry.NewGauge("adapter.send_window", "Current limit on concurrent sends of each kind, which adapts to how fast the destination answers.")
)

// deliveryStatus puts into words what keeps events from the sink.
type deliveryStatus outbox.Failures

func (a *Adapter) deliveryStatus() deliveryStatus {
	a.mu.Lock()
	defer a.mu.Unlock()
	return deliveryStatus(a.outbox.Failures(time.Now()))
}

func (d deliveryStatus) problems() (problems []common.Problem) {
	for _, service := range slices.Sorted(maps.Keys(d.Services)) {
		problems = append(problems, problem.New(service, problem.Undeliverable, fmt.Sprintf("its events can't be delivered: %v", d.Services[service])))
	}
	return problems
}

// deliveryFault is one thing that is wrong with sending. Its headline is what the log says of it.
type deliveryFault struct {
	headline, reason string
	err              error
}

// faults gives the gravest first.
func (d deliveryStatus) faults() (faults []deliveryFault) {
	add := func(headline, reason string, err error) {
		faults = append(faults, deliveryFault{headline, reason, err})
	}
	if d.All != nil {
		add("Events are failing", reasonDeliveryFailing, withServices(d.All, d.Waiting))
	}
	if d.Listings != nil {
		add("Listings are failing", reasonDeliveryFailing, fmt.Errorf("catalog.listed events can't be delivered: %w", d.Listings))
	}
	if services := slices.Sorted(maps.Keys(d.Services)); len(services) > 0 {
		add("Some services' events are failing", reasonDeliveryFailing, withServices(d.Services[services[0]], services))
	}
	if d.Notifications != nil {
		add("Some notifications are failing", reasonDeliveryFailing, fmt.Errorf("a key, node, check or user event can't be delivered: %w", d.Notifications))
	}
	// Where all fails, that is why events wait.
	if d.Slow && d.All == nil {
		add("Events are late", reasonDeliverySlow, withServices(errors.New(lease.Destination+" accepts events too slowly, so they are queuing up"), d.Waiting))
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

func (d deliveryStatus) condition() lease.Condition {
	if faults := d.faults(); len(faults) > 0 {
		return lease.NewCondition(faults[0].reason, faults[0].err)
	}
	return lease.Condition{}
}

// logDelivery logs each fault once when it appears, and says when none is left.
func (a *Adapter) logDelivery(ctx context.Context) {
	var logged sets.Set[string]
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		current := sets.New[string]()
		for _, fault := range a.deliveryStatus().faults() {
			if current.Insert(fault.headline); !logged.Has(fault.headline) {
				logging.FromContext(ctx).Warnw(fault.headline, zap.Error(fault.err))
			}
		}
		if current.Len() == 0 && logged.Len() > 0 {
			logging.FromContext(ctx).Info("Events are delivered again")
		}
		logged = current
	}, time.Second)
}

func (a *Adapter) collectDeliveryMetrics() (stop func()) {
	return telemetry.Collect(func(set telemetry.Set) {
		delivering := 0
		if len(a.deliveryStatus().faults()) == 0 {
			delivering = 1
		}
		set(deliveringMetric, float64(delivering))
		a.mu.Lock()
		defer a.mu.Unlock()
		set(windowMetric, float64(a.outbox.Window()))
	}, deliveringMetric, windowMetric)
}
