package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

// ownTrigger is what a user of the local stack applies. Knative's webhook would add the label.
const ownTrigger = `
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: %q, labels: {eventing.knative.dev/broker: default}}
spec:
  broker: default
  subscriber: {uri: %q}
`

func TestTriggersDeliverToLoopbackAndNoFurther(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	go f.stack.ReachLoopbackSubscribers(t.Context(), func(err error) { t.Error(err) })
	serve := func(host string, handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return fmt.Sprintf("http://%s:%d/events", host, server.Listener.Addr().(*net.TCPAddr).Port)
	}
	var byAddress, byName, outside, deadLetters recorder.Recorder
	f.apply(fmt.Sprintf(ownTrigger, "by-address", serve("127.0.0.1", &byAddress)))
	f.apply(fmt.Sprintf(ownTrigger, "by-name", serve("localhost", &byName)))
	// 0.0.0.0 is no loopback address, yet whoever dialled it would reach this test's own server.
	f.apply(fmt.Sprintf(ownTrigger, "outside", serve("0.0.0.0", &outside)),
		fmt.Sprintf("spec: {delivery: {retry: 0, deadLetterSink: {uri: %q}}}", serve("127.0.0.1", &deadLetters)))

	f.register(instance("web", 1))
	for _, received := range []*recorder.Recorder{&byAddress, &byName, &deadLetters} {
		f.waitEventAt(received, recorder.Is("", "web"))
	}
	if got := outside.Events(); len(got) > 0 {
		t.Errorf("%d events went to an address that is neither loopback nor a Service", len(got))
	}
}
