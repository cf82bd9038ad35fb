package sink

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// reader is made once, since instruments stay with the first provider that is set.
var reader = func() sdkmetric.Reader {
	reader := sdkmetric.NewManualReader()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	return reader
}()

func readWriting(t *testing.T) float64 {
	t.Helper()
	var all metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &all); err != nil {
		t.Fatal(err)
	}
	for _, scope := range all.ScopeMetrics {
		for _, metric := range scope.Metrics {
			if metric.Name == "eventing_consul.sink.writing" {
				return metric.Data.(metricdata.Gauge[float64]).DataPoints[0].Value
			}
		}
	}
	t.Fatal("there is no such metric")
	return 0
}

func TestFaultsAreLoggedOnceAndShowInAMetric(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		s := newTestSession(logging.WithLogger(t.Context(), zap.New(core).Sugar()))
		out := &fakeOutput{}
		defer s.monitor.collectMetrics()()
		s.inputs.setSink(t.Context(), &sinks.IstioSink{
			ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh"}, Spec: sinks.IstioSinkSpec{Sources: []sinks.Source{{Name: "east"}}},
		})
		expect := func(writing float64, want string) {
			t.Helper()
			s.Annotations()
			s.Annotations()
			var got []string
			for _, line := range logs.TakeAll() {
				got = append(got, line.Level.String()+" "+line.ContextMap()["reason"].(string))
			}
			if metric := readWriting(t); metric != writing || strings.Join(got, ", ") != want {
				t.Errorf("the metric is %v and the log has %q, want %v and %q", metric, got, writing, want)
			}
		}
		expect(0, "")
		l := s.lead(t, out)
		expect(1, "")
		out.status = output.Status{
			Failure: lease.Condition{Reason: "WritesRefused"}, Problems: []common.Problem{problem.New("web", problem.WriteRefused, "no")},
		}
		expect(0, "warn WriteRefused, warn WritesRefused")
		out.status = output.Status{}
		expect(1, "info WriteRefused, info WritesRefused")
		time.Sleep(time.Hour)
		expect(1, "warn SourceSilent")

		l.mu.Lock()
		defer l.mu.Unlock()
		if time.Sleep(lease.StalledAfter + time.Second); readWriting(t) != 0 {
			t.Error("the data path is stuck, and the metric says that it writes")
		}
	})
}
