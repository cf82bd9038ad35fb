package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// waitRow waits until `kubectl get` shows all the words in an object's row.
func (f *fixture) waitRow(ref kube.Ref, words ...string) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		row, err := f.stack.Kubectl(ctx, "get", ref.Kind, ref.Name, "-n", ref.Namespace, "--no-headers")
		if err == nil && !strings.Contains(strings.Join(strings.Fields(row), " "), strings.Join(words, " ")) {
			err = fmt.Errorf("kubectl shows %q, want %q", row, words)
		}
		return err
	})
}

func (f *fixture) waitNotReady(ref kube.Ref, reason, message string) {
	f.t.Helper()
	_, err := f.stack.WaitCondition(f.ctx(), ref, kube.Condition{Type: "Ready", Status: "False", Reason: reason, Message: message})
	f.must(err)
}

func readAs[T any](f *fixture, ref kube.Ref) *T {
	f.t.Helper()
	object, err := f.stack.Get(f.ctx(), ref)
	f.must(err)
	typed, err := kube.Into[T](object)
	f.must(err)
	return typed
}

func TestStatusNamesTheCauseUntilAllIsInPlace(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true, TLS: true}})
	setSecret := func(name, key, value string) {
		f.must(f.stack.ApplySecret(f.ctx(), f.Namespace, name, map[string][]byte{key: []byte(value)}))
	}
	one := instance("web", 1)
	f.register(one)

	// Everything is applied before what it refers to.
	f.apply(fmt.Sprintf(`
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: consul}
spec:
  consul: {address: %q, token: {name: acl, key: token}, tls: {caCert: {name: ca, key: pem}}}
  sink: {ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}}
  resyncPeriod: 3s`, f.Consul.URL()))
	f.waitNotReady(f.Source(), "SinkNotFound", "IstioSink "+f.Namespace+"/istio")
	f.apply(`{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: istio}, spec: {sources: [{name: consul}]}}`, f.SinkPatches...)

	f.waitNotReady(f.Source(), "SecretMissing", `the entry "token" of the Secret "acl" is missing`)
	const wrongToken = "6f1c2a54-0000-4000-8000-000000000000"
	setSecret("acl", "token", wrongToken)
	setSecret("ca", "pem", string(certs.NewCA().Cert))
	f.waitNotReady(f.Source(), "BadCertificate", "is not trusted")
	setSecret("ca", "pem", string(f.Consul.CA.Cert))
	f.waitRow(f.Source(), "False", "TokenRejected")
	setSecret("acl", "token", f.Token+"\n")

	f.waitEndpoints("web", one)
	url := "http://istiosink-istio." + f.Namespace + ".svc.cluster.local"
	f.waitRow(f.Source(), "True", url, "2", "2") // with Consul's own service
	f.waitRow(f.Sink(), "True", url, "1", "1")

	f.Consul.Stop()
	f.waitNotReady(f.Source(), "ConsulUnreachable", "connection refused")

	logs, err := f.readyPod(f.Source()).Logs()
	f.must(err)
	shown, err := f.stack.Kubectl(f.ctx(), "get", "-n", f.Namespace, "consulsources,deployments,leases,events", "-o", "yaml")
	f.must(err)
	for _, secret := range []string{wrongToken, f.Token} {
		if strings.Contains(logs+shown, secret) {
			t.Errorf("the token %s is in a log, an event or an object", secret)
		}
	}
}

