package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// These are the steps of docs/guides/output.md. Each istiod is watched from its start until it is replaced.
func TestChangingTheOutputDropsNoEndpoint(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: "spec: {endpoints: WorkloadEntries}"})
	all := oneEach("app", 12)
	f.register(all...)
	f.waitEachRouted(all)
	addresses := f.virtualIPsByHost()
	watch := func(behind *fixture) (replace func()) {
		behind.waitEachRouted(all)
		lost := behind.sidecar.Expect(func(view *xds.View) bool {
			for _, i := range all {
				if !xds.HasEndpoints(f.host(i.Service), i.Endpoint())(view) {
					return true
				}
			}
			return false
		})
		return func() {
			t.Helper()
			behind.changeFlows("a change before istiod is replaced", time.Now())
			if !lost.Cancel() {
				t.Error("an endpoint was dropped")
			}
			for _, host := range behind.entriesInIstiod().ServiceEntries {
				if diff := cmp.Diff(addresses[host.Spec.Hosts[0]], host.Spec.Addresses); diff != "" && !strings.HasPrefix(host.Name, "probe-") {
					t.Errorf("the virtual IP of %s changed: %s", host.Name, diff)
				}
			}
		}
	}
	step := func(reason string) {
		t.Helper()
		f.waitCondition(f.Sink(), kube.Condition{Type: "OutputChanged", Status: "False", Reason: reason})
	}

	t.Log("To MCP. The objects stay up to date while no istiod is connected, even when they are retired too soon.")
	replace := watch(f)
	f.patch(f.Sink(), stack.OverMCP)
	step("ObjectsKept")
	f.patch(f.Sink(), "spec: {retiredOutput: Kubernetes, endpoints: null}")
	step("AwaitingIstiod")
	f.patch(f.Sink(), "spec: {retiredOutput: null}")
	step("ObjectsKept")
	f.waitPluginSays("explain app1", 0, `is changing its output`)
	served := f.behind(f.launchIstiod(f.configSources()))
	f.waitIstiods(1)
	replace()

	replace = watch(served)
	f.patch(f.Sink(), "spec: {retiredOutput: Kubernetes}")
	f.waitConditionIs(f.Sink(), "OutputChanged", "True")
	f.waitObjectCount("serviceentry", 0)
	f.waitObjectCount("workloadentry", 0)
	served.changeFlows("a change with no objects", time.Now())
	f.eventually(func(context.Context) error { // The entries go only after their hosts list the endpoints.
		if left := served.entriesInIstiod().WorkloadEntries; len(left) > 0 {
			return fmt.Errorf("istiod has %d WorkloadEntries, want the endpoints inline", len(left))
		}
		return nil
	})

	t.Log("Back to Kubernetes. MCP is served while an istiod is connected, even when it is retired too soon.")
	if err := f.stack.Patch(f.ctx(), f.Sink(), "spec: {output: Kubernetes}"); err == nil || !strings.Contains(err.Error(), "can't be the output in use") {
		t.Errorf("choosing the retired output gave %v", err)
	}
	f.patch(f.Sink(), "spec: {output: Kubernetes, retiredOutput: null}")
	step("MCPKept")
	replaceWritten := watch(f)
	for shard := range 8 { // That retires nothing.
		f.must(f.stack.Delete(f.ctx(), f.ref("configmap", fmt.Sprint("istiosink-istio-snapshot-", shard))))
	}
	served.served = &servedLog{}
	served.waitSaved()
	f.patch(f.Sink(), "spec: {retiredOutput: MCP}")
	step("AwaitingIstiod")
	replace()
	last := f.holderPod(f.Sink())
	served.istiod.Stop()
	f.waitNoSnapshot()
	f.waitExit(last)
	f.waitReady(f.Sink())
	replaceWritten()
	if status := readAs[sinks.IstioSink](f, f.Sink()).Status; status.MCP != nil || status.GetCondition(sinks.ConditionOutputChanged) != nil {
		t.Errorf("the status still tells of MCP: %+v", status)
	}
}
