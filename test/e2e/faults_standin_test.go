//go:build !knative

// Only the stand-in Broker can be told to misbehave.

package e2e

import (
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/standin"
)

func TestFaultBrokerLosesRepeatsAndReorders(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	f.keepRouted(instance("steady", 1))
	f.stack.StandIn.SetFaults(f.Namespace, standin.Faults{Seed: 1, Drop: 0.4, Repeat: 0.3, Reorder: 0.3})
	all := oneEach("svc", 10)
	for _, i := range all {
		f.register(i)
		f.register(i.WithStatus(api.HealthCritical))
		f.register(i)
	}
	f.waitEachRouted(all)
	f.deregister(all[:5]...)
	for _, i := range all[:5] {
		f.waitEndpoints(i.Service)
	}
	f.waitEachRouted(all[5:])

	// The adapter is told of no failure and so retries nothing: an ID that comes twice shows that the faults were on.
	f.waitEvent(func(e recorder.Event) bool {
		return len(f.events.Events(func(other recorder.Event) bool { return other.ID() == e.ID() })) > 1
	})
}

func init() { alikeOverMCP = append(alikeOverMCP, TestFaultBrokerLosesRepeatsAndReorders) }