func TestControllerKeepsItsObjectsUp(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {services: {exclude: [web]}, pods: {labels: {team: mesh}}}"})
	web, db := instance("web", 1), instance("db", 2)
	f.register(web, db)
	f.waitEndpoints("db", db)

	t.Log("The CRDs' defaults are those of the Go types.")
	source, sink := readAs[sources.ConsulSource](f, f.Source()), readAs[sinks.IstioSink](f, f.Sink())
	if diff := cmp.Diff(sources.Watches{Consul: sources.Consul{Address: source.Spec.Consul.Address}, Services: sources.ServiceWatch{Exclude: source.Spec.Services.Exclude}}.WithDefaults(), source.Spec.Watches); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(sinks.IstioSinkSpec{Sources: sink.Spec.Sources, Settings: sink.Spec.Settings}.WithDefaults(), sink.Spec); diff != "" {
		t.Error(diff)
	}

	t.Log("A field that is taken out rolls out too, and the old pod stops cleanly.")
	old := f.readyPod(f.Source())
	f.patch(f.Source(), "spec: {services: {exclude: null}, pods: null}")
	f.waitEndpoints("web", web)
	if label, ok := readAs[appsv1.Deployment](f, f.ref("deployment", "consulsource-consul")).Spec.Template.Labels["team"]; ok {
		t.Errorf("the pods still have the label %q", label)
	}
	if <-old.Process.Done(); old.Process.ExitCode() != 0 {
		t.Errorf("the old adapter ended with the code %d", old.Process.ExitCode())
	}

	t.Log("What is deleted or edited comes back.")
	for _, kind := range []string{"deployment", "service", "serviceaccount", "role", "rolebinding", "lease"} {
		f.must(f.stack.Delete(f.ctx(), f.ref(kind, "istiosink-istio")))
	}
	f.patch(f.ref("role", "consulsource-consul"), `rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]`)
	f.patch(f.ref("deployment", "consulsource-consul"), "spec: {replicas: 0}")
	f.deregister(web)
	f.waitEndpoints("web")
	f.waitReady(f.Source(), f.Sink())

	t.Log("The pods may do no more than their work.")
	for account, actions := range map[string]map[string]bool{
		"consulsource-consul": {"update lease/consulsource-consul": true, "update lease/istiosink-istio": false, "get secrets": false, "create workloadentries": false},
		"istiosink-istio":     {"create workloadentries": true, "create workloadentries -n default": false, "get secrets": false, "update istiosinks": false},
	} {
		for action, allowed := range actions {
			answer, err := f.stack.Kubectl(f.ctx(), slices.Concat([]string{"auth", "can-i", "-n", f.Namespace, "--as", "system:serviceaccount:" + f.Namespace + ":" + account}, strings.Fields(action))...)
			if (err == nil) != allowed {
				t.Errorf("may %s %s? %s, want %t", account, action, answer, allowed)
			}
		}
	}
	for _, ref := range []kube.Ref{
		f.ref("deployment", "consulsource-consul"), f.ref("deployment", "istiosink-istio"),
		{Kind: "deployment", Namespace: stack.SystemNamespace, Name: stack.ControllerDeployment},
	} {
		container := readAs[appsv1.Deployment](f, ref).Spec.Template.Spec.Containers[0]
		if diff := cmp.Diff(&corev1.SecurityContext{
			RunAsNonRoot: new(true), ReadOnlyRootFilesystem: new(true), AllowPrivilegeEscalation: new(false),
			Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}, container.SecurityContext); diff != "" || container.LivenessProbe == nil || container.ReadinessProbe == nil {
			t.Errorf("%s lacks a probe, or is not locked down: %s", ref, diff)
		}
	}
}

func TestControllerLeavesOthersObjectsAlone(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	theirs := f.ref("service", "istiosink-istio")
	f.apply(`{apiVersion: v1, kind: Service, metadata: {name: istiosink-istio}, spec: {ports: [{port: 1234}]}}`)
	f.applyBridge()
	f.waitNotReady(f.Sink(), "NameTaken", "the Service")
	if port := readAs[corev1.Service](f, theirs).Spec.Ports[0].Port; port != 1234 {
		t.Errorf("their Service now has the port %d", port)
	}
	f.must(f.stack.Delete(f.ctx(), theirs))
	f.waitReady(f.Sink())
}

