package e2e

import (
	"context"
	"fmt"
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
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func TestStatusNamesTheCauseUntilAllIsInPlace(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true, TLS: true}})
	setSecret := func(name, key, value string) { f.setSecretEntries(name, map[string]string{key: value}) }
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

	checkCRDDefaultsAreThoseOfGo(f)

	t.Log("A field that is taken out rolls out too, and the old pod stops cleanly.")
	old := f.readyPod(f.Source())
	f.patch(f.Source(), "spec: {services: {exclude: null}, pods: null}")
	f.waitEndpoints("web", web)
	if label, ok := readAs[appsv1.Deployment](f, f.ref("deployment", "consulsource-consul")).Spec.Template.Labels["team"]; ok {
		t.Errorf("the pods still have the label %q", label)
	}
	if code := f.waitExit(old); code != 0 {
		t.Errorf("the old adapter ended with the code %d", code)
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

	t.Log("A pod whose token has gone with its ServiceAccount is replaced.")
	lockedOut := f.readyPod(f.Source())
	f.must(f.stack.Delete(f.ctx(), f.ref("serviceaccount", "consulsource-consul")))
	f.waitExit(lockedOut)
	f.register(web)
	f.waitEndpoints("web", web)

	t.Log("The pods may do no more than their work.")
	checkPodRights(f)
	checkPodsAreLockedDown(f)
}

func checkCRDDefaultsAreThoseOfGo(f *fixture) {
	source, sink := readAs[sources.ConsulSource](f, f.Source()).Spec, readAs[sinks.IstioSink](f, f.Sink()).Spec
	givenToSource := sources.Watches{
		Consul:   sources.Consul{Address: source.Consul.Address},
		Services: sources.ServiceWatch{Exclude: source.Services.Exclude},
	}
	if diff := cmp.Diff(givenToSource.WithDefaults(), source.Watches); diff != "" {
		f.t.Errorf("the source's defaults (-Go +CRD):\n%s", diff)
	}
	givenToSink := sinks.IstioSinkSpec{Sources: sink.Sources, Settings: sink.Settings, Pods: sink.Pods}
	if diff := cmp.Diff(givenToSink.WithDefaults(), sink); diff != "" {
		f.t.Errorf("the sink's defaults (-Go +CRD):\n%s", diff)
	}
}

func checkPodRights(f *fixture) {
	for account, actions := range map[string]map[string]bool{
		"consulsource-consul": {"update lease/consulsource-consul": true, "update lease/istiosink-istio": false, "get secrets": false, "create workloadentries": false},
		"istiosink-istio":     {"create workloadentries": true, "create workloadentries -n default": false, "get secrets": false, "update istiosinks": false},
	} {
		for action, allowed := range actions {
			question := []string{"auth", "can-i", "-n", f.Namespace, "--as", "system:serviceaccount:" + f.Namespace + ":" + account}
			answer, err := f.stack.Kubectl(f.ctx(), append(question, strings.Fields(action)...)...)
			// kubectl fails for a refusal, but also for a question that it can't ask.
			refused := slices.Contains(strings.Split(answer, "\n"), "no")
			if allowed && err != nil || !allowed && !refused {
				f.t.Errorf("may %s %s? %s, want %t", account, action, answer, allowed)
			}
		}
	}
}

func checkPodsAreLockedDown(f *fixture) {
	for _, ref := range []kube.Ref{f.ref("deployment", "consulsource-consul"), f.ref("deployment", "istiosink-istio"), controllerDeployment} {
		container := readAs[appsv1.Deployment](f, ref).Spec.Template.Spec.Containers[0]
		if diff := cmp.Diff(&corev1.SecurityContext{
			RunAsNonRoot: new(true), ReadOnlyRootFilesystem: new(true), AllowPrivilegeEscalation: new(false),
			Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}, container.SecurityContext); diff != "" || container.LivenessProbe == nil || container.ReadinessProbe == nil {
			f.t.Errorf("%s lacks a probe, or is not locked down: %s", ref, diff)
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
	slow.Test(t)
	t.Parallel()
	f := prepare(t, setup{stack: ownStack(t, stack.Options{WithoutIstioCRDs: true, StandIn: true}), source: "spec: {resyncPeriod: 3s}"})
	f.applyBridge()
	f.waitNotReady(f.Sink(), "IstioNotInstalled", "install Istio's CRDs")
	f.must(istiod.InstallCRDs(f.ctx(), f.stack.Cluster))
	f.waitReady(f.Source(), f.Sink())

	all := []pods.Pod{f.controllerPod(), f.readyPod(f.Source()), f.readyPod(f.Sink())}
	f.stack.StopAPIServer()
	for _, pod := range all {
		pod.Process.Kill()
	}
	time.Sleep(8 * time.Second) // The outage, which they start again in and must sit out.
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
