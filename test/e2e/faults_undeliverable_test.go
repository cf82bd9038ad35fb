package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// The events of "before" get a 413 on their way to the Broker, and those of "behind" on their way from it.
func TestFaultOneServiceIsRefusedOnTheWay(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {resyncPeriod: 5s}"})
	f.keepRouted(instance("steady", 1))
	for _, service := range []string{"before", "behind"} {
		f.register(instance(service, 1), instance(service, 2))
		f.waitEndpoints(service, instance(service, 1), instance(service, 2))
	}
	broker, err := f.stack.URL(f.ctx(), stack.Broker(f.Namespace))
	f.must(err)
	mendBefore, mendBehind := f.stack.Proxy.Refuse(broker, "before", http.StatusRequestEntityTooLarge), f.refuseBehindBroker("behind")

	began := time.Now()
	f.deregister(instance("before", 2), instance("behind", 2))
	f.waitUndeliverable("before", "413")
	f.logTime("a 413 from before the Broker, to the source's status", began)
	// A Broker doesn't pass its subscriber's status on.
	f.waitUndeliverable("behind", "Broker default answers")
	f.logTime("a 413 from behind the Broker, to the source's status", began)
	f.waitCondition(f.Source(), kube.Condition{Type: "Delivering", Status: "False", Message: `"before", "behind"`})
	f.changeFlows("another service's change meanwhile", time.Now())
	f.waitReady(f.Source())
	adapter := f.readyPod(f.Source())
	if metrics := f.scrape(adapter); metrics["eventing_consul_adapter_delivering"] == nil || metrics.Sum("eventing_consul_adapter_delivering") != 0 {
		t.Errorf("the metric delivering is %v, want 0", metrics["eventing_consul_adapter_delivering"])
	}

	mendBefore()
	mendBehind()
	f.waitEndpoints("before", instance("before", 1))
	f.waitEndpoints("behind", instance("behind", 1))
	f.waitConditionIs(f.Source(), "Delivering", "True")
	f.eventually(func(context.Context) error {
		if problems := readAs[sources.ConsulSource](f, f.Source()).Status.Problems; len(problems) > 0 {
			return fmt.Errorf("the problems are still %+v", problems)
		}
		return nil
	})
}

// refuseBehindBroker leads the sink's Trigger through a proxy that answers 413 to one service's events.
func (f *fixture) refuseBehindBroker(service string) (mend func()) {
	f.t.Helper()
	sink, err := f.stack.URL(f.ctx(), f.Sink())
	f.must(err)
	target, err := url.Parse(sink)
	f.must(err)
	relay := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: f.stack.Proxy.Client.Transport}
	var mended atomic.Bool
	var used atomic.Int32
	address, err := f.stack.Proxy.Expose(f.ctx(), f.Namespace, "relay", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if used.Add(1); r.Header.Get("Ce-Subject") == service && !mended.Load() {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	f.must(err)
	f.must(f.stack.Patch(f.ctx(), f.Trigger(), fmt.Sprintf("spec: {subscriber: {ref: null, uri: %q}}", address)))
	f.eventually(func(context.Context) error {
		if used.Load() == 0 {
			return fmt.Errorf("no event has come through %s", address)
		}
		return nil
	})
	return func() { mended.Store(true) }
}

func (f *fixture) waitUndeliverable(service, cause string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		problems := readAs[sources.ConsulSource](f, f.Source()).Status.Problems
		for _, p := range problems {
			if p.Service == service && p.Reason == problem.Undeliverable && strings.Contains(p.Message, cause) {
				return nil
			}
		}
		return fmt.Errorf("the source's problems are %+v, want %s to be undeliverable for %q", problems, service, cause)
	})
}
