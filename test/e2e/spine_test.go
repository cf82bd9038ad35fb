package e2e

import (
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

func TestChangesReachTheMesh(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]consul.Options{
		"http":   {},
		"secure": {ACL: true, TLS: true, VerifyClients: true, ServerName: "consul.test"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{consul: options})
			one, two := instance("web", 1), instance("web", 2)

			f.register(one)
			f.waitEndpoints("web", one)
			f.register(two)
			f.waitEndpoints("web", one, two)
			f.register(one.WithStatus(api.HealthCritical))
			f.waitEndpoints("web", two)
			f.register(one)
			f.waitEndpoints("web", one, two)
			f.deregister(one, two)
			f.waitEndpoints("web")
			f.waitEvent(recorder.Is("service.deregistered", "web"))
		})
	}
}

func TestNothingFlowsWithoutTheTrigger(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {resyncPeriod: 10s}"})
	one, two := instance("web", 1), instance("web", 2)
	f.register(one)
	f.waitEndpoints("web", one)

	f.delete(f.Trigger())
	// A Broker learns of Triggers in order, so once it serves a newer one it has dropped the old.
	after, err := f.stack.Record(f.ctx(), f.Namespace, "after")
	f.must(err)
	f.register(two)
	_, err = after.Wait(f.ctx(), recorder.Is("", "web"))
	f.must(err)
	f.keepsEndpoints(2*time.Second, "web", one)

	f.applyBridge()
	f.waitEndpoints("web", one, two)
}
