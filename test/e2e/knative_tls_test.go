//go:build knative

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// Each request that Knative has under way takes a connection on each of its hops, and one that is cancelled ends
// them. So a sender that starts with hundreds, and gives up on them, keeps it in handshakes.
func TestFaultBrokerWithTransportEncryption(t *testing.T) {
	const services = 243
	f := prepare(t, setup{stack: ownStack(t, stack.Options{TransportEncryption: true})})
	url, err := f.stack.URL(f.ctx(), stack.Broker(f.Namespace))
	f.must(err)
	if !strings.HasPrefix(url, "https://") {
		t.Fatalf("the Broker is at %s, want HTTPS", url)
	}
	all := oneEach("svc", services)
	f.register(all...)
	began := time.Now()
	f.applyBridge()
	f.waitEachRouted(all)
	f.logTime("the first sync", began)
	f.waitConditionIs(f.Source(), "Delivering", "True")

	// Changes have more room than a first sync.
	var second []consul.Instance
	for _, i := range all {
		second = append(second, instance(i.Service, 250))
	}
	began = time.Now()
	f.register(second...)
	for n, i := range all {
		f.waitEndpoints(i.Service, i, second[n])
	}
	f.logTime("a change of every service", began)
	f.waitConditionIs(f.Source(), "Delivering", "True")

	metrics := f.scrape(f.readyPod(f.Source()))
	t.Logf("%v sends, of which %v failed", metrics.Sum("eventing_consul_adapter_events_total"), metrics.Sum("eventing_consul_adapter_events_total", "outcome=failed"))
}
