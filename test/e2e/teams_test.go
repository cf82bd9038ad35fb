package e2e

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

func TestTeamMovesFromVMsToPods(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: "spec: {services: [{name: shop, port: 80, protocol: HTTP}]}", sidecar: xds.Options{Listeners: true}})
	shop, caller := f.addTeam("shop"), f.addTeam("caller")

	t.Log("VMs only")
	host, vms := f.host("shop"), instancesOf("shop", 2)
	f.register(vms...)
	for _, in := range []*fixture{f, shop.fixture, caller.fixture} {
		in.waitEndpoints("shop", vms...)
		in.keepsSomeEndpoint("shop")
	}
	address := f.serviceEntryOf(host).Spec.Addresses
	f.delegate("shop", shop)
	claim := shop.claim("shop", "port: 80, protocol: HTTP, podSelector: {app: shop}, podPort: 8080")
	shop.waitReady(claim)
	if moved := shop.waitHome("shop", f); !slices.Equal(moved.Spec.Addresses, address) {
		t.Errorf("the virtual IP has changed from %v to %v", address, moved.Spec.Addresses)
	}
	want := sinks.ClaimedService{AppliedGeneration: 1, Instances: 2, RegisteredInstances: 2, Pods: new(int32(0)), ReadyPods: new(int32(0)), PodPort: 8080, Hosts: []sinks.HostStatus{
		{Name: host, VirtualIP: address[0], Ports: []sinks.PortStatus{{Port: 80, Protocol: "HTTP"}, {Port: 8080, Protocol: "HTTP"}}, Endpoints: 2},
	}}
	shop.waitStatus(claim, func(status sinks.ServiceClaimStatus) bool { return reflect.DeepEqual(status.ClaimedService, want) })
	shop.waitRow(claim, "shop", "True", host, "2")

	t.Log("VMs and pods, with a weighted split")
	split, err := manual.Section("docs/guides/vms-to-pods.md", "2. Send all traffic to the VMs", "yaml")
	f.must(err)
	for _, block := range split {
		shop.apply(strings.NewReplacer(", namespace: shop", "", "shop.service.consul", host, "weight: 100", "weight: 90", "weight: 0", "weight: 10").Replace(block.Text))
	}
	pod := shop.startPod() + ":8080"
	caller.waitCluster(host, 80, "vms", endpoints(vms)...)
	caller.waitCluster(host, 80, "pods", pod)
	caller.waitSplit(host, 80, "vms 90", "pods 10")

	t.Log("Pods only, also past the grace period and a restart")
	f.patch(f.Sink(), "spec: {removal: {gracePeriod: 0s}}")
	f.deregister(vms...)
	caller.waitHost(host, pod)
	shop.waitStatus(claim, func(status sinks.ServiceClaimStatus) bool {
		return status.RegisteredInstances == 0 && len(status.Hosts) == 1
	})
	began := time.Now()
	f.scale(f.Sink(), 0)
	shop.waitNotReady(claim, "SinkNotReady", "ScaledToZero")
	f.scale(f.Sink(), 1)
	shop.waitReady(claim)
	if writes := slices.Concat(f.writes(began, "serviceentries"), shop.writes(began, "serviceentries")); len(writes) > 0 {
		t.Errorf("the restart wrote %v", writes)
	}
	caller.waitHost(host, pod)
}

func (t team) startPod() (ip string) {
	t.t.Helper()
	t.apply(strings.Replace(shopPod, "{app: shop}", "{app: shop, runtime: pod}", 1))
	t.eventually(func(ctx context.Context) error {
		found, err := t.stack.Pods.List(ctx, t.Namespace, "app=shop")
		if err != nil || len(found) == 0 || !found[0].Ready() {
			return errors.Join(errors.New("the pod is not Ready"), err)
		}
		ip = found[0].Status.PodIP
		return nil
	})
	return ip
}

