package e2e

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// TestAmbient has its parts take turns on one stack, since some change the whole mesh.
func TestAmbient(t *testing.T) {
	t.Parallel()
	s := ownStack(t, stack.Options{Ambient: true, StandIn: true})
	for _, part := range []struct {
		name  string
		setup setup
		run   func(ambient)
	}{
		{"SharedAddress", setup{sink: "spec: {endpoints: Inline, port: 80, hosts: {tags: [blue]}}", source: quickResync}, testSharedAddress},
		{"AmbientComesLater", setup{sink: "spec: {endpoints: Inline, port: 80}"}, testAmbientComesLater},
		{"Networks", setup{sink: "spec: {endpoints: Inline, sources: [{name: consul, network: east}, {name: far}], hosts: {mergeDatacenters: true}}"}, testNetworks},
		{"Telemetry", setup{sink: "spec: {port: 8080}"}, testTelemetry},
		{"EntryMetadata", setup{source: quickResync}, testEntryMetadata},
		{"WaypointAndExportTo", setup{sink: "spec: {exportTo: [elsewhere], entryMetadata: {labels: {istio.io/use-waypoint: waypoint}}}"}, testWaypointAndExportTo},
		{"Claims", setup{sink: "spec: {services: [{name: big, endpoints: Inline}]}"}, testAmbientClaims},
		{"IPv6", setup{sink: `spec: {virtualIPRange: "fd00:241::/64"}`, sidecar: xds.Options{IP: "2001:db8::250", Listeners: true}}, testIPv6},
		{"Rollout", setup{consul: consul.Options{TLS: true}}, testAmbientRollout},
		{"ExportTo", setup{sink: `spec: {exportTo: ["."]}`}, testExportToWarning},
		{"MeshConfig", setup{}, testMeshConfig},
	} {
		t.Run(part.name, func(t *testing.T) {
			part.setup.stack = s
			part.run(withZtunnel(start(t, part.setup)))
		})
	}
}

func testSharedAddress(a ambient) {
	web, blue := a.host("web"), a.host("blue.web")
	first, beside, other := taggedInstance("web", 1, 25001, "blue"), taggedInstance("web", 1, 25002, "blue"), taggedInstance("web", 2, 25003)
	a.keepRouted(first)
	a.register(other)
	a.waitRouted(web, first, other)
	a.waitObjectCount("workloadentry", 0)

	a.t.Log("A second instance on a node is routed beside the first.")
	a.register(beside)
	a.waitRouted(web, first, beside, other)
	a.waitRouted(blue, first, beside)

	a.t.Log("It comes and goes, and the sink restarts, with no further change of a host.")
	began := time.Now()
	a.deregister(beside)
	a.waitRouted(web, first, other)
	a.crashPod(a.Sink())
	a.waitReady(a.Sink())
	a.waitListings(2)
	a.register(beside)
	a.waitRouted(web, first, beside, other)
	if writes := a.writes(began, "serviceentries"); len(writes) > 0 {
		a.t.Errorf("the hosts were written: %v", writes)
	}

	a.t.Log("Whichever of the two leaves, the sidecar is told.")
	one, two := taggedInstance("api", 3, 25001), taggedInstance("api", 3, 25002)
	for _, pair := range [][2]consul.Instance{{one, two}, {two, one}} {
		a.register(one, two)
		a.waitRouted(a.host("api"), one, two)
		a.deregister(pair[0])
		a.waitRouted(a.host("api"), pair[1])
	}

	a.t.Log("Changing the setting and changing it back makes a host inline again.")
	a.deregister(beside)
	a.patch(a.Sink(), "spec: {endpoints: WorkloadEntries}")
	a.waitAnnotation(web, "consul.knative.dev/shared-address", "")
	a.waitAnnotation(blue, "consul.knative.dev/shared-address", "")
	a.waitAnnotation(a.host("api"), "consul.knative.dev/shared-address", "")
	a.waitRouted(web, first, other)
	a.patch(a.Sink(), "spec: {endpoints: Inline}")
	a.waitObjectCount("workloadentry", 0)

	a.t.Log("Instances can share a hostname too.")
	one, two = consul.Instance{Service: "db", Address: "vm.invalid", Port: 25001}, consul.Instance{Service: "db", Address: "vm.invalid", Port: 25002}
	a.register(one, two)
	a.waitRouted(a.host("db"), one, two)
	a.wantNeverLost(web, first)
	a.wantNeverLost(web, other)
	a.wantNeverLost(blue, first)
}

