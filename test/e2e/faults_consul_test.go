package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestFaultConsulOutOfSight(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	f.keepRouted(instance("steady", 1))

	began := time.Now()
	f.Consul.Stop()
	f.waitNotReady(f.Source(), "ConsulUnreachable", "connection refused")
	f.must(f.Consul.LoseLeader(f.ctx()))
	f.waitNotReady(f.Source(), "NoLeader", "no leader")
	f.waitReason(f.Sink(), "SourceSilent")
	f.wantNoIstioWrites(began)
	f.must(f.Consul.RegainLeader(f.ctx()))
	f.changeFlows("Consul back, to a change routed", time.Now())
	f.waitReady(f.Source(), f.Sink())
}

func TestFaultSnapshotIsRestored(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.keepRouted(instance("steady", 1))
	one, two, later := instance("web", 2), instance("web", 3), instance("later", 4)
	f.register(one)
	stream, _, err := f.Consul.Client.Snapshot().Save(nil)
	f.must(err)
	defer stream.Close()
	snapshot, err := io.ReadAll(stream)
	f.must(err)
	restore := func(what string) {
		f.must(f.Consul.Client.Snapshot().Restore(nil, bytes.NewReader(snapshot)))
		restored := time.Now()
		f.waitEndpoints("web", one)
		f.logTime("snapshot restored over "+what+", to converged", restored)
	}

	f.register(two, later)
	f.deregister(one)
	f.waitEndpoints("web", two)
	f.waitEndpoints("later", later)
	restore("registrations")
	f.waitEndpoints("later")

	f.must(f.Consul.SetStatus(f.ctx(), one, api.HealthCritical))
	f.waitEndpoints("web")
	restore("a failing check")
	f.changeFlows("a change after the restore", time.Now())
	f.waitReady(f.Source(), f.Sink())
}

func TestFaultTokenLosesItsRights(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		lose            func(*fixture)
		reason, message string
	}{
		"deleted":  {func(f *fixture) { f.must(f.token.Delete(f.ctx())) }, "TokenRejected", "ACL not found"},
		"blanked":  {func(f *fixture) { f.setSecretEntries("consul-token", map[string]string{"token": "\n"}) }, "SecretMissing", "is empty"},
		"no nodes": {func(f *fixture) { f.must(f.token.SetRules(f.ctx(), consul.ReadServices)) }, "InstancesHidden", "node:read"},
		"nothing":  {func(f *fixture) { f.must(f.token.SetRules(f.ctx(), "")) }, "CatalogEmpty", "service:read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{consul: consul.Options{ACL: true}, source: quickResync})
			steady := instance("steady", 1)
			f.keepRouted(steady)

			began := time.Now()
			test.lose(f)
			f.register(steady.WithStatus(api.HealthWarning), steady) // wakes the open query
			f.waitNotReady(f.Source(), test.reason, test.message)
			f.logTime("token "+name+", to status", began)

			// A new revision, so that the status can only be the new pod's.
			f.patch(f.Source(), "spec: {resyncPeriod: 1s}")
			f.waitNotReady(f.Source(), test.reason, test.message)
			f.keepsEndpoints(2*time.Second, "steady", steady)

			token, err := f.Consul.NewToken(f.ctx(), consul.ReadCatalog)
			f.must(err)
			f.setSecretEntries("consul-token", map[string]string{"token": token.Secret})
			f.changeFlows("new token, to a change routed", time.Now())
			f.waitReady(f.Source())
		})
	}
}

func TestFaultMassRemovalIsHeld(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	all := oneEach("app", 24)
	fill := func() {
		f.register(all...)
		f.waitEachRouted(all)
	}
	waitHeld := func(atLeast int32) {
		f.waitReason(f.Sink(), "RemovalsHeld")
		f.eventually(func(context.Context) error {
			if sources := readAs[sinks.IstioSink](f, f.Sink()).Status.Sources; sources[0].HeldRemovals < atLeast {
				return fmt.Errorf("the status has %+v, want %d removals held", sources, atLeast)
			}
			return nil
		})
	}

	t.Log("Consul is wiped. The hold outlasts a crash of the sink, and the annotation ends it.")
	fill()
	wiped := time.Now()
	f.must(f.Consul.Wipe(f.ctx()))
	waitHeld(24)
	f.crashPod(f.Sink())
	f.waitListings(3)
	waitHeld(24)
	f.wantNoIstioWrites(wiped)
	f.patch(f.Sink(), fmt.Sprintf("metadata: {annotations: {%s: first}}", sinks.ReleaseAnnotation))
	released := time.Now()
	f.waitObjectCount("workloadentry", 0)
	f.logTime("annotation, to removed", released)
	f.waitConditionIs(f.Sink(), "RemovalsApplied", "True")

	t.Log("Most services go with their node. Time ends the hold.")
	for i := range all[2:] {
		all[2+i].Node, all[2+i].NodeAddress = "big", "192.0.2.100"
	}
	fill()
	f.waitListings(1)
	removed := time.Now()
	f.must(f.Consul.RemoveNode(f.ctx(), "big"))
	waitHeld(22)
	f.wantNoIstioWrites(removed)
	f.patch(f.Sink(), fmt.Sprintf("spec: {removal: {holdTimeout: %ds}}", int(time.Since(removed).Seconds())+3))
	f.waitObjectCount("workloadentry", 2)
	f.waitEachRouted(all[:2])
	f.waitConditionIs(f.Sink(), "RemovalsApplied", "True")
}