func TestClaimsComeAndGo(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: "spec: {endpoints: Auto, services: [{name: big, endpoints: Inline}]}"})
	blue, green := f.addTeam("blue"), f.addTeam("green")
	web, big := instance("web", 1), instance("big", 2)
	f.register(web, big)
	for _, in := range []*fixture{f, blue.fixture, green.fixture} {
		in.keepsSomeEndpoint("web")
		in.keepsSomeEndpoint("big")
	}
	addresses := f.virtualIPsByHost()
	waitHome := func(home *fixture, service string) {
		t.Helper()
		others := slices.DeleteFunc([]*fixture{f, blue.fixture, green.fixture}, func(other *fixture) bool { return other == home })
		if got := home.waitHome(service, others...).Spec.Addresses; !slices.Equal(got, addresses[f.host(service)]) {
			t.Errorf("%s has the address %v in %s, and had %v", service, got, home.Namespace, addresses[f.host(service)])
		}
	}

	t.Log("A claim alone gives no right, and nor does a delegation")
	first, inline := blue.claim("web", ""), blue.claim("big", "")
	blue.waitNotReady(first, "NotDelegated", blue.Namespace)
	f.delegate("'*'", green)
	f.waitReady(f.Sink())
	for _, team := range []team{blue, green} {
		team.waitMay(false, f.sinkAccount(), "create", "networking.istio.io serviceentries")
	}

	t.Log("The earlier of two claims has the service")
	f.delegate("'w?b', big", blue, green)
	second := green.claim("web", "protocol: HTTP")
	green.waitNotReady(second, "AlreadyClaimed", blue.Namespace+"/web")
	blue.waitReady(first, inline)
	waitHome(blue.fixture, "web")
	waitHome(blue.fixture, "big")
	blue.waitMay(true, f.sinkAccount(), "create", "networking.istio.io serviceentries")
	blue.waitMay(false, f.sinkAccount(), "get", "secrets")
	green.waitMay(false, f.sinkAccount(), "list", "networking.istio.io serviceentries")

	t.Log("Its team sees its problems and its Events")
	portless := instance("web", 3)
	portless.Port = 0
	f.register(portless)
	blue.waitStatus(first, func(status sinks.ServiceClaimStatus) bool {
		return len(status.Problems) == 1 && status.Problems[0].Reason == "InvalidPort" && status.Instances == 1 && status.RegisteredInstances == 2
	})
	job := instance("wob", 4)
	f.register(job)
	jobClaim := blue.claim("wob", "")
	blue.waitReady(jobClaim)
	f.register(job.WithStatus("critical"))
	blue.waitKubernetesEvent(jobClaim, "NoEndpoints", f.host("wob"))

	t.Log("The later one follows when that goes")
	blue.delete(first)
	green.waitReady(second)
	waitHome(green.fixture, "web")

	t.Log("A service goes back with its delegation, and the rights go after it")
	f.delegate("web", green)
	blue.waitNotReady(inline, "NotDelegated", "")
	waitHome(f, "big")
	blue.waitMay(false, f.sinkAccount(), "list", "networking.istio.io serviceentries")

	t.Log("It also gets out of a namespace that is deleted")
	f.delete(kube.Ref{Kind: "namespace", Name: green.Namespace})
	waitHome(f, "web")
	f.eventually(func(context.Context) error {
		if left := readAs[sinks.IstioSink](f, f.Sink()).Status.ClaimNamespaces; len(left) > 0 {
			return fmt.Errorf("the sink still lists %v", left)
		}
		return nil
	})
}

func TestClaimsAcrossTheLifeOfTheSink(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	blue := f.addTeam("blue")
	web, db := instance("web", 1), instance("db", 2)
	f.register(web, db)
	f.delegate("'*'", blue)
	webClaim, dbClaim := blue.claim("web", "port: 80"), blue.claim("db", "")
	blue.waitReady(webClaim, dbClaim)
	blue.keepsSomeEndpoint("db")

	t.Log("A claim that goes while the sink and Consul are down")
	f.scale(f.Source(), 0)
	f.scale(f.Sink(), 0)
	blue.delete(dbClaim)
	f.scale(f.Sink(), 1)
	f.waitHome("db", blue.fixture)

	t.Log("Under Retain the entries stay and the rights go, and a new sink adopts them")
	before := blue.serviceEntryOf(f.host("web"))
	f.delete(f.Sink())
	blue.waitNotReady(webClaim, "SinkNotFound", "")
	blue.waitMay(false, f.sinkAccount(), "list", "networking.istio.io serviceentries")
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf("spec: {deletionPolicy: Delete, delegations: [{namespace: %s, services: [web]}]}", blue.Namespace))
	f.applyBridge()
	blue.waitReady(webClaim)
	if after := blue.waitHome("web", f); after.UID != before.UID || after.Generation != before.Generation {
		t.Errorf("the host has changed from %v to %v", before, after)
	}

	t.Log("Under Delete they go with the sink")
	blue.sidecar.Close()
	f.delete(f.Sink())
	blue.waitObjectCount("serviceentry", 0)
	blue.waitObjectCount("workloadentry", 0)
	blue.waitObjectCount("rolebinding", 0)
}

func TestATeamWorksWithinItsNamespace(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	blue := f.addTeam("blue")
	web := instance("web", 1)
	f.register(web)
	f.waitEndpoints("web", web)
	f.delegate("web", blue)
	editor, operator := blue.Namespace+"-editor", f.Namespace+"-operator"
	blue.bind(editor, "edit")
	blue.waitMay(true, editor, "create", "sinks.knative.dev serviceclaims")
	if f.stack.StandIn != nil { // Knative's own roles grant these.
		blue.waitMay(false, editor, "update", "sinks.knative.dev serviceclaims/status")
		blue.waitMay(false, editor, "create", "sinks.knative.dev istiosinks")
	}
	f.waitMay(false, editor, "list", "sinks.knative.dev istiosinks")

	t.Log("What the namespace refuses holds the move up, and is the claim's problem alone")
	lift := blue.admit("validatingadmissionpolicy", strings.ReplaceAll(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: NAME}
spec:
  matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}, resourceRules: [`+admissionRule+`]}
  validations: [{expression: "false", message: not in this team}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: NAME}