func (f *fixture) waitAnnotation(host, key, want string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if got := f.serviceEntryOf(host).Annotations[key]; got != want {
			return fmt.Errorf("the annotation %s of %s is %q, want %q", key, host, got, want)
		}
		return nil
	})
}

func testAmbientComesLater(a ambient) {
	first := taggedInstance("web", 1, 25001)
	second := taggedInstance("web", 1, 25002)
	a.must(istiod.Declare(a.ctx(), a.stack.Cluster, false))
	defer a.delete(istiod.Declaration)
	a.keepRouted(first)
	a.register(second)
	a.waitEndpoints("web", first, second)
	a.waitObjectCount("workloadentry", 0)

	a.t.Log("Whichever of the two leaves a list, the sidecar is told.")
	one := taggedInstance("api", 3, 25001)
	two := taggedInstance("api", 3, 25002)
	for _, pair := range [][2]consul.Instance{{one, two}, {two, one}} {
		a.register(one, two)
		a.waitEndpoints("api", one, two)
		a.deregister(pair[0])
		a.waitEndpoints("api", pair[1])
	}

	a.t.Log("The host selects before any pod is in ambient mode, so ztunnel gets both.")
	a.must(istiod.Declare(a.ctx(), a.stack.Cluster, true))
	a.waitRouted(a.host("web"), first, second)
}

func testNetworks(a ambient) {
	dc2 := a.startConsul(consul.Options{Datacenter: "dc2"})
	a.must(a.stack.ApplySource(a.ctx(), a.Namespace, "far", dc2, "", quickResync))
	a.register(instance("web", 1))
	a.must(dc2.Register(a.ctx(), instance("web", 2)))
	for _, workload := range a.waitRouted(a.host("web"), instance("web", 1), instance("web", 2)).Workloads(a.host("web")) {
		if want := map[string]string{"192.0.2.1": "east"}[workload.Address]; workload.Network != want {
			a.t.Errorf("%s is in the network %q, want %q", workload.Address, workload.Network, want)
		}
	}
	a.waitObjectCount("workloadentry", 0)
}

func testTelemetry(a ambient) {
	host := a.host("web")
	// Each name is the workload's and the canonical service's.
	waitNames := func(inZtunnel string, inSidecar ...string) {
		a.t.Helper()
		a.waitMesh(func(mesh xds.Mesh) error {
			ztunnel, sidecar := sets.New[string](), sets.New[string]()
			for _, workload := range mesh.Workloads(host) {
				ztunnel.Insert(workload.Name + " " + workload.CanonicalName)
			}
			for _, endpoint := range a.sidecar.View().Endpoints(host, 8080, "") {
				fields := strings.Split(endpoint.Telemetry, ";")
				sidecar.Insert(fields[0] + " " + fields[2])
			}
			if !ztunnel.Equal(sets.New(inZtunnel)) || !sidecar.Equal(sets.New(inSidecar...)) {
				return fmt.Errorf("ztunnel has %q and the sidecar %q, want %q and %q", sets.List(ztunnel), sets.List(sidecar), inZtunnel, inSidecar)
			}
			return nil
		})
	}
	a.register(instance("web", 1), instance("web", 2))
	a.waitRouted(host, instance("web", 1), instance("web", 2))
	waitNames("web web", "web web")

	a.t.Log("A second instance at an address is a workload of its own for sidecars, until the first has left.")
	beside := taggedInstance("web", 2, 25000)
	a.register(beside)
	a.waitRouted(host, instance("web", 1), instance("web", 2), beside)
	unnamed, err := a.stack.Kubectl(a.ctx(), "get", "workloadentries", "-n", a.Namespace, "-l", "!service.istio.io/workload-name", "-o", "jsonpath={.items[*].metadata.name}")
	a.must(err)
	waitNames("web web", "web web", unnamed+" web")
	a.deregister(instance("web", 2))
	a.waitRouted(host, instance("web", 1), beside)
	waitNames("web web", "web web")

	// For sidecars, istiod names an inline endpoint after its place in the list, whatever its labels.
	a.patch(a.Sink(), "spec: {endpoints: Inline}")
	name := a.serviceEntryOf(host).Name
	waitNames(name+" web", name+"-0 web", name+"-1 web")
}

