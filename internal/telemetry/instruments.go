// Package telemetry makes the instruments of the programs.
package telemetry

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Scope names this product's instruments and spans.
const Scope = "github.com/eventingconsul/eventing-consul"

const namePrefix = "eventing_consul."

// meter is asked for once. Instruments are made before the program sets a provider, and only the meter that made a gauge can collect it.
var meter = otel.Meter(Scope)

// Counter counts by a fixed list of labels.
type Counter struct {
	counter metric.Int64Counter
	labels  []string
}

// NewCounter makes the counter eventing_consul_<name>_total.
func NewCounter(name, description string, labels ...string) Counter {
	counter, err := meter.Int64Counter(namePrefix+name, metric.WithDescription(description))
	handle(err)
	return Counter{counter: counter, labels: labels}
}

// Add counts, with one value for each label. The zero Counter counts nothing.
func (c Counter) Add(ctx context.Context, count int, values ...string) {
	if c.counter == nil {
		return
	}
	c.counter.Add(ctx, int64(count), attributes(c.labels, values))
}

// Gauge is a number that is read when metrics are collected.
type Gauge struct {
	gauge  metric.Float64ObservableGauge
	labels []string
}

// NewGauge makes the gauge eventing_consul_<name>.
func NewGauge(name, description string, labels ...string) Gauge {
	gauge, err := meter.Float64ObservableGauge(namePrefix+name, metric.WithDescription(description))
	handle(err)
	return Gauge{gauge: gauge, labels: labels}
}

// Set gives a gauge its value within Collect, with one value for each label.
type Set func(gauge Gauge, number float64, values ...string)

// Collect calls read at each collection until stop is called. So a standby, which doesn't call it, has no gauges.
func Collect(read func(Set), gauges ...Gauge) (stop func()) {
	instruments := make([]metric.Observable, len(gauges))
	for i, g := range gauges {
		instruments[i] = g.gauge
	}
	registration, err := meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		read(func(g Gauge, number float64, values ...string) {
			observer.ObserveFloat64(g.gauge, number, attributes(g.labels, values))
		})
		return nil
	}, instruments...)
	handle(err)
	if err != nil {
		return func() {}
	}
	return func() { handle(registration.Unregister()) }
}

// NewSeconds makes the histogram eventing_consul_<name>_seconds.
func NewSeconds(name, description string) metric.Float64Histogram {
	histogram, err := meter.Float64Histogram(namePrefix+name, metric.WithDescription(description), metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60))
	handle(err)
	return histogram
}

func attributes(labels, values []string) metric.MeasurementOption {
	pairs := make([]attribute.KeyValue, len(labels))
	for i, label := range labels {
		pairs[i] = attribute.String(label, values[i])
	}
	return metric.WithAttributes(pairs...)
}

// handle logs a fault in an instrument, which is no reason to stop routing.
func handle(err error) {
	if err != nil {
		otel.Handle(err)
	}
}
