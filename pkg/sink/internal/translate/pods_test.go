package translate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	webPods = "{name: web, podSelector: {app: web}}"
	// ofThisCluster is an instance that a registrar of the cluster "here" has written.
	ofThisCluster = "id: registrar_here_r_mesh_web_pod"
)

func clusterWith(pods ...*clusterview.Pod) *clusterview.View {
	return &clusterview.View{Pods: map[string][]*clusterview.Pod{"mesh/app=web": pods}, Mesh: clusterview.Mesh{Cluster: "here"}}
}

func TestRegisteredPodsDoNotLoopBack(t *testing.T) {
	const spec = "includeKubernetes: true, services: [" + webPods + ", {match: {tags: [vm]}, protocol: HTTP}, {match: {tags: [open]}, port: 1}]"
	own := ofThisCluster + ", port: 9, tags: [open]"
	mixed := runIn(t, clusterWith(), spec, "web", outcome{}, catalog.Fixed{"web": {viewOf(t, 1, "tags: [vm]", own, "id: registrar_there_r_mesh_web_pod")}})
	same(t, "beside a VM and another cluster's pod", mixed.sortedRoutes(), []string{"web:8080 HTTP 10.0.1.1:8080 10.0.1.3:8080"})

	alone := runIn(t, clusterWith(), spec, "web", mixed, catalog.Fixed{"web": {viewOf(t, 1, own)}})
	same(t, "alone", alone.routes(), []string{"web:8080 HTTP"})
	same(t, "the protocol of the rule for the VMs", string(alone.Settings.Protocol), "HTTP")
	same(t, "the problems", alone.reasons, nil)
	same(t, "the empty hosts", alone.EmptyHosts(), []string{"web.service.consul"})
}

func TestAPodThatRegistersItselfIsNoVM(t *testing.T) {
	const spec = "hosts: {tags: [primary]}, services: [" + webPods + "]"
	podAt := func(n int, state clusterview.PodState) *clusterview.Pod {
		return &clusterview.Pod{Addresses: []string{fmt.Sprint("10.5.0.", n)}, Hostname: fmt.Sprint("web-", n), State: state}
	}
	all := catalog.Fixed{"web": {viewOf(t, 1, "address: 10.5.0.1, meta: {app: web}", "address: web-2, tags: [primary]")}}
	ready := clusterWith(podAt(1, clusterview.PodReady), podAt(2, clusterview.PodReady))
	got := runIn(t, ready, spec, "web", outcome{}, all)
	want := []string{"primary.web:8080 TCP 10.5.0.2:8080", "web:8080 TCP"}
	same(t, "the routes", got.routes(), want)
	same(t, "the verdict", got.Verdicts[0].Reason, "Pod")
	same(t, "the resolution", got.Hosts[0].Entry.Spec.Resolution.String(), "STATIC")
	same(t, "the empty hosts", got.EmptyHosts(), nil)

	restored := catalog.Fixed{"web": {{Source: "mesh/dc1", Origin: events.Origin{Datacenter: "dc1"}, Restored: true}}}
	same(t, "after a restart", runIn(t, ready, spec, "web", got, restored).routes(), want)

	down := runIn(t, clusterWith(podAt(1, clusterview.PodGone), podAt(2, clusterview.PodUnready)), spec, "web", got, all)
	same(t, "the empty hosts", down.EmptyHosts(), []string{"web.service.consul", "primary.web.service.consul"})
	if *down.Pods != (translate.PodCount{Running: 1}) {
		t.Errorf("the pods are %+v", *down.Pods)
	}
}

func TestVerdictsOnAMatch(t *testing.T) {
	const byMeta = "delegations: [{namespace: shop, match: {meta: {team: shop}}}, {namespace: bank, match: {meta: {team: bank}}}]"
	sink := sinkWith(t, byMeta)
	sink.Status.MatchedServices = []sinks.MatchedService{{Namespace: "shop", Service: "web"}}
	podsOf := func(string) clusterview.PodIndex {
		return clusterview.NewPodIndex("shop", []*clusterview.Pod{{Hostname: "web-0"}})
	}
	judge := func(step string, want bool, instances ...string) {
		t.Helper()
		if changed := translate.DelegationsOf(sink).Judge(catalog.Fixed{"web": {viewOf(t, 1, instances...)}}, podsOf); changed != nil {
			sink.Status.MatchedServices = changed
		}
		delegations := translate.DelegationsOf(sink)
		if delegations.Allow("shop", "web") != want || delegations.Await("shop", "web") || delegations.Allow("bank", "web") {
			t.Fatalf("%s: the verdicts are %+v, want allowed: %t", step, sink.Status.MatchedServices, want)
		}
	}
	if !translate.DelegationsOf(sink).Await("shop", "web") {
		t.Fatal("a claim that isn't judged yet doesn't wait")
	}
	judge("no instance", false)
	judge("the team's own word", false, ofThisCluster+", meta: {team: shop}")
	judge("one marked instance", true, "", "tags: [Team=shop]")
	proof := ofThisCluster + ", meta: {registrar-match: " + sink.Status.MatchedServices[0].Match + "}"
	judge("the last VM has retired", true)
	judge("a pod and a dead VM with no mark", true, "address: web-0", "health: critical")
	judge("a healthy VM with no mark", false, "")
	judge("that VM has gone", true)
	judge("another owner", false, "meta: {team: bank}, health: critical", proof)
	judge("that owner's VMs have retired", false)
	judge("a new sink, and only the registrar's instances", true, proof)
	parse(t, strings.Replace(byMeta, "team: shop", "team: store", 1), &sink.Spec)
	judge("another match", false, proof)
}
