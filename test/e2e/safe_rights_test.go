package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	core "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"github.com/hashicorp/consul/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// knativesRoles stands for what Knative adds to the role edit.
const knativesRoles = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: knative},
 rules: [{apiGroups: [sinks.knative.dev, sources.knative.dev], resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: knative},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: knative}, subjects: [{kind: Group, name: "system:authenticated"}]}`

// It doesn't run beside others, one of which applies the stricter policy for a moment.
func TestNobodyGainsARight(t *testing.T) {
	f := start(t, setup{})
	editor := f.Namespace + "-editor"
	onCall := f.Namespace + "-on-call"
	owner := f.Namespace + "-owner"
	f.apply(knativesRoles)
	f.bind(editor, "edit")
	f.bind(owner, "cluster-admin")
	f.waitMay(true, owner, "create", "networking.istio.io serviceentries")
	sink := filepath.Join(t.TempDir(), "sink.yaml")
	f.must(os.WriteFile(sink, []byte("{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: own}, spec: {sources: [{name: consul}]}}"), 0o600))
	registrar := filepath.Join(t.TempDir(), "registrar.yaml")
	f.must(os.WriteFile(registrar, []byte(`{apiVersion: consul.knative.dev/v1alpha1, kind: ConsulRegistrar, metadata: {name: own},
  spec: {consul: {address: "127.0.0.1:1"}, sink: {name: istio}, cluster: own}}`), 0o600))
	patch := func(kind, name, patch string) []string {
		return []string{"patch", kind, name, "--type", "merge", "-p", patch}
	}

	for _, test := range []struct {
		user    string
		command []string
		refusal string
	}{
		{editor, []string{"create", "-f", sink}, "a team uses a ServiceClaim"},
		{owner, []string{"create", "-f", sink}, "whole cluster's Services and pods"},
		{editor, []string{"create", "-f", registrar}, "cannot create resource"},
		{owner, []string{"create", "-f", registrar}, "list pods in all namespaces"},
		{editor, patch("istiosink", "istio", `{"spec": {"port": 1}}`), "spec.paused"},
		{onCall, patch("istiosink", "istio", `{"spec": {"paused": true, "hosts": null}}`), "spec.paused"},
		{onCall, patch("istiosink", "istio", `{"spec": {"paused": true, "hosts": {"suffix": "com"}}}`), "spec.paused"},
		{onCall, patch("istiosink", "istio", `{"spec": {"paused": true}}`), ""},
		{onCall, patch("istiosink", "istio", `{"metadata": {"annotations": {"`+sinks.ReleaseAnnotation+`": "1"}}}`), ""},
		{onCall, patch("consulsource", "consul", `{"spec": {"resyncPeriod": "5s"}}`), "read Secrets"},
		{editor, patch("consulsource", "consul", `{"spec": {"resyncPeriod": "5s"}}`), ""},
	} {
		_, err := f.stack.Kubectl(f.ctx(), append(test.command, "-n", f.Namespace, "--dry-run=server", "--as", test.user)...)
		if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%q as %s gave %v, want the refusal %q", test.command, test.user, err, test.refusal)
		}
	}
	for _, paused := range []string{"true", "null"} {
		_, err := f.stack.Kubectl(f.ctx(), append(patch("istiosink", "istio", `{"spec": {"paused": `+paused+`}}`), "-n", f.Namespace, "--as", onCall)...)
		f.must(err)
	}
}

func TestSpecsThatWouldLeakAreRefused(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	for _, test := range []struct {
		ref            kube.Ref
		patch, refusal string
	}{
		{f.Sink(), "spec: {exportTo: []}", `["."]`},
		{f.Sink(), "spec: {services: [{name: web, exportTo: []}]}", `["."]`},
		{f.Source(), "spec: {ceOverrides: {extensions: {previoushealth: passing}}}", "can't replace"},
	} {
		if err := f.stack.Patch(f.ctx(), test.ref, test.patch); err == nil || !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%s gave %v, want %q", test.patch, err, test.refusal)
		}
	}
}

func TestSecretsNeverLeaveTheAdapter(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {nodes: {}, keepMeta: [ring-token]}"})
	web := taggedInstance("web", 1, 8080, "api-token=hunter2", "version=v1")
	web.Meta = map[string]string{"db_password": "hunter2", "db": "postgres://web:hunter2@db/shop", "ring-token": "7"}
	registration := web.Registration()
	registration.NodeMeta = map[string]string{"root_password": "hunter2"}
	f.must(f.Consul.Put(f.ctx(), registration))
	f.waitEndpoints("web", web)
	f.waitEvent(recorder.Is("node.joined", ""))
	registered := f.waitEvent(recorder.Is("service.registered", "web"))

	objects, err := f.stack.Kubectl(f.ctx(), "get", "serviceentries,workloadentries", "-n", f.Namespace, "-o", "yaml")
	f.must(err)
	if !strings.Contains(objects, "version: v1") || !strings.Contains(objects, `ring-token: "7"`) || strings.Contains(objects, "hunter2") {
		t.Errorf("the objects are\n%s", objects)
	}
	if !bytes.Contains(registered.Data(), []byte("postgres://web:xxxxx@db/shop")) {
		t.Errorf("the event has %s", registered.Data())
	}
	for _, e := range f.events.Events() {
		if bytes.Contains(e.Data(), []byte("hunter2")) {
			t.Errorf("%s has %s", e.Type(), e.Data())
		}
	}
}

func TestHealthCanBeVerifiedBehindTheBroker(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	web := instance("web", 1)
	f.register(web)
	f.waitEvent(recorder.Is("service.registered", "web"))
	f.must(f.Consul.SetStatus(f.ctx(), web, api.HealthCritical))
	failed := f.waitEvent(recorder.Is("service.updated", "web")).Clone()
	keys := events.Keys{readAs[corev1.Secret](f, f.ref("secret", "consulsource-consul-signing")).Data["key"]}
	if !keys.Verify(&failed) || failed.Extensions()[events.ExtensionPreviousHealth] != "passing" {
		t.Errorf("the event isn't verified as it came: %s", failed)
	}
	if failed.SetExtension(events.ExtensionPreviousHealth, "critical"); keys.Verify(&failed) {
		t.Error("it is verified with another previous health")
	}
}

func TestATokenTravelsInClearOnlyWhereThatIsWritten(t *testing.T) {
	t.Parallel()
	f := start(t, setup{consul: consul.Options{ACL: true}, source: quickResync})
	f.keepRouted(instance("steady", 1))
	proxy := faultproxy.Start(t, f.Consul.HTTPAddress, faultproxy.Options{})
	// Linux takes this address for its own loopback, and the adapter doesn't.
	address := strings.Replace(proxy.URL, "http://127.0.0.1", "0.0.0.0", 1)
	f.patch(f.Source(), fmt.Sprintf("spec: {consul: {address: %q}}", address))
	f.waitNotReady(f.Source(), "ConsulUnreachable", "write http://"+address)
	if count := proxy.Count(); count > 0 {
		t.Errorf("%d requests came in clear", count)
	}
	f.patch(f.Source(), fmt.Sprintf("spec: {consul: {address: %q}}", strings.TrimPrefix(proxy.URL, "http://")))
	f.changeFlows("an address on loopback, to a change routed", time.Now())
}

func TestSlowStrangersKeepNoEventOut(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.changeFlows("with no stranger", time.Now())
	pod := f.readyPod(f.Sink())
	for range 700 {
		conn, err := net.Dial("tcp", net.JoinHostPort(pod.Status.PodIP, "8080"))
		f.must(err)
		t.Cleanup(func() { conn.Close() })
		_, err = io.WriteString(conn, "POST / HTTP/1.1\r\nHost: sink\r\nContent-Length: 1000\r\n\r\n{")
		f.must(err)
	}
	response, err := f.send(f.ctx(), pod, probe{})
	f.must(err)
	f.must(response.Body.Close())
	if response.StatusCode != http.StatusAccepted {
		t.Errorf("a whole request got %s", response.Status)
	}
	f.changeFlows("among 700 slow requests", time.Now())
	if shed := f.scrape(pod).Sum("eventing_consul_connections_shed_total"); shed == 0 {
		t.Error("no connection was closed, so nothing bounds the sink's memory")
	}
}

// poseAsIstiod asks the sink for what istiod does, from an address on loopback, and takes every answer.
func (f *fixture) poseAsIstiod(name, from string) {
	f.t.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	conn, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(f.readyPod(f.Sink()).Status.PodIP, "15010"), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", address)
		}))
	f.must(err)
	f.t.Cleanup(func() { conn.Close() })
	stream, err := discovery.NewAggregatedDiscoveryServiceClient(conn).StreamAggregatedResources(f.t.Context())
	f.must(err)
	for _, kind := range []string{"core/v1alpha1/MeshConfig", "networking.istio.io/v1/ServiceEntry", "networking.istio.io/v1/WorkloadEntry"} {
		f.must(stream.Send(&discovery.DiscoveryRequest{TypeUrl: kind, Node: &core.Node{Id: name}}))
	}
	for range 3 {
		answer, err := stream.Recv()
		f.must(err)
		f.must(stream.Send(&discovery.DiscoveryRequest{TypeUrl: answer.TypeUrl, ResponseNonce: answer.Nonce}))
	}
}

func TestAStrangerOnTheMCPPortDeletesNothing(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{stack: ownStack(t, stack.Options{})})
	f.must(f.stack.ApplyYAML(f.ctx(), "istio-system", `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
---
{apiVersion: v1, kind: Pod, metadata: {name: istiod, labels: {app: istiod}}, spec: {containers: [{name: discovery, image: `+pods.PauseImage+`}]}}`))
	web := instance("web", 1)
	f.register(web)
	f.waitEndpoints("web", web)
	old := f.readyPod(f.Sink())
	f.patch(f.Sink(), "spec: {output: MCP, retiredOutput: Kubernetes}")
	f.waitExit(old)
	f.waitReason(f.Sink(), "AwaitingIstiod")

	f.poseAsIstiod("stranger", "127.0.0.1")
	f.keepsEndpoints(5*time.Second, "web", web)
	f.waitReason(f.Sink(), "NoIstiod")
	f.poseAsIstiod("istiod", readAs[corev1.Pod](f, kube.Ref{Kind: "pod", Namespace: "istio-system", Name: "istiod"}).Status.PodIP)
	f.waitIstiods(1)
	f.waitObjectCount("serviceentry", 0)
}
