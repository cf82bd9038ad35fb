package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func TestFaultAPauseStopsTheClocks(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: "spec: {removal: {gracePeriod: 2s, holdTimeout: 2s}}"})
	all := oneEach("app", 12)
	// Only memory keeps the hosts' first port, which their instances have left.
	f.register(all...)
	f.waitEachRouted(all)
	f.deregister(all[0])
	all[0].Port = 9090
	f.register(all[0])
	for _, port := range []int{8080, 9090} { // The host is written after its entry, and must not wait for the resume.
		f.waitCluster(f.host(all[0].Service), port, "", endpoints(all[:1])...)
	}
	f.patch(f.Sink(), "spec: {paused: true}")
	f.waitReason(f.Sink(), "Paused")

	paused := time.Now()
	f.must(f.Consul.Wipe(f.ctx()))
	f.waitReason(f.Sink(), "RemovalsHeld")
	f.waitListings(4)
	f.register(all...)
	f.waitHeld(0)
	f.waitListings(2)
	f.patch(f.Sink(), "spec: {paused: false}")
	f.waitConditionIs(f.Sink(), "ChangesApplied", "True")
	f.waitListings(2)
	f.wantNoIstioWrites(paused)
}

func TestFaultAnInvalidSpecChangesNothing(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	f.keepRouted(instance("steady", 1))
	old := f.readyPod(f.Sink())
	f.patch(f.Sink(), stack.OverMCP)
	f.waitExit(old)
	f.behind(f.launchIstiod(f.configSources()))
	f.waitIstiods(1)

	edited := time.Now()
	f.patch(f.Sink(), "spec: {retiredOutput: Kubernetes, sources: [{name: other}, {name: other}]}")
	f.waitNotReady(f.Sink(), "InvalidSpec", "listed twice")
	f.waitListings(2)
	f.wantNoIstioWrites(edited)
	f.changeFlows("under an invalid spec", time.Now())
	f.crashPod(f.Sink())
	f.changeFlows("after a restart under an invalid spec", time.Now())
	f.waitNotReady(f.Sink(), "InvalidSpec", "listed twice")
}

func TestFaultAStrayObjectStartsNoChangeOfOutput(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: stack.OverMCP})
	f.register(oneEach("app", 3)...)
	f.waitRow(f.Sink(), "3", "3")
	pod := f.readyPod(f.Sink())
	f.patch(f.Sink(), "spec: {pods: {replicas: 0}}")
	f.waitExit(pod)
	f.apply(fmt.Sprintf(`{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, spec: {address: 192.0.2.99},
  metadata: {name: stray, labels: {%s: istio}, annotations: {%s: stray}}}`, sink.LabelSink, sink.AnnotationService))

	restarted := time.Now()
	f.patch(f.Sink(), onePod)
	f.waitObjectCount("workloadentry", 0)
	f.waitListings(2)
	if writes := f.istioWrites(restarted); slices.ContainsFunc(writes, func(w kube.Write) bool { return w.Name != "stray" }) {
		t.Errorf("the sink wrote %v", writes)
	}
}

func TestFaultTheMCPLeaderIsFrozen(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{sink: stack.OverMCP})
	f = f.behind(f.launchIstiod(f.configSources())) // istiod is connected to the leader, as there is no other pod yet.
	f.keepRouted(instance("steady", 1))
	leader := f.holderPod(f.Sink())
	f.patch(f.Sink(), defaultPods)
	f.bothSinkPods()

	f.must(syscall.Kill(leader.Process.PID(), syscall.SIGSTOP))
	f.changeFlows("MCP leader frozen, to a change routed", time.Now())
	select {
	case <-leader.Process.Done():
	default:
		t.Error("istiod had to find out by itself that the pod is frozen")
	}
}

func TestFaultEntriesThatARetainedSinkLeftAreRemoved(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	blue := f.addTeam("blue")
	dead := instance("web", 1)
	alive := instance("web", 2)
	f.register(dead, alive)
	f.delegate("web", blue)
	claim := blue.claim("web", "")
	blue.waitReady(claim)
	blue.waitHome("web", f)

	pod := f.readyPod(f.Sink())
	f.delete(f.Sink())
	f.waitExit(pod)
	blue.waitMay(false, f.sinkAccount(), "delete", "networking.istio.io serviceentries")
	blue.delete(claim)
	f.deregister(dead)
	f.applyBridge()
	f.waitHome("web", blue.fixture)
	blue.waitEndpoints("web", alive)
	blue.waitMay(false, f.sinkAccount(), "delete", "networking.istio.io serviceentries")
}

func TestFaultSidecarsThatStartDuringAMoveGetEndpoints(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{stack: ownStack(t, stack.Options{})})
	blue := f.addTeam("blue")
	all := oneEach("app", 4)
	f.register(all...)
	f.waitEachRouted(all)
	f.delegate("'app*'", blue)

	moving, stop := context.WithCancel(t.Context())
	var beside errgroup.Group
	beside.Go(func() error {
		for n := 0; moving.Err() == nil; n++ {
			time.Sleep(time.Second / 15)
			if err := f.Consul.Register(t.Context(), instance("restless", 9).WithStatus([]string{api.HealthPassing, api.HealthCritical}[n%2])); err != nil {
				return err
			}
		}
		return nil
	})
	started := 0
	beside.Go(func() error {
		for ; moving.Err() == nil; started++ {
			if err := f.startSidecar([]string{f.Namespace, blue.Namespace, "default"}[started%3], all); err != nil {
				return fmt.Errorf("sidecar %d: %w", started, err)
			}
		}
		return nil
	})
	var claims []kube.Ref
	for _, i := range all {
		claims = append(claims, blue.claim(i.Service, ""))
		time.Sleep(time.Second)
	}
	blue.waitReady(claims...)
	for _, claim := range claims {
		blue.delete(claim)
		time.Sleep(time.Second)
	}
	for _, i := range all {
		f.waitHome(i.Service, blue.fixture)
	}
	stop()
	f.must(beside.Wait())
	t.Logf("count: sidecars that started: %d", started)
}

// startSidecar fails unless a new sidecar's first configuration has all the instances.
func (f *fixture) startSidecar(namespace string, all []consul.Instance) error {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	sidecar, err := xds.Dial(ctx, f.istiod.XDSAddress, xds.Options{Namespace: namespace})
	if err != nil {
		return err
	}
	defer sidecar.Close()
	if _, err := sidecar.WaitUntil(ctx, func(v *xds.View) bool { return v.Pushes.EDS > 0 }); err != nil {
		return err
	}
	view := sidecar.View()
	for _, i := range all {
		if !xds.HasEndpoints(f.host(i.Service), i.Endpoint())(view) {
			return fmt.Errorf("in %s, %s has the endpoints %v", namespace, i.Service, view.Addresses(f.host(i.Service)))
		}
	}
	return nil
}

func TestFaultJobsDelayNoWarning(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	web := instance("web", 250)
	f.register(web)
	f.waitEndpoints("web", web)
	for jobs := range slices.Chunk(oneEach("job", 40), 8) {
		f.register(jobs...)
		f.waitEachRouted(jobs)
		f.deregister(jobs...)
	}
	f.must(f.Consul.SetStatus(f.ctx(), web, api.HealthCritical))
	f.waitKubernetesEvent(f.Sink(), "NoEndpoints", `"web"`)
	warnings, err := f.stack.Kubectl(f.ctx(), "get", "events", "-n", f.Namespace, "--field-selector", "reason=NoEndpoints")
	if f.must(err); strings.Contains(warnings, `"job`) {
		t.Errorf("the warnings are\n%s", warnings)
	}
}
