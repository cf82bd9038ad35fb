package main

import (
	"context"
	"fmt"
	"log"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const (
	namespace = stack.SampleNamespace
	// byHand is the service of the entries that measure the floor. They share the catalog's namespace,
	// since istiod's work for an entry grows with the entries and hosts beside it.
	byHand      = "by-hand"
	stepTimeout = 20 * time.Minute
)

// rig is a stack with a sidecar, an empty Consul, and a bridge whose adapter has yet to start.
// With MCP, istiod waits for the first sync, and the sidecar with it.
type rig struct {
	*stack.Stack
	setting string
	bridge  stack.Bridge
	consul  *consul.Agent
	sidecar *xds.Client
	istio   istioclient.NetworkingV1Interface
	written int // entries by hand
}

func (b *bench) withRig(ctx context.Context, step step) error {
	timeout := stepTimeout
	if b.setting == "WorkloadEntries" {
		timeout *= 4 // istiod takes tens of minutes to match 50,000 of them.
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s, err := stack.StartWithProduct(ctx, stack.Options{})
	if err != nil {
		return err
	}
	defer s.Stop()
	b.table.table.broker = s.BrokerKind()
	r := &rig{Stack: s, setting: b.setting}
	if err := r.enableProfiles(ctx); err != nil {
		return err
	}
	if r.consul, err = s.StartConsul(ctx, consul.Options{TLS: true}); err != nil {
		return err
	}
	if r.istio, err = istioclient.NewForConfig(s.Config); err != nil {
		return err
	}
	defer func() {
		if r.sidecar != nil {
			r.sidecar.Close()
		}
	}()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	log.Printf("The stack is up, with %s", s.BrokerKind())
	if err := step(ctx, r); err != nil {
		return fmt.Errorf("%w\n%s", err, s.Pods.Tails(namespace, 20))
	}
	return nil
}

// prepare starts the bridge with its adapter scaled to zero, and makes the host that entries by hand join.
func (r *rig) prepare(ctx context.Context) error {
	r.bridge = stack.Bridge{
		Namespace: namespace, Consul: r.consul,
		SourcePatches: []string{"spec: {pods: {replicas: 0}}"}, SinkPatches: []string{fmt.Sprintf("spec: {endpoints: %q}", r.setting)},
	}
	if r.setting == overMCP {
		r.bridge.SinkPatches = []string{stack.OverMCP}
	}
	r.bridge.SinkPatches = append(r.bridge.SinkPatches, "spec: {pods: {replicas: 1}}") // Usage and crashes are one pod's.
	if err := istiod.Declare(ctx, r.Cluster, false); err != nil {
		return err
	}
	if err := r.ApplyBridge(ctx, r.bridge); err != nil {
		return err
	}
	if _, err := r.istio.ServiceEntries(namespace).Create(ctx, &istio.ServiceEntry{
		ObjectMeta: metav1.ObjectMeta{Name: byHand},
		Spec: networking.ServiceEntry{
			Hosts: []string{host(byHand)}, Addresses: []string{"240.1.0.1"}, Resolution: networking.ServiceEntry_STATIC,
			Ports:            []*networking.ServicePort{{Name: "main", Number: servicePort, Protocol: "TCP"}},
			WorkloadSelector: &networking.WorkloadSelector{Labels: map[string]string{"app": byHand}},
		},
	}, metav1.CreateOptions{}); err != nil {
		return err
	}
	if err := r.WaitReady(ctx, stack.Broker(namespace), r.bridge.Trigger()); err != nil {
		return err
	}
	if r.setting == overMCP {
		return r.launchWaitingIstiod(ctx)
	}
	if err := r.WaitReady(ctx, r.bridge.Sink()); err != nil {
		return err
	}
	sidecar, err := r.Sidecar(ctx, xds.Options{})
	r.sidecar = sidecar
	return err
}

func (r *rig) launchWaitingIstiod(ctx context.Context) error {
	if _, err := r.WaitCondition(ctx, r.bridge.Sink(), kube.Condition{Type: "Deployed", Status: "True"}); err != nil {
		return err
	}
	if err := r.RelaunchIstiod(ctx, r.bridge.Sink()); err != nil {
		return err
	}
	_, err := r.WaitCondition(ctx, r.bridge.Sink(), kube.Condition{Type: "IstiodConnected", Status: "True"})
	return err
}

// timed tells how long it takes from just before a change until the sidecar has it.
func (r *rig) timed(ctx context.Context, seen xds.Condition, change func() error) (time.Duration, error) {
	expected := r.sidecar.Expect(seen)
	began := time.Now()
	if err := change(); err != nil {
		expected.Cancel()
		return 0, err
	}
	arrived, err := expected.Wait(ctx)
	return arrived.Sub(began), err
}

func (r *rig) timeRegister(ctx context.Context, routed bool, instance consul.Instance) (time.Duration, error) {
	return r.timed(ctx, isRouted(routed, instance), func() error { return r.consul.Register(ctx, instance) })
}

// timeByHand is one sample of the floor: a WorkloadEntry written straight to the API server.
func (r *rig) timeByHand(ctx context.Context) (time.Duration, error) {
	r.written++
	instance := consul.Instance{Service: byHand, Address: address(r.written), Port: servicePort}
	return r.timed(ctx, isRouted(true, instance), func() error {
		_, err := r.istio.WorkloadEntries(namespace).Create(ctx, &istio.WorkloadEntry{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "entry-"},
			Spec:       networking.WorkloadEntry{Address: instance.Address, Labels: map[string]string{"app": byHand}},
		}, metav1.CreateOptions{})
		return err
	})
}

// hearListeners replaces the sidecar with one that takes LDS too.
func (r *rig) hearListeners(ctx context.Context, c catalog) error {
	sidecar, err := r.Sidecar(ctx, xds.Options{Listeners: true})
	if err != nil {
		return err
	}
	r.sidecar.Close()
	r.sidecar = sidecar
	_, err = sidecar.WaitUntil(ctx, c.isSynced)
	return err
}

func (r *rig) pod(ctx context.Context, owner kube.Ref) (pods.Pod, error) {
	running, err := r.Pods.OwnedBy(ctx, owner)
	if err != nil {
		return pods.Pod{}, err
	}
	if len(running) != 1 {
		return pods.Pod{}, fmt.Errorf("%s has %d pods, want 1", owner, len(running))
	}
	return running[0], nil
}

// changeEvents counts the adapter's attempts to send a change, as against a repeat.
func (r *rig) changeEvents(ctx context.Context) (int, error) {
	return r.sentEvents(ctx, "type="+events.TypeServiceUpdated)
}

func (r *rig) sentEvents(ctx context.Context, labels ...string) (int, error) {
	adapter, err := r.pod(ctx, r.bridge.Source())
	if err != nil {
		return 0, err
	}
	metrics, err := adapter.Metrics(ctx)
	return int(metrics.Sum("eventing_consul_adapter_events_total", labels...)), err
}

func (r *rig) istioWrites(since time.Time) (int, error) {
	writes, err := r.Writes(kube.WriteFilter{Since: since, Namespace: namespace, Resources: []string{"serviceentries", "workloadentries"}})
	return len(writes), err
}

// sleep reports whether the context is still alive afterwards.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