func testEntryMetadata(a ambient) {
	const option = "argocd.argoproj.io/compare-options"
	a.must(istiod.ApplyWaypoint(a.ctx(), a.stack.Cluster, a.Namespace, "waypoint.invalid"))
	web, db := a.host("web"), a.host("db")
	a.register(instance("web", 1), instance("db", 2))
	a.waitRouted(web, instance("web", 1))
	a.waitRouted(db, instance("db", 2))
	a.patch(a.ref("serviceentry", a.serviceEntryOf(web).Name), "metadata: {annotations: {example.com/theirs: kept}}")

	a.patch(a.Sink(), a.example("docs/reference/ambient.md", "Waypoints"))
	a.waitService(web, "the waypoint", func(s xds.Service) bool { return s.Waypoint == "waypoint.invalid" })
	a.waitAnnotation(web, option, "IgnoreExtraneous")
	a.waitAnnotation(db, option, "IgnoreExtraneous")
	a.waitService(db, "no waypoint", func(s xds.Service) bool { return s.Waypoint == "" })

	a.t.Log("A restart writes nothing.")
	began := time.Now()
	a.crashPod(a.Sink())
	a.waitReady(a.Sink())
	a.waitListings(3)
	a.wantNoIstioWrites(began)

	a.t.Log("What leaves the setting leaves the entries, and other people's annotations stay.")
	a.patch(a.Sink(), "spec: {entryMetadata: null, services: null}")
	a.waitService(web, "no waypoint", func(s xds.Service) bool { return s.Waypoint == "" })
	a.waitAnnotation(web, option, "")
	a.waitAnnotation(web, "example.com/theirs", "kept")
}

const waypointPod = `
apiVersion: v1
kind: Service
metadata: {name: waypoint}
spec:
  selector: {gateway.networking.k8s.io/gateway-name: waypoint}
  ports: [{name: mesh, port: 15008, appProtocol: hbone}]
---
apiVersion: v1
kind: Pod
metadata: {name: probe, labels: {gateway.networking.k8s.io/gateway-name: waypoint}}
spec:
  terminationGracePeriodSeconds: 1
  containers: [{name: proxy, image: ` + pods.PauseImage + `}]
`

// No waypoint can run on Envoy's own build, so an xDS client takes its place.
func testWaypointAndExportTo(a ambient) {
	a.must(istiod.ApplyWaypoint(a.ctx(), a.stack.Cluster, a.Namespace, "waypoint."+a.Namespace+".svc.cluster.local"))
	a.apply(waypointPod)
	web := instance("web", 1)
	a.register(web)
	a.waitService(a.host("web"), "the waypoint", func(s xds.Service) bool { return s.Waypoint != "" })
	a.waitReady(a.ref("pod", "probe"))
	address := readAs[corev1.Pod](a.fixture, a.ref("pod", "probe")).Status.PodIP
	client, err := xds.Dial(a.ctx(), a.istiod.XDSAddress, xds.Options{Namespace: a.Namespace, IP: address, Waypoint: "waypoint"})
	a.must(err)
	defer client.Close()
	a.eventually(func(context.Context) error {
		view := client.View()
		if got := xds.AddressesOf(view.BehindWaypoint(a.host("web"), web.Port)); !slices.Equal(got, []string{web.Endpoint()}) {
			return fmt.Errorf("the waypoint has the hosts %v, and the endpoints %v for web", view.Hosts(), got)
		}
		return nil
	})
}

// example gives the first YAML block under a heading of a page.
func (f *fixture) example(page, heading string) string {
	f.t.Helper()
	blocks, err := manual.Section(page, heading, "yaml")
	f.must(err)
	return blocks[0].Text
}