spec: {policyName: NAME, validationActions: [Deny]}`, "NAME", blue.Namespace), "not in this team")
	claim := blue.claim("web", "")
	blue.waitNotReady(claim, "WriteRefused", "not in this team")
	f.must(blue.pluginSays("explain web --as "+editor, 1, `^web +WriteRefused`, `ServiceClaim web is not Ready`))
	next := instance("web", 2)
	f.register(next)
	f.deregister(web)
	blue.waitEndpoints("web", next)
	f.waitConditionIs(f.Sink(), "Writing", "True")
	lift()
	blue.waitReady(claim)

	t.Log("explain goes as far as its user may read")
	blue.waitPluginSays("explain "+f.host("web")+":8080 --as "+editor, 0, `^ServiceClaim +web +True`, `^web\.\S+ +241\.\S+ +8080/TCP +1$`, `This is what the sink reports`)
	f.must(blue.pluginSays("explain web:81 --as "+editor, 1, `has no port 81`))
	f.must(blue.pluginSays("explain web", 0, `^ConsulSource +consul +True`, `^ServiceClaim +\S+/web +True`, `192.0.2.2:8080 +passing +web-\w+$`))
	f.must(f.pluginSays("explain --all", 0, `^Found no difference`))
	f.bind(operator, "cluster-admin")
	f.waitPluginSays("explain web --as "+operator, 1, `^IstioSink +istio +True`, `are not compared, since it is delegated to the namespace `+blue.Namespace)
	f.must(f.pluginSays("explain --all --as "+operator, 1, `^Not compared:\n.*\nweb +istio +it is delegated`))

	t.Log("The stricter sample policy keeps ConsulSources from a namespace's administrators, but not the pause")
	const policy = "config/samples/administrators-only.yaml"
	edit := func(ctx context.Context, ref kube.Ref, spec string, as ...string) error {
		_, err := f.stack.Kubectl(ctx, append([]string{"patch", ref.Kind, ref.Name, "-n", f.Namespace, "--dry-run=server", "--type", "merge", "-p", `{"spec": ` + spec + `}`}, as...)...)
		return err
	}
	const quicker = `{"resyncPeriod": "7s"}`
	f.must(edit(f.ctx(), f.Source(), quicker, "--as", operator))
	_, err := f.stack.Kubectl(f.ctx(), "apply", "-f", policy)
	f.must(err)
	f.eventually(func(ctx context.Context) error {
		if err := edit(ctx, f.Source(), quicker, "--as", operator); err == nil || !strings.Contains(err.Error(), "only a cluster administrator") {
			return errors.Join(errors.New("the policy doesn't refuse the edit"), err)
		}
		return errors.Join(edit(ctx, f.Source(), quicker), edit(ctx, f.Sink(), `{"paused": true}`, "--as", operator))
	})
	_, err = f.stack.Kubectl(f.ctx(), "delete", "-f", policy)
	f.must(err)
}

func TestAStatusThatATeamWritesGivesItNothing(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	blue, web, db := f.addTeam("blue"), instance("web", 1), instance("db", 2)
	f.register(web, db)
	f.delegate("web", blue)
	blue.waitReady(blue.claim("web", ""))
	claim, began := blue.claim("db", "port: 81"), time.Now()
	blue.waitNotReady(claim, "NotDelegated", "")
	_, err := f.stack.Kubectl(f.ctx(), "patch", "serviceclaim", "db", "-n", blue.Namespace, "--subresource", "status", "--type", "merge",
		"-p", `{"status": {"conditions": [{"type": "Accepted", "status": "True"}]}}`)
	f.must(err)
	blue.waitNotReady(claim, "NotDelegated", "")
	f.keepsEndpoints(2*time.Second, "db", db)
	if writes := blue.writes(began, "serviceentries", "workloadentries"); len(writes) > 0 {
		t.Errorf("the claim has led to %v", writes)
	}
}

func testAmbientClaims(a ambient) {
	blue, all := a.addTeam("blue"), []consul.Instance{instance("web", 1), instance("big", 2)}
	a.register(all...)
	for _, i := range all {
		a.waitRouted(a.host(i.Service), i)
	}
	addresses := a.virtualIPsByHost()
	a.delegate("'*'", blue)
	blue.waitReady(blue.claim("web", ""), blue.claim("big", ""))
	a.delegate("none", blue)
	for _, i := range all {
		host := a.host(i.Service)
		a.waitHome(i.Service, blue.fixture)
		a.waitRouted(host, i)
		a.wantNeverLost(host, i)
		known := false
		for _, mesh := range a.history() {
			service, has := mesh.Service(host)
			if known = known || has; known && !slices.Equal(service.VirtualIPs, addresses[host]) {
				a.t.Fatalf("ztunnel had %s at %v, want %v", host, service.VirtualIPs, addresses[host])
			}
		}
	}
}
