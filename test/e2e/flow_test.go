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
	after := f.recordAfterTriggerChange()
	f.register(two)
	f.waitEventAt(after, recorder.Is("", "web"))
	f.keepsEndpoints(2*time.Second, "web", one)

	f.applyBridge()
	f.waitEndpoints("web", one, two)
}
