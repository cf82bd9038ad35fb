package stack_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/standin"
)

const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"

// send posts an event as a pod would, and returns the status, or 0 for no answer.
func send(ctx context.Context, t *testing.T, to kube.Ref, eventType, subject string) int {
	t.Helper()
	url, err := platform.URL(ctx, to)
	must(t, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("{}"))
	must(t, err)
	for name, value := range map[string]string{
		"Ce-Specversion": "1.0", "Ce-Id": "1", "Ce-Source": "/test", "Ce-Type": eventType, "Ce-Subject": subject,
		"Content-Type": "application/json", "Traceparent": "00-" + traceID + "-00f067aa0ba902b7-01",
	} {
		request.Header.Set(name, value)
	}
	response, err := viaProxy().Do(request)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

// sendUntilSeen allows for Knative's data plane, which learns of a subscriber after it is Ready.
func sendUntilSeen(ctx context.Context, t *testing.T, to kube.Ref, eventType string, events *recorder.Recorder) recorder.Event {
	t.Helper()
	must(t, poll.Until(ctx, func() error {
		if status := send(ctx, t, to, eventType, "first"); len(events.Events()) == 0 {
			return fmt.Errorf("no event came; the last status was %d", status)
		}
		return nil
	}))
	return events.Events()[0]
}

func TestBrokerFiltersAndGoesDown(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	broker := stack.Broker(namespace)
	events, err := platform.Record(ctx, namespace, "recorder", `spec: {filters: [{prefix: {type: wanted.}}, {not: {exact: {subject: hidden}}}]}`)
	must(t, err)
	if trace := sendUntilSeen(ctx, t, broker, "wanted.one", events).Header.Get("Traceparent"); !strings.Contains(trace, traceID) {
		t.Errorf("the trace became %q", trace)
	}

	before := len(events.Events())
	send(ctx, t, broker, "unwanted", "x")
	send(ctx, t, broker, "wanted.one", "hidden")
	up, err := platform.BrokerDown(ctx, namespace)
	must(t, err)
	if status := send(ctx, t, broker, "wanted.one", "down"); status != 0 {
		t.Errorf("a Broker that is down answers %d", status)
	}
	up()
	send(ctx, t, broker, "wanted.one", "up")
	if got := events.Events()[before:]; len(got) != 1 || got[0].Subject() != "up" {
		t.Errorf("got %v, want only the last event", got)
	}
}

func TestBrokerRetriesThenDeadLetters(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	dead := &recorder.Recorder{}
	_, err := platform.Proxy.Expose(ctx, namespace, "dead", dead)
	must(t, err)
	var attempts atomic.Int32
	must(t, platform.Subscribe(ctx, namespace, "broken", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Ce-Subject") == "counted" {
			attempts.Add(1)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}), `spec: {delivery: {retry: 2, backoffPolicy: linear, backoffDelay: PT0.1S, deadLetterSink: {ref: {apiVersion: v1, kind: Service, name: dead}}}}`))

	sendUntilSeen(ctx, t, stack.Broker(namespace), "any", dead)
	status := send(ctx, t, stack.Broker(namespace), "any", "counted")
	if letters := len(dead.Events(recorder.Is("any", "counted"))); status != http.StatusAccepted || attempts.Load() != 3 || letters != 1 {
		t.Errorf("status %d after %d attempts and %d dead letters, want 202, 3 and 1", status, attempts.Load(), letters)
	}
}

func TestStandInFaults(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	events, err := platform.Record(ctx, namespace, "recorder")
	must(t, err)

	platform.StandIn.SetFaults(namespace, standin.Faults{Drop: 1})
	if status := send(ctx, t, stack.Broker(namespace), "any", "dropped"); status != http.StatusAccepted {
		t.Errorf("a dropped event gets %d", status)
	}
	platform.StandIn.SetFaults(namespace, standin.Faults{Repeat: 1, Reorder: 1})
	send(ctx, t, stack.Broker(namespace), "any", "repeated")
	must(t, poll.Until(ctx, func() error {
		if got := events.Events(); len(got) != 2 || len(events.Events(recorder.Is("", "repeated"))) != 2 {
			return fmt.Errorf("got %v, want the repeated event twice", got)
		}
		return nil
	}))
}
