package adapter

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// A process has one provider, and its instruments stay with the first.
var reader = sdkmetric.NewManualReader(sdkmetric.WithTemporalitySelector(sdkmetric.DeltaTemporalitySelector))

func TestMain(m *testing.M) {
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	m.Run()
}

func TestQueueIsBoundedAndDropsAreCounted(t *testing.T) {
	for name, c := range map[string]struct{ size, offered, kept int }{
		"by count": {size: 2, offered: 10_007, kept: 10_000},
		"by bytes": {size: 128 << 10, offered: 300, kept: 256},
	} {
		t.Run(name, func(t *testing.T) {
			a, err := New(Config{})
			if err != nil {
				t.Fatal(err)
			}
			defer collectMetrics(t.Context(), a)()
			notification := outbox.Notification{Type: events.TypeKeyPut, Subject: "key", Data: make([]byte, c.size)}
			a.sender.Notify(slices.Repeat([]outbox.Notification{notification}, c.offered))
			a.sender.takeDue(t.Context())

			metrics := collect(t)
			got := []int{metrics["eventing_consul.adapter.undelivered"], metrics["eventing_consul.adapter.dropped"]}
			if diff := cmp.Diff([]int{c.kept, c.offered - c.kept}, got); diff != "" {
				t.Errorf("undelivered and dropped (-want +got):\n%s", diff)
			}
		})
	}
}

func collect(t *testing.T) map[string]int {
	t.Helper()
	var collected metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	values := map[string]int{}
	for _, scope := range collected.ScopeMetrics {
		for _, metric := range scope.Metrics {
			switch data := metric.Data.(type) {
			case metricdata.Sum[int64]:
				values[metric.Name] = int(data.DataPoints[0].Value)
			case metricdata.Gauge[float64]:
				values[metric.Name] = int(data.DataPoints[0].Value)
			}
		}
	}
	return values
}
