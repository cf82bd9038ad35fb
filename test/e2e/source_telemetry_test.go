package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// traceCollector receives OTLP, and keeps "<service>: <span>" for each span of each trace.
type traceCollector struct {
	mu     sync.Mutex
	traces map[string][]string
}

func (c *traceCollector) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var export collector.ExportTraceServiceRequest
	body, err := io.ReadAll(request.Body)
	if err = errors.Join(err, proto.Unmarshal(body, &export)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, batch := range export.GetResourceSpans() {
		var service string
		for _, attribute := range batch.GetResource().GetAttributes() {
			if attribute.GetKey() == "service.name" {
				service = attribute.GetValue().GetStringValue()
			}
		}
		for _, scope := range batch.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				id := string(span.GetTraceId())
				c.traces[id] = append(c.traces[id], service+": "+span.GetName())
			}
		}
	}
}

func (c *traceCollector) findTrace(want ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var begun [][]string
	for _, spans := range c.traces {
		if !slices.ContainsFunc(want, func(span string) bool { return !slices.Contains(spans, span) }) {
			return nil
		}
		if slices.Contains(spans, want[0]) {
			begun = append(begun, spans)
		}
	}
	return fmt.Errorf("none of %d traces has %q; those with the first are %q", len(c.traces), want, begun)
}

// The settings of telemetry are the whole cluster's, so this has a stack of its own.
func TestTelemetryFollowsAChange(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	traces := &traceCollector{traces: map[string][]string{}}
	server := httptest.NewServer(traces)
	t.Cleanup(server.Close)
	f := prepare(t, setup{stack: ownStack(t, stack.Options{})})
	settings := func(name string) kube.Ref {
		return kube.Ref{Kind: "configmap", Namespace: stack.SystemNamespace, Name: name}
	}
	f.patch(settings("config-observability"), fmt.Sprintf(`data: {tracing-protocol: http/protobuf, tracing-endpoint: %q, tracing-sampling-rate: "1"}`, server.URL+"/v1/traces"))
	f.patch(settings("config-logging"), "data: {loglevel.sink: debug}")
	f.applyBridge()
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	one, two := instance("web", 1), instance("web", 2)
	f.register(one)
	f.waitEndpoints("web", one)

	f.register(two)
	f.eventually(func(context.Context) error {
		return traces.findTrace("eventing-consul-adapter: send dev.knative.consul.service.updated",
			"eventing-consul-sink: receive", "eventing-consul-sink: create WorkloadEntry")
	})
	adapter, sink := f.readyPod(f.Source()), f.readyPod(f.Sink())
	if logs, err := sink.Logs(); err != nil || !strings.Contains(logs, `"severity":"DEBUG"`) {
		t.Errorf("the sink logs nothing at debug level: %v\n%s", err, logs)
	}

	up, err := f.stack.BrokerDown(f.ctx(), f.Namespace)
	f.must(err)
	defer up()
	unusable := instance("web", 3)
	unusable.Port = 70000
	f.register(unusable)
	waitMetrics := func(prefix string, scrape func(context.Context) (pods.Metrics, error), series ...string) {
		t.Helper()
		f.eventually(func(ctx context.Context) error {
			metrics, err := scrape(ctx)
			for _, one := range series {
				if words := strings.Fields(one); metrics.Sum(prefix+words[0], words[1:]...) <= 0 {
					err = errors.Join(err, fmt.Errorf("%s%s is not above 0", prefix, one))
				}
			}
			return err
		})
	}
	waitMetrics("eventing_consul_adapter_", adapter.Metrics, "events_total outcome=delivered type=dev.knative.consul.service.updated",
		"events_total outcome=failed", "retries_total", "undelivered", "last_read_age_seconds")
	up()
	waitMetrics("eventing_consul_sink_", sink.Metrics, "events_total outcome=applied", "skipped_instances",
		"observation_to_write_seconds", "last_listing_age_seconds")
}
