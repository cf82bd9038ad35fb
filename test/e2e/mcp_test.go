package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/consul/api"
	corev1 "k8s.io/api/core/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func startOverMCP(t *testing.T, s setup) *fixture {
	t.Helper()
	f := prepare(t, s)
	f.SinkPatches = append(f.SinkPatches, stack.OverMCP)
	f.applyBridge()
	f.followSink()
	return f
}

func (f *fixture) waitIstiods(count int) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		if status := readAs[sinks.IstioSink](f, f.Sink()).Status.MCP; status == nil || len(status.Istiods) != count {
			return fmt.Errorf("the status has %+v, want %d istiods", status, count)
		}
		return nil
	})
}

// waitReachable waits until the Service leads to a pod that answers, as an istiod must find it at its start.
func (f *fixture) waitReachable() {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		return f.stack.Proxy.Reach(ctx, "istiosink-istio."+f.Namespace+".svc.cluster.local:15010")
	})
}

// waitSaved waits until the snapshot has every ServiceEntry just as istiod has it.
func (f *fixture) waitSaved() {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		listed, err := f.stack.List(ctx, "configmap", f.Namespace)
		f.must(err)
		var configMaps []*corev1.ConfigMap
		for _, object := range listed {
			configMaps = append(configMaps, readAs[corev1.ConfigMap](f, f.ref("configmap", object.GetName())))
		}
		saved, _, err := sink.SavedEntries(f.Sink().Name, configMaps)
		specs := map[string]string{}
		for _, host := range f.serviceEntries() {
			specs[host.Name] = host.Spec.String()
		}
		for _, host := range saved {
			if specs[host.Name] == host.Spec.String() {
				delete(specs, host.Name)
			}
		}
		if err == nil && len(specs) > 0 {
			err = fmt.Errorf("the snapshot lacks %v", specs)
		}
		return err
	})
}

func TestMCPServesWithNoObject(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{source: quickResync, sink: stack.OverMCP})
	one, two, other := instance("web", 1), instance("web", 2), instance("db", 3)
	f.register(one, other)
	f.applyBridge()
	f.waitCondition(f.Sink(), kube.Condition{Type: "IstiodConnected", Status: "False", Reason: "NoIstiod",
		Message: "xds://istiosink-istio." + f.Namespace + ".svc.cluster.local:15010"})
	f.waitPluginSays("explain web", 1, `no istiod is connected`)

	f.followSink()
	f.waitConditionIs(f.Sink(), "IstiodConnected", "True")
	f.waitIstiods(1)
	if name := readAs[sinks.IstioSink](f, f.Sink()).Status.MCP.Istiods[0]; !strings.HasPrefix(name, "istiod-") || !strings.HasSuffix(name, ".istio-system") {
		t.Errorf("the status calls istiod %q, want its pod and namespace", name)
	}
	f.keepRouted(other)

	// The answers leave the body of db out. An istiod that took that for its content would lose its endpoint.
	t.Log("istiod keeps an entry that an answer only names.")
	f.register(two)
	f.waitEndpoints("web", one, two)
	f.register(one.WithStatus(api.HealthCritical))
	f.waitEndpoints("web", two)
	if endpoints := f.serviceEntryOf(f.host("db")).Spec.Endpoints; len(endpoints) != 1 {
		t.Errorf("istiod has the endpoints %v for db", endpoints)
	}
	if log := process.Tail(f.istiod.Log, 1000); strings.Contains(log, "Error updating an existing resource") || strings.Contains(log, "Invalid data") {
		t.Errorf("istiod tried to use an empty body:\n%s", log)
	}
	f.waitPluginSays("explain "+f.host("web")+":8080", 0, `192.0.2.2:8080 +passing +inline`, `192.0.2.1:8080 +critical +none \(Unhealthy\)`, `snapshot`)
	if connected := f.scrape(f.readyPod(f.Sink())).Sum("eventing_consul_sink_mcp_istiods", "state=Synced"); connected != 1 {
		t.Errorf("the metric counts %v istiods", connected)
	}

	t.Log("Someone else's ServiceEntry keeps its host.")
	f.apply(`{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: theirs},
  spec: {hosts: [` + f.host("taken") + `], ports: [{name: http, number: 80, protocol: HTTP}]}}`)
	f.waitListings(1)
	f.register(instance("taken", 4))
	f.waitSinkProblem("taken", "HostClaimed")

	t.Log("A service that is too big for one object is served all the same.")
	var crowd []consul.Instance
	for n := range 4200 {
		i := instance("crowd", 1+n%250)
		i.ID, i.Port = fmt.Sprint("crowd-", n), 20000+n
		crowd = append(crowd, i)
	}
	f.register(crowd...)
	f.waitEndpoints("crowd", crowd...)

	if writes := f.writes(time.Time{}, "serviceentries", "workloadentries"); len(writes) > 0 {
		t.Errorf("the sink wrote %v", writes)
	}
}

