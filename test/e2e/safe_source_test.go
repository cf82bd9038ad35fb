package e2e

import (
	"context"
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func (f *fixture) waitHeld(want int) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if all := readAs[sinks.IstioSink](f, f.Sink()).Status.Sources; len(all) == 0 || int(all[0].HeldRemovals) != want {
			return fmt.Errorf("the status has %+v, want %d removals held", all, want)
		}
		return nil
	})
}

// editSource returns once the pod from before the edit has gone, and its successor has been heard.
func (f *fixture) editSource(patch string) {
	f.t.Helper()
	old := f.holderPod(f.Source())
	f.patch(f.Source(), patch)
	f.waitExit(old)
	f.waitListings(2)
}

func TestFaultATypoInTheSelectionIsHeld(t *testing.T) {
	t.Parallel()
	f := start(t, setup{consul: consul.Options{ACL: true}, source: quickResync})
	all := oneEach("app", 20)
	f.register(all...)
	f.waitEachRouted(all)
	began := time.Now()
	for _, typo := range []string{`filter: 'Service.Port == 8008'`, `include: ["ap-*"]`, `tags: [msh]`} {
		f.editSource("spec: {services: {" + typo + "}}")
		f.waitHeld(len(all) + 1) // with Consul's own service
		f.waitReason(f.Sink(), "RemovalsHeld")
		f.crashPod(f.Source())
		f.waitListings(3)
		f.editSource("spec: {services: null}")
		f.waitHeld(0)
	}

	t.Log("An edit of the selection ends no hold.")
	f.editSource("spec: {services: {include: [app0, app1]}}")
	f.waitHeld(len(all) - 1)
	f.editSource("spec: {services: {exclude: [unrelated]}}")
	f.waitListings(2)
	f.waitHeld(len(all) - 1)
	f.wantNoIstioWrites(began)
	f.patch(f.Sink(), fmt.Sprintf("metadata: {annotations: {%s: meant}}", sinks.ReleaseAnnotation))
	f.waitObjectCount("serviceentry", 2)
}

func TestFaultADoubtOutlastsTheAdapter(t *testing.T) {
	t.Parallel()
	s := setup{consul: consul.Options{ACL: true}, source: quickResync}
	if !testing.Short() {
		s.stack = ownStack(t, stack.Options{})
	}
	f := start(t, s)
	web := instance("web", 1)
	db := []consul.Instance{instance("db", 2), instance("db", 3)}
	f.register(append(db, web)...)
	f.waitEndpoints("web", web)
	f.waitEndpoints("db", db...)
	f.waitListings(3)
	began := time.Now()
	inDoubt := func() {
		t.Helper()
		f.waitListings(3)
		f.waitNotReady(f.Source(), "PermissionLost", sources.ReleaseAnnotation)
		f.wantNoIstioWrites(began)
	}

	t.Log("The token loses a service and a node just as the adapter crashes.")
	f.must(f.token.SetRules(f.ctx(), consul.ReadCatalog+`service "web" { policy = "deny" } node "node-192.0.2.3" { policy = "deny" }`))
	f.crashPod(f.Source())
	inDoubt()
	f.editSource("spec: {resyncPeriod: 1s}")
	inDoubt()
	if s.stack != nil {
		f.stack.StopAPIServer()
		time.Sleep(20 * time.Second)
		f.must(f.stack.StartAPIServer(f.ctx()))
		f.waitRenewal(f.Source(), time.Now())
		f.waitRenewal(f.Sink(), time.Now())
		inDoubt()
	}

	f.patch(f.Source(), fmt.Sprintf("metadata: {annotations: {%s: meant}}", sources.ReleaseAnnotation))
	f.waitObjectCount("workloadentry", 1)
	f.waitReady(f.Source())
}

func TestFaultASourceStaysWithItsDatacenter(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	near := instance("web", 1)
	far := instance("web", 2)
	f.register(near)
	f.waitEndpoints("web", near)
	f.waitListings(2)
	other := f.startConsul(consul.Options{Datacenter: "dc2"})
	f.must(other.Register(f.ctx(), far))

	began := time.Now()
	f.patch(f.Source(), fmt.Sprintf("spec: {consul: {address: %q}}", other.URL()))
	f.waitNotReady(f.Source(), "OtherDatacenter", "consul.datacenter")
	f.crashPod(f.Source())
	f.keepsEndpoints(3*time.Second, "web", near)
	f.wantNoIstioWrites(began)
	f.patch(f.Source(), "spec: {consul: {datacenter: dc2}}")
	f.waitEndpoints("web", far)
}

