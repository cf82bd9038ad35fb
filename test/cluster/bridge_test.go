//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// bridge is the manual's Broker, source, Trigger and sink in a namespace, and a sidecar's view from there.
type bridge struct {
	t         *testing.T
	namespace string
	sidecar   *xds.Client

	broker, source, trigger, sink kube.Ref
}

// patches are merge patches in YAML, by kind.
type patches map[string]string

// workloads names the Deployment, and the Lease, of each component.
var workloads = map[string]string{"adapter": "consulsource-consul", "sink": "istiosink-istio"}

// startBridge gives a test a working bridge of its own.
func startBridge(t *testing.T, changes patches) *bridge {
	t.Helper()
	b := prepareBridge(t)
	b.apply(changes, "Broker", "ConsulSource", "IstioSink", "Trigger")
	b.waitReady(b.broker, b.source, b.sink, b.trigger)
	return b
}

// prepareBridge makes a namespace with the Secret that the manual's source needs.
func prepareBridge(t *testing.T) *bridge {
	t.Helper()
	b := bridgeIn(t, fmt.Sprintf("bridge-%05d", rand.IntN(100000)))
	must(t, createToken(step(t), b.namespace))
	return b
}

func createToken(ctx context.Context, namespace string) error {
	token, err := shared.consul.NewToken(ctx, consul.ReadCatalog)
	if err != nil {
		return err
	}
	return cluster.ApplySecret(ctx, namespace, "consul", map[string][]byte{"token": []byte(token.Secret), "ca.crt": shared.consul.CA.Cert})
}

// manualBridge is the rollout guide's, at its first stage.
func manualBridge(t *testing.T) string {
	t.Helper()
	return fromManual(t, rollOutGuide, "kind: ConsulSource").Text + "---\n" + fromManual(t, rollOutGuide, "kind: IstioSink\n").Text
}

// bridgeIn takes a namespace for the length of a test.
func bridgeIn(t *testing.T, namespace string) *bridge {
	t.Helper()
	must(t, claimNamespace(step(t), namespace))
	sidecar, err := xds.Dial(step(t), shared.xdsPort.address, xds.Options{Namespace: namespace})
	must(t, err)
	t.Cleanup(func() {
		sidecar.Close()
		if t.Failed() {
			t.Log(describe(namespace), describe(systemNamespace))
		}
		kubectl(t, "delete", "namespace", namespace, "--ignore-not-found", "--wait=false")
	})
	ref := func(kind, name string) kube.Ref { return kube.Ref{Kind: kind, Namespace: namespace, Name: name} }
	return &bridge{
		t: t, namespace: namespace, sidecar: sidecar,
		broker: ref("broker", "default"), source: ref("consulsource", "consul"), trigger: ref("trigger", "consul-to-istio"), sink: ref("istiosink", "istio"),
	}
}

// apply applies some kinds of the manual's bridge. The source sees only this test's services.
func (b *bridge) apply(changes patches, kinds ...string) {
	b.t.Helper()
	objects, err := kube.Parse(manualBridge(b.t))
	must(b.t, err)
	own := patches{"ConsulSource": fmt.Sprintf("spec: {services: {include: [%q]}}", b.service("*"))}
	for _, object := range objects {
		if kind := object.GetKind(); slices.Contains(kinds, kind) {
			object.SetNamespace(b.namespace)
			must(b.t, kube.Merge(object, own[kind], changes[kind]))
			must(b.t, cluster.Apply(step(b.t), b.namespace, object))
		}
	}
}

func (b *bridge) applyYAML(manifest string) {
	b.t.Helper()
	must(b.t, applyYAML(step(b.t), b.namespace, manifest))
}

func (b *bridge) kubectl(args ...string) string {
	b.t.Helper()
	return kubectl(b.t, append(args, "--namespace", b.namespace)...)
}

func (b *bridge) waitReady(refs ...kube.Ref) {
	b.t.Helper()
	must(b.t, cluster.WaitReady(step(b.t), refs...))
}

// service gives the name that a service of this test has in the shared Consul.
func (b *bridge) service(name string) string { return b.namespace + "-" + name }