func TestPodsWaitForIstioAndForTheNetwork(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{stack: ownStack(t, stack.Options{WithoutIstioCRDs: true, StandIn: true}), source: "spec: {resyncPeriod: 3s}"})
	f.applyBridge()
	f.waitNotReady(f.Sink(), "IstioNotInstalled", "install Istio's CRDs")
	f.must(istiod.InstallCRDs(f.ctx(), f.stack.Cluster))
	f.waitReady(f.Source(), f.Sink())

	controllers, err := f.stack.Pods.OfDeployment(f.ctx(), stack.SystemNamespace, stack.ControllerDeployment)
	f.must(err)
	all := append(controllers, f.readyPod(f.Source()), f.readyPod(f.Sink()))
	f.stack.StopAPIServer()
	for _, pod := range all {
		pod.Process.Kill()
	}
	time.Sleep(8 * time.Second) // They start again, and find no API server.
	f.must(f.stack.StartAPIServer(f.ctx()))

	one := instance("web", 1)
	f.register(one)
	f.waitEndpoints("web", one)
	for _, pod := range all {
		f.eventually(func(context.Context) error {
			now := readAs[corev1.Pod](f, kube.Ref{Kind: "pod", Namespace: pod.Namespace, Name: pod.Name})
			if restarts := now.Status.ContainerStatuses[0].RestartCount; restarts != 1 || !kube.PodReady(now) {
				return fmt.Errorf("%s has restarted %d times, want once and Ready", pod.Name, restarts)
			}
			return nil
		})
	}
}

func TestBadSpecsAreRefusedAtApply(t *testing.T) {
	t.Parallel()
	const (
		source = `{apiVersion: sources.knative.dev/v1alpha1, kind: ConsulSource, metadata: {name: c}, spec: {consul: {address: consul}, sink: {uri: "http://sink"}}}`
		sink   = `{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: s}, spec: {sources: [{name: c}]}}`
	)
	for _, test := range []struct{ base, patch, refusal string }{
		{source, `spec: {consul: {address: " HTTPS://Consul.example:8501/ "}}`, ""},
		{source, `spec: {consul: {address: "[::1]:8500"}, resyncPeriod: 1m30s}`, ""},
		{source, `spec: {sink: null}`, "a sink is required"},
		{source, `spec: {sink: {uri: "sink:80"}}`, "sink.uri must be"},
		{source, `spec: {sink: {uri: "http://sink/%zz"}}`, "sink.uri must be"},
		{source, `spec: {sink: {uri: null, ref: {kind: Broker, name: b}}}`, "needs an apiVersion"},
		{source, `spec: {consul: {address: "ftp://consul"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "consul:85000"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "not an address"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "http://consul", tls: {serverName: x}}}`, "tls is set"},
		{source, `spec: {resyncPeriod: "60"}`, "must be a duration"},
		{source, `spec: {resyncPeriod: 10ms}`, "must be a duration"},
		{source, `spec: {ceOverrides: {extensions: {sequence: "1"}}}`, "can't replace"},
		{source, `spec: {services: {enabled: false}}`, "nothing to watch"},
		{source, `spec: {keys: [{key: a, prefix: b}]}`, "either key or prefix"},
		{sink, `spec: {protocol: " http", hosts: {suffix: .Corp.Example.}, virtualIPRange: "fd00::/64", deletionPolicy: delete}`, ""},
		{sink, `spec: {sources: []}`, "at least 1"},
		{sink, `spec: {virtualIPRange: 241.0.0.0/33}`, "must be a CIDR"},
		{sink, `spec: {removal: {gracePeriod: soon}}`, "must be a duration"},
		{sink, `spec: {protocol: carrier}`, "must be HTTP"},
		{sink, `spec: {services: [{name: "web*", virtualIP: 241.0.0.1}]}`, "can't be a glob"},
	} {
		objects, err := kube.Parse(test.base)
		if err == nil {
			err = kube.Merge(objects[0], test.patch)
		}
		if err != nil {
			t.Fatal(err)
		}
		manifest, err := objects[0].MarshalJSON()
		file := filepath.Join(t.TempDir(), "spec.json")
		if err := errors.Join(err, os.WriteFile(file, manifest, 0o600)); err != nil {
			t.Fatal(err)
		}
		output, err := shared.Kubectl(t.Context(), "apply", "--dry-run=server", "-f", file)
		if (err != nil) != (test.refusal != "") || !strings.Contains(fmt.Sprint(output, err), test.refusal) {
			t.Errorf("%s: got %q, %v; want the refusal %q", test.patch, output, err, test.refusal)
		}
	}
}