func TestFaultABalancerThatAnswers503IsAnOutage(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{source: quickResync})
	proxy := faultproxy.Start(t, f.Consul.HTTPAddress, faultproxy.Options{})
	f.SourcePatches = append(f.SourcePatches, fmt.Sprintf("spec: {consul: {address: %q}}", proxy.URL))
	f.applyBridge()
	f.keepRouted(instance("steady", 1))
	repair := proxy.Inject(faultproxy.Fail(faultproxy.Any, http.StatusServiceUnavailable))
	f.waitNotReady(f.Source(), "ConsulError", "503")
	f.waitReason(f.Sink(), "SourceSilent")

	t.Log("A new sink that serves MCP has nothing to answer with.")
	f.apply("{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: new}, spec: {sources: [{name: consul}], output: MCP}}", onePod)
	f.must(f.stack.ApplyTrigger(f.ctx(), stack.Bridge{Namespace: f.Namespace, TriggerPatches: []string{"{metadata: {name: new}, spec: {subscriber: {ref: {name: new}}}}"}}))
	f.waitNotReady(f.ref("istiosink", "new"), "CatalogIncomplete", "no catalog.listed event")
	repair()
	f.changeFlows("Consul back, to a change routed", time.Now())
}

func TestFaultAThawedLeaderChangesNothing(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"consulsource", "istiosink"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{source: "spec: {resyncPeriod: 1s, pods: null}", sink: defaultPods})
			owner := map[string]kube.Ref{"consulsource": f.Source(), "istiosink": f.Sink()}[kind]
			all := oneEach("app", 8)
			f.register(all...)
			f.waitEachRouted(all)
			frozen := f.holderPod(owner).Process.PID()
			f.must(syscall.Kill(frozen, syscall.SIGSTOP))
			for _, i := range all {
				f.must(f.Consul.SetStatus(f.ctx(), i, api.HealthCritical))
			}
			f.waitObjectCount("workloadentry", 0)

			thawed := time.Now()
			f.must(syscall.Kill(frozen, syscall.SIGCONT))
			f.waitListings(5)
			f.wantNoIstioWrites(thawed)
			for _, e := range f.events.Events(recorder.Since(thawed), recorder.Is("service.synced", "")) {
				if e.Subject() != "consul" && e.Extensions()[events.ExtensionHealth] != "critical" && e.Time().After(thawed) {
					t.Errorf("the old state was sent as new: %s", e.Data())
				}
			}
		})
	}
}

func TestFaultADoubtAboutQueriesAndNamedNodesOutlastsTheAdapter(t *testing.T) {
	t.Parallel()
	const all = consul.ReadCatalog + `query_prefix "" { policy = "read" }`
	f := prepare(t, setup{consul: consul.Options{ACL: true}, source: "spec: {resyncPeriod: 2s, queries: {}, services: {exclude: [store]}}"})
	f.must(f.token.SetRules(f.ctx(), all))
	f.register(instance("store", 1), instance("store", 2))
	f.putNode("vm-7", "192.0.2.7")
	f.place(onNode("db", 1, withAddress("vm-7.node.consul")))
	for _, name := range []string{"main", "other"} {
		f.must(f.Consul.AddNamedQuery(f.ctx(), consul.NamedQuery{Name: name, Service: "store"}))
	}
	f.applyBridge()
	f.waitObjectCount("workloadentry", 5)
	f.waitListings(4)

	began := time.Now()
	f.must(f.token.SetRules(f.ctx(), all+`
query "other" { policy = "deny" } node "node-192.0.2.2" { policy = "deny" } node "vm-7" { policy = "deny" }`))
	f.crashPod(f.Source())
	f.waitListings(4)
	f.waitNotReady(f.Source(), "PermissionLost", "")
	f.wantNoIstioWrites(began)
	f.patch(f.Source(), fmt.Sprintf("metadata: {annotations: {%s: meant}}", sources.ReleaseAnnotation))
	f.waitObjectCount("workloadentry", 1)
}
