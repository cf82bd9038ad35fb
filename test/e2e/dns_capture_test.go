package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/pilotagent"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func TestPilotAgentAnswersWithVirtualIPs(t *testing.T) {
	t.Parallel()
	// The first build takes longer than a step may.
	if _, err := tools.PilotAgent.Path(t.Context()); err != nil {
		t.Fatal(err)
	}
	f := start(t, setup{consulNames: true, sink: "spec: {removal: {gracePeriod: 1s}}"})
	db, cache := instance("db", 1), instance("cache", 2)
	f.keepRouted(db)
	agent := f.startPilotAgent()

	t.Log("A name resolves to its virtual IP, where the sidecar listens.")
	ip := f.waitVirtualIPResolved(agent, "db")
	_, err := agent.Sidecar.WaitUntil(f.ctx(), func(v *xds.View) bool { return slices.Contains(v.ListenersOn(db.Port), ip) })
	f.must(err)

	t.Log("So does that of a service that comes later, until it leaves.")
	f.register(cache)
	f.waitEndpoints("cache", cache)
	f.waitVirtualIPResolved(agent, "cache")
	f.deregister(cache)
	f.eventually(func(ctx context.Context) error {
		if got, err := agent.Resolve(ctx, f.host("cache")); err == nil {
			return fmt.Errorf("%s still resolves to %v", f.host("cache"), got)
		}
		return nil
	})
	f.waitVirtualIPResolved(agent, "db")
}

func (f *fixture) startPilotAgent() *pilotagent.Agent {
	f.t.Helper()
	dir, err := os.MkdirTemp(f.stack.Dir, "agent-") // The path of t.TempDir may be too long for a socket.
	f.must(err)
	agent, err := pilotagent.Start(f.ctx(), dir, f.stack.Istiod.XDSAddress, f.Namespace)
	f.must(err)
	f.t.Cleanup(agent.Stop)
	return agent
}

// waitVirtualIPResolved waits until the agent answers with the address in a service's ServiceEntry, and returns that.
func (f *fixture) waitVirtualIPResolved(agent *pilotagent.Agent, service string) string {
	f.t.Helper()
	host := f.host(service)
	want := f.serviceEntryOf(host).Spec.Addresses
	if len(want) != 1 {
		f.t.Fatalf("%s has the virtual IPs %v, want one", host, want)
	}
	f.eventually(func(ctx context.Context) error {
		if got, err := agent.Resolve(ctx, host); !slices.Equal(got, want) {
			return errors.Join(fmt.Errorf("%s resolves to %v, want %v", host, got, want), err)
		}
		return nil
	})
	return want[0]
}