func TestMCPWithholdsAPartialCatalog(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{
		source: "spec: {resyncPeriod: 2s, pods: {replicas: 0}}", sink: stack.OverMCP,
		trigger: "spec: {filters: [{prefix: {type: dev.knative.consul.}}, {not: {exact: {subject: lost}}}]}",
	})
	all := oneEach("app", 20)
	f.register(append(all, instance("lost", 100))...)
	f.applyBridge()
	f.waitReachable()
	waiting := f.launchIstiod(f.configSources())
	f.waitIstiods(1)
	f.waitNotReady(f.Sink(), "CatalogIncomplete", "no catalog.listed event has arrived from "+f.Namespace+"/consul")
	if waiting.Ready(f.ctx()) == nil {
		t.Fatal("istiod was answered before the sink had heard of any service")
	}

	began := time.Now()
	f.patch(f.Source(), "spec: {pods: {replicas: 1}}")
	f = f.behind(waiting)
	// No timer of the sink's runs out early, however slow the machine is.
	if took, overdue := time.Since(began), 9*time.Second; took < overdue {
		t.Errorf("istiod was ready after %s, before the missing service was overdue", took)
	}
	f.logTime("adapter asked for, to istiod ready, with a service that never comes and a period of 2s", began)
	if got := len(f.entriesInIstiod().ServiceEntries); got != len(all) {
		t.Errorf("istiod was ready with %d hosts, want %d", got, len(all))
	}
	f.waitEachRouted(all)
	f.waitSinkProblem("lost", "Overdue")
	f.waitReady(f.Sink())
}

func TestMCPAnswersFromItsSnapshot(t *testing.T) {
	t.Parallel()
	f := startOverMCP(t, setup{source: quickResync, sink: "spec: {virtualIPRange: 241.7.0.0/27}"})
	// In so small a range the addresses depend on the order of arrival, as the first port of job does.
	all, first, moved := oneEach("app", 20), taggedInstance("job", 1, 21001), taggedInstance("job", 2, 27002)
	f.keepRouted(all[0])
	f.register(first)
	f.waitEndpoints("job", first)
	slices.Reverse(all)
	f.register(append(all, moved)...)
	f.deregister(first)
	f.waitEachRouted(append(all, moved))
	addresses, ports := f.virtualIPsByHost(), f.sidecar.View().Ports(f.host("job"))
	f.waitSaved()
	f.Consul.Stop()
	f.waitNotReady(f.Source(), "ConsulUnreachable", "")

	began := time.Now()
	wantAsBefore := func() {
		t.Helper()
		f.waitReachable()
		fresh := f.behind(f.launchIstiod(f.configSources()))
		fresh.waitEachRouted(append(all, moved))
		fresh.served = &servedLog{}
		if diff := cmp.Diff(addresses, fresh.virtualIPsByHost()); diff != "" {
			t.Errorf("the virtual IPs changed: %s", diff)
		}
		if got := fresh.sidecar.View().Ports(f.host("job")); !slices.Equal(got, ports) {
			t.Errorf("job has the ports %v, want %v", got, ports)
		}
		fresh.istiod.Stop()
		f.wantNoIstioWrites(began)
	}
	t.Log("The sink crashes while Consul is down.")
	f.crashPod(f.Sink())
	f.readyPod(f.Sink())
	wantAsBefore()

	t.Log("It crashes with a spec that it can't use.")
	f.patch(f.Sink(), "spec: {sources: [{name: consul}, {name: consul}]}")
	f.waitNotReady(f.Sink(), "InvalidSpec", "listed twice")
	f.crashPod(f.Sink())
	f.readyPod(f.Sink())
	wantAsBefore()

	t.Log("It is deleted and created again.")
	old := f.readyPod(f.Sink())
	f.delete(f.Sink())
	f.waitExit(old)
	f.applyBridge()
	f.waitReady(f.Sink())
	wantAsBefore()

	t.Log("A part of the snapshot that someone deletes is written again.")
	for shard := range 3 {
		f.must(f.stack.Delete(f.ctx(), f.ref("configmap", fmt.Sprint("istiosink-istio-snapshot-", shard))))
	}
	f.waitSaved()

	t.Log("With no pod, the status names no istiod.")
	f.patch(f.Sink(), "spec: {pods: {replicas: 0}}")
	f.waitCondition(f.Sink(), kube.Condition{Type: "IstiodConnected", Status: "False", Message: "no available pod"})
	f.waitIstiods(0)

	t.Log("With the policy Delete, the snapshot goes with the sink.")
	f.patch(f.Sink(), "spec: {deletionPolicy: Delete, pods: {replicas: 1}}")
	f.waitReady(f.Sink())
	f.delete(f.Sink())
	f.waitNoSnapshot()
}