func hostOf(instance consul.Instance) string { return instance.Service + ".service.consul" }

// instance has an address that is set aside for examples. Nothing dials it.
func (b *bridge) instance(service string, n int) consul.Instance {
	return consul.Instance{Service: b.service(service), Address: fmt.Sprintf("192.0.2.%d", n), Port: 8080}
}

func (b *bridge) register(instances ...consul.Instance) {
	b.t.Helper()
	must(b.t, shared.consul.Register(step(b.t), instances...))
}

func hasOnly(instances ...consul.Instance) xds.Condition {
	var endpoints []string
	for _, instance := range instances {
		endpoints = append(endpoints, instance.Endpoint())
	}
	return xds.HasEndpoints(hostOf(instances[0]), endpoints...)
}

// waitEndpoints waits until the sidecar has just these instances of their service.
func (b *bridge) waitEndpoints(instances ...consul.Instance) {
	b.t.Helper()
	b.waitView(fmt.Sprintf("%+v", instances), hasOnly(instances...))
}

func (b *bridge) waitView(wanted string, condition xds.Condition) {
	b.t.Helper()
	if _, err := b.sidecar.WaitUntil(step(b.t), condition); err != nil {
		view, endpoints := b.sidecar.View(), map[string][]string{}
		for _, host := range view.Hosts() {
			if strings.HasPrefix(host, b.namespace) {
				endpoints[host] = view.Addresses(host)
			}
		}
		b.t.Fatalf("the sidecar has %v, want %s: %v", endpoints, wanted, err)
	}
}

// carry sees a new service through from Consul to the sidecar.
func (b *bridge) carry(service string) consul.Instance {
	b.t.Helper()
	instance := b.instance(service, 1)
	b.register(instance)
	b.waitEndpoints(instance)
	return instance
}

// grow adds a second instance to a service that has been carried, and waits until the sidecar has both.
func (b *bridge) grow(first consul.Instance) consul.Instance {
	b.t.Helper()
	second := b.instance(strings.TrimPrefix(first.Service, b.service("")), 2)
	b.register(second)
	b.waitEndpoints(first, second)
	return second
}

// guard looks at every push from now on. The check that it returns fails if one of them lacked one of the instances.
func (b *bridge) guard(instances ...consul.Instance) (check func()) {
	var lost consul.Instance
	loss := b.sidecar.Expect(func(view *xds.View) bool {
		i := slices.IndexFunc(instances, func(i consul.Instance) bool { return !slices.Contains(view.Addresses(hostOf(i)), i.Endpoint()) })
		if i >= 0 {
			lost = instances[i]
		}
		return i >= 0
	})
	return func() {
		b.t.Helper()
		if !loss.Cancel() {
			b.t.Errorf("the sidecar lost the endpoint %s of %s", lost.Endpoint(), hostOf(lost))
		}
	}
}

// waitPods waits until a component has just so many pods, all ready, and the old ones of a rollout have ended.
func (b *bridge) waitPods(component string, want int) (pods []corev1.Pod) {
	b.t.Helper()
	must(b.t, cluster.WaitRollout(step(b.t), b.namespace, workloads[component]))
	eventually(b.t, func(ctx context.Context) (err error) {
		if pods, err = listPods(ctx, b.namespace, "app.kubernetes.io/component="+component); err != nil {
			return err
		}
		if len(pods) != want || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !kube.PodReady(&pod) }) {
			return fmt.Errorf("the %s has %d pods, want %d that are all ready", component, len(pods), want)
		}
		return nil
	})
	return pods
}

// waitCount waits until the number of objects of a kind is as wanted.
func (b *bridge) waitCount(kind string, wanted func(int) bool) {
	b.t.Helper()
	eventually(b.t, func(ctx context.Context) error {
		found, err := cluster.List(ctx, kind, b.namespace)
		if err == nil && !wanted(len(found)) {
			err = fmt.Errorf("there are %d of kind %s", len(found), kind)
		}
		return err
	})
}

func none(count int) bool { return count == 0 }
func some(count int) bool { return count > 0 }