func testIPv6(a ambient) {
	db := consul.Instance{Service: "db", Address: "2001:db8::1", Port: 5432}
	a.register(db, instance("web", 2))
	for _, i := range []consul.Instance{db, instance("web", 2)} {
		host := a.host(i.Service)
		service, _ := a.waitRouted(host, i).Service(host)
		addresses := a.serviceEntryOf(host).Spec.Addresses
		if !slices.Equal(service.VirtualIPs, addresses) || !netip.MustParsePrefix("fd00:241::/64").Contains(netip.MustParseAddr(addresses[0])) {
			a.t.Errorf("%s is at %v, and ztunnel has %v, want one address of the range", host, addresses, service.VirtualIPs)
		}
		a.waitListener(addresses[0], i.Port)
	}
}

// testAmbientRollout follows the manual's steps. No caller may be given a name of Consul's before its turn.
func testAmbientRollout(a ambient) {
	g, web, db := a.openGuide("roll-out-ambient"), instance("web", 1), instance("db", 2)
	a.register(web, db)
	g.Follow("1.")
	a.waitRouted("web.service.trial", web)
	a.waitRouted("db.service.trial", db)
	a.wantNeverKnown("web.service.consul")

	g.Follow("3.")
	a.waitRouted("web.service.consul", web)
	a.t.Log("A step back takes the name out of the mesh again.")
	g.Follow("1.")
	a.waitGone("web.service.consul")
	a.wantNeverKnown("db.service.consul")

	g.Edit("sink.yaml", "spec: {hosts: {suffix: null}}")
	g.Follow("4.")
	a.waitRouted("web.service.consul", web)
	a.waitRouted("db.service.consul", db)
	a.wantNeverLost("web.service.trial", web)
	a.wantNeverLost("db.service.trial", db)
}

func testExportToWarning(a ambient) {
	const honored = string(sinks.ConditionExportToHonored)
	a.register(instance("web", 1))
	if service, _ := a.waitRouted(a.host("web"), instance("web", 1)).Service(a.host("web")); service.Private {
		a.t.Error("ambient mode now keeps to exportTo, so the warning and the manual are out of date")
	}
	a.waitCondition(a.Sink(), kube.Condition{Type: honored, Status: "Unknown", Reason: "MeshModeUnknown"})

	a.must(istiod.Declare(a.ctx(), a.stack.Cluster, false))
	defer a.delete(istiod.Declaration)
	a.waitConditionIs(a.Sink(), honored, "True")

	a.must(istiod.Declare(a.ctx(), a.stack.Cluster, true))
	a.waitCondition(a.Sink(), kube.Condition{Type: honored, Status: "False", Message: "Deployment istio-system/istiod"})
	a.waitRow(a.Sink(), "True", "ExportToIgnored")

	a.patch(a.Sink(), "spec: {exportTo: null}")
	a.eventually(func(context.Context) error {
		status := readAs[sinks.IstioSink](a.fixture, a.Sink()).Status
		if ready := status.GetCondition("Ready"); status.GetCondition(sinks.ConditionExportToHonored) != nil || !ready.IsTrue() || ready.Reason != "" {
			return fmt.Errorf("the conditions are %+v, want no warning", status.Conditions)
		}
		return nil
	})

	a.t.Log("The output MCP gets a warning too.")
	a.patch(a.Sink(), stack.OverMCP)
	a.waitCondition(a.Sink(), kube.Condition{Type: string(sinks.ConditionAmbientServed), Status: "False", Reason: "AmbientNotServed"})
}

func testMeshConfig(a ambient) {
	configure := func(config string) {
		a.t.Helper()
		a.must(a.stack.ApplyYAML(a.ctx(), "istio-system", fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: istio}\ndata: {mesh: %q}", config)))
	}
	label := func(label string) {
		a.t.Helper()
		_, err := a.stack.Kubectl(a.ctx(), "label", "namespace", a.Namespace, label)
		a.must(err)
	}
	host, web := a.host("web"), instance("web", 1)
	a.register(web)
	a.waitRouted(host, web)
	defer configure("")

	configure(a.example("docs/reference/ambient.md", "Keeping the hosts in one namespace"))
	label("consul-hosts=private")
	a.waitService(host, "it private", func(s xds.Service) bool { return s.Private })
	label("consul-hosts-")
	a.waitService(host, "it public", func(s xds.Service) bool { return !s.Private })

	configure(a.example("docs/guides/troubleshoot.md", "No caller has any host"))
	a.waitGone(host)
	label("istio-discovery=enabled")
	a.waitRouted(host, web)
}