func (f *fixture) waitNoSnapshot() {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		listed, err := f.stack.List(ctx, "configmap", f.Namespace)
		if slices.ContainsFunc(listed, func(object kube.Object) bool { return strings.Contains(object.GetName(), "-snapshot-") }) {
			return errors.New("the snapshot is still there")
		}
		return err
	})
}

func TestMCPFromEveryReplica(t *testing.T) {
	t.Parallel()
	f := startOverMCP(t, setup{sink: "spec: {pods: {replicas: 2}}"})
	steady := instance("steady", 1)
	f.keepRouted(steady)
	f.scale(f.Sink(), 2)

	t.Log("An istiod that has reached the standby follows changes, and shows in the status.")
	holder := f.holderPod(f.Sink())
	both, err := f.stack.Pods.OwnedBy(f.ctx(), f.Sink())
	f.must(err)
	standby := both[slices.IndexFunc(both, func(pod pods.Pod) bool { return pod.Name != holder.Name })]
	second := f.behind(f.launchIstiod(fmt.Sprintf("configSources: [{address: 'k8s://'}, {address: 'xds://%s:15010'}]", standby.Status.PodIP)))
	second.waitEndpoints("steady", steady)
	second.changeFlows("a change through the standby", time.Now())
	f.waitIstiods(2)
	if logs, err := standby.Logs(); err != nil || strings.Count(logs, "An MCP client has connected") == 0 {
		t.Errorf("the standby served nobody: %v\n%s", err, logs)
	}
	second.istiod.Stop()
	f.waitIstiods(1)

	t.Log("istiods start all through a rollout of a single pod.")
	f.scale(f.Sink(), 1)
	old, sources := f.holderPod(f.Sink()), f.configSources()
	f.patch(f.Sink(), "spec: {mcp: {fullBodies: true}}")
	for over := false; !over; {
		select {
		case <-old.Process.Done():
			over = true
		default:
		}
		started := f.behind(f.launchIstiod(sources))
		started.waitEndpoints("steady", steady)
		started.changeFlows("a change during the rollout", time.Now())
		started.istiod.Stop()
	}
	f.changeFlows("a change after the rollout", time.Now())
}

func TestMCPOverTLS(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := startOverMCP(t, setup{})
	f.keepRouted(instance("steady", 1))
	rollOut := func(mode string) {
		old := f.holderPod(f.Sink())
		f.patch(f.Sink(), "spec: {mcp: {tls: "+mode+"}}")
		f.waitExit(old)
		f.waitReady(f.Sink())
	}
	rollOut("permissive")
	sources := f.configSources()
	if !strings.Contains(sources, ":15012") || !strings.Contains(sources, "BEGIN CERTIFICATE") {
		t.Fatalf("the status gives %s", sources)
	}
	secure := f.behind(f.launchIstiod(sources))
	secure.changeFlows("a change over TLS", time.Now())
	f.changeFlows("a change on the plain port meanwhile", time.Now())
	checkNetworkPolicy(f, "sink", f.holderPod(f.Sink()))

	rollOut("Strict")
	secure.changeFlows("a change under Strict", time.Now())
	f.waitIstiods(1)
	if plain, err := xds.Dial(f.ctx(), f.holderPod(f.Sink()).Status.PodIP+":15010", xds.Options{}); err == nil {
		plain.Close()
		t.Error("the plain port is still open")
	}
}
