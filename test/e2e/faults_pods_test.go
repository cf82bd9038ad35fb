package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func TestFaultKilledPodsConverge(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	f.keepRouted(instance("steady", 1))

	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		t.Logf("The %s is killed amid changes.", owner.Kind)
		leaving, coming := oneEach(owner.Kind+"-old", 3), oneEach(owner.Kind+"-new", 10)
		f.register(leaving...)
		f.waitEachRouted(leaving)
		pod := f.readyPod(owner)
		f.register(coming[:5]...)
		pod.Process.Kill()
		killed := time.Now()
		f.register(coming[5:]...)
		f.deregister(leaving...)
		f.waitEachRouted(coming)
		for _, i := range leaving {
			f.waitEndpoints(i.Service)
		}
		f.logTime(owner.Kind+" killed, to converged", killed)
	}

	t.Log("Both are killed, and then replaced, while nothing changes.")
	idle := time.Now()
	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		f.crashPod(owner)
		f.delete(f.ref("pod", f.readyPod(owner).Name))
		f.readyPod(owner)
	}
	f.waitListings(3)
	f.waitConditionIs(f.Sink(), "SourcesHeard", "True")
	f.waitReady(f.Source(), f.Sink())
	f.wantNoIstioWrites(idle)
}

func TestFaultStandbyTakesOver(t *testing.T) {
	t.Parallel()
	const standby = "spec: {pods: {replicas: 2}}"
	f := start(t, setup{source: standby, sink: standby})
	f.keepRouted(instance("steady", 1))
	for _, owner := range []kube.Ref{f.Source(), f.Sink()} {
		lease := f.leaseOf(owner)
		lost, meanwhile := f.loseLeaseHolder(lease, lease.Name), instance(owner.Kind, 2)
		f.register(meanwhile)
		f.waitRenewal(owner, time.Now())
		f.changeFlows(owner.Kind+" holder lost, to a new change routed", lost)
		f.waitEndpoints(meanwhile.Service, meanwhile)
		f.logTime(owner.Kind+" holder lost, to a change of the meantime routed", lost)
		f.waitReady(f.Source(), f.Sink())
	}
}

func TestFaultControlPlaneDown(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{stack: ownStack(t, stack.Options{}), source: quickResync})
	leaving, coming := instance("old", 2), instance("new", 3)
	f.keepRouted(instance("steady", 1))
	f.register(leaving)
	f.waitEndpoints("old", leaving)

	t.Log("The controller's Lease holder is lost, and then a spec changes.")
	f.patch(controllerDeployment, "spec: {replicas: 2}")
	leases, err := f.stack.List(f.ctx(), "lease", stack.SystemNamespace)
	f.must(err)
	// During an upgrade, the old and the new controller must compete for the same Leases.
	const leaseName = "controller.github.com.eventingconsul.eventing-consul.internal.controller.%s.reconciler.00-of-01"
	for _, kind := range []string{"consulsource", "istiosink"} {
		if !slices.ContainsFunc(leases, func(lease kube.Object) bool { return lease.GetName() == fmt.Sprintf(leaseName, kind) }) {
			t.Fatalf("the controller has no Lease for %s among %v", kind, leases)
		}
	}
	lost := f.loseLeaseHolder(kube.Ref{Kind: "lease", Namespace: stack.SystemNamespace, Name: fmt.Sprintf(leaseName, "consulsource")}, stack.ControllerDeployment)
	f.patch(f.Source(), "spec: {resyncPeriod: 3s}")
	f.waitConditionIs(f.Source(), "SinkProvided", "True")
	f.logTime("controller holder lost, to a spec reconciled", lost)
	f.waitReady(f.Source(), f.Sink())
	f.wantNoIstioWrites(lost)
	writes := f.controllerWrites(lost)
	if len(writes) == 0 {
		t.Error("the new controller did not write the Deployment that changed")
	}
	for _, write := range writes {
		if write.Name != "consulsource-consul" || write.Resource != "deployments" {
			t.Errorf("the new controller wrote what had not changed: %s", write)
		}
	}

	t.Log("The API server is down for longer than a Lease lasts.")
	sink := f.readyPod(f.Sink())
	f.stack.StopAPIServer()
	f.register(coming)
	f.deregister(leaving)
	time.Sleep(10 * time.Second)
	metrics := f.scrape(sink)
	if failed := metrics.Sum("eventing_consul_sink_writes_total", "outcome=failed"); failed > 50 {
		t.Errorf("the sink tried %v writes for two changes", failed)
	} else {
		t.Logf("The sink tried %v writes meanwhile.", failed)
	}
	f.must(f.stack.StartAPIServer(f.ctx()))
	back := time.Now()
	f.waitObjectCount("serviceentry", 3)
	f.logTime("API server back, to written", back)
	f.waitEndpoints("new", coming)
	f.waitEndpoints("old")
	f.logTime("API server back, to converged", back)
	f.waitReady(f.Source(), f.Sink())
}
