//go:build mesh

package mesh

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// patience bounds each wait. It is generous, as it only decides how soon a broken test fails.
const patience = 60 * time.Second

// meshLabel is on the namespaces that a test's istiod reads.
const meshLabel = "test.consul.knative.dev/mesh"

// quickResync makes up soon for an event that is lost.
const quickResync = "spec: {resyncPeriod: 5s}"

var meshes atomic.Int32

// setup is what a test wants other than Istio's defaults and the output Kubernetes.
type setup struct {
	overMCP bool
	// meshConfig is more lines of Istio's mesh config.
	meshConfig string
	consul     consul.Options
}

// mesh is one test's Consul, DNS, istiod, namespaces and machines, so its hosts have their real names. It starts with no
// bridge. Its methods fail the test on any error.
type mesh struct {
	setup
	t   testing.TB
	dir string
	// bridge has the Consul, and the namespace that is also the mesh's root namespace.
	bridge stack.Bridge
	// apps is the namespace of the pods.
	apps       string
	nameserver netip.Addr
	istiod     *istiod.Istiod
	proxies    *istiod.Proxies
	pods       []*pod
	markers    int
	// beforeEnd runs when the test returns, while all servers still run.
	beforeEnd []func()
}

// withBothOutputs runs a test once for each output.
func withBothOutputs(t *testing.T, s setup, test func(*mesh)) {
	t.Helper()
	for output, overMCP := range map[string]bool{"Kubernetes": false, "MCP": true} {
		t.Run(output, func(t *testing.T) {
			t.Parallel()
			own := s
			own.overMCP = overMCP
			within(t, own, test)
		})
	}
}

// within runs a test in a new mesh.
func within(t testing.TB, s setup, test func(*mesh)) {
	t.Helper()
	m := &mesh{setup: s, t: t}
	m.bridge.Namespace = fmt.Sprint("mesh-", meshes.Add(1))
	m.dir = filepath.Join(cluster.Dir, m.bridge.Namespace)
	m.must(os.Mkdir(m.dir, 0o700))
	m.applyNamespace(m.bridge.Namespace)
	m.apps = m.addNamespace("apps")

	var err error
	m.nameserver, err = network.AddLocalAddress(m.ctx())
	m.must(err)
	m.bridge.Consul = m.startConsul(s.consul)
	dns, err := lan.StartDNS(m.ctx(), m.dir, m.nameserver, m.bridge.Consul.DNSAddress(), 0)
	m.must(err)
	t.Cleanup(dns.Kill)

	m.startIstiod()
	defer m.finish()
	test(m)
}

func (m *mesh) finish() {
	for _, step := range m.beforeEnd {
		step()
	}
	if m.t.Failed() {
		m.explainFailure()
	}
}

func (m *mesh) startConsul(options consul.Options) *consul.Agent {
	m.t.Helper()
	options.DNS = true
	options.LANAddress = network.Address.String()
	// Without a recursor, Consul answers for an instance with a hostname by a CNAME alone, which no C library follows.
	options.Config = fmt.Sprintf("recursors = [%q]", m.nameserver)
	agent, err := cluster.StartConsul(m.ctx(), options)
	m.must(err)
	m.t.Cleanup(agent.Stop)
	return agent
}

// startIstiod reads the sink's MCP address at its start. So that output begins with a sink that excludes every service.
func (m *mesh) startIstiod() {
	m.t.Helper()
	config := fmt.Sprintf("rootNamespace: %[1]s\ndiscoverySelectors: [{matchLabels: {%[2]s: %[1]s}}]\n%[3]s\n", m.bridge.Namespace, meshLabel, m.meshConfig)
	if m.overMCP {
		m.applyBridge("spec: {exclude: true}")
		m.eventually(func(ctx context.Context) error {
			sources, err := cluster.ConfigSources(ctx, m.bridge.Sink())
			config += sources
			return err
		})
	}
	m.proxies = &istiod.Proxies{Address: fmt.Sprint(network.Address, ":", loopback.Port()), CA: meshCA}
	var err error
	m.istiod, err = cluster.LaunchIstiod(m.ctx(), istiod.Options{Name: "istiod-" + m.bridge.Namespace, MeshConfig: config, Proxies: m.proxies, Ambient: hasZtunnel})
	m.must(err)
	m.t.Cleanup(m.istiod.Stop)
	m.must(m.istiod.WaitReady(m.ctx()))
}

// addNamespace adds one to the mesh, and returns its whole name.
func (m *mesh) addNamespace(name string) string {
	m.t.Helper()
	name = m.bridge.Namespace + "-" + name
	m.applyNamespace(name)
	return name
}

func (m *mesh) applyNamespace(name string) {
	m.t.Helper()
	m.must(cluster.ApplyNamespace(m.ctx(), name))
	m.patch(kube.Ref{Kind: "namespace", Name: name}, fmt.Sprintf("metadata: {labels: {%s: %s}}", meshLabel, m.bridge.Namespace))
	m.apply(name, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	m.t.Cleanup(func() {
		if err := cluster.Delete(context.Background(), kube.Ref{Kind: "namespace", Name: name}); err != nil {
			m.t.Error(err)
		}
	})
}

// turnOn applies the quickstart sample, with merge patches for its sink. It returns once the bridge's hosts are in use.
func (m *mesh) turnOn(sinkPatches ...string) {
	m.t.Helper()
	m.applyBridge(sinkPatches...)
	m.settle()
}

func (m *mesh) applyBridge(sinkPatches ...string) {
	m.t.Helper()
	m.bridge.SinkPatches = sinkPatches
	if m.overMCP {
		m.bridge.SinkPatches = append(m.bridge.SinkPatches, stack.OverMCP)
	}
	m.bridge.SourcePatches = append(m.bridge.SourcePatches, quickResync)
	// The source comes last. Its first events would be lost, and so a marker could overtake the services that they were for.
	m.must(cluster.ApplyBroker(m.ctx(), m.bridge.Namespace))
	m.must(cluster.ApplySink(m.ctx(), m.bridge))
	m.must(cluster.ApplyTrigger(m.ctx(), m.bridge))
	m.must(cluster.WaitReady(m.ctx(), m.bridge.Trigger()))
	m.must(cluster.ApplyBridge(m.ctx(), m.bridge))
	m.must(cluster.WaitBridge(m.ctx(), m.bridge))
}

// settle waits until the proxies have what Consul has now. It registers one more service, which gets there last.
func (m *mesh) settle() {
	m.t.Helper()
	m.waitHeard()
	m.markers++
	marker := consul.Instance{Service: fmt.Sprint("marker-", m.markers), Address: network.Address.String(), Port: 9, Meta: map[string]string{"protocol": "tcp"}}
	m.must(m.bridge.Consul.Register(m.ctx(), marker))
	for _, p := range m.pods {
		if p.getsHosts() {
			m.eventually(func(ctx context.Context) error { return p.serves(ctx, host(marker.Service)) })
		}
	}
}

// waitHeard waits until the sink has had a list of services from each source.
func (m *mesh) waitHeard() {
	m.t.Helper()
	m.eventually(func(ctx context.Context) error {
		sink, err := m.sink(ctx)
		if err != nil {
			return err
		}
		isUnheard := func(source sinks.SourceStatus) bool { return source.State != sinks.SourceHeard }
		if len(sink.Status.Sources) < len(sink.Spec.Sources) || slices.ContainsFunc(sink.Status.Sources, isUnheard) {
			return fmt.Errorf("the sink's sources are %+v", sink.Status.Sources)
		}
		return nil
	})
}

func (m *mesh) sink(ctx context.Context) (*sinks.IstioSink, error) {
	object, err := cluster.Get(ctx, m.bridge.Sink())
	if err != nil {
		return nil, err
	}
	return kube.Into[sinks.IstioSink](object)
}

func host(service string) string { return service + ".service.consul" }

func (m *mesh) apply(namespace, manifest string) {
	m.t.Helper()
	m.must(cluster.ApplyYAML(m.ctx(), namespace, manifest))
}

func (m *mesh) patch(ref kube.Ref, patch string) {
	m.t.Helper()
	m.must(cluster.Patch(m.ctx(), ref, patch))
}

// waitEntries waits until what istiod has in a namespace is as wanted, by whichever output it came.
func (m *mesh) waitEntries(namespace, wanted string, isWanted func(istiod.Entries) bool) {
	m.t.Helper()
	m.eventually(func(ctx context.Context) error {
		entries, err := m.istiod.Entries(ctx, namespace)
		if err == nil && !isWanted(entries) {
			return fmt.Errorf("%s has %d ServiceEntries and %d WorkloadEntries, want %s", namespace, len(entries.ServiceEntries), len(entries.WorkloadEntries), wanted)
		}
		return err
	})
}

func (m *mesh) addMachine(options lan.MachineOptions) *lan.Machine {
	m.t.Helper()
	options.Nameserver = cmp.Or(options.Nameserver, m.nameserver)
	machine, err := network.AddMachine(m.ctx(), m.dir, options)
	m.must(err)
	cluster.Pods.DNS.Set(machine.Name, machine.Address.String())
	m.t.Cleanup(func() {
		if err := machine.Stop(); err != nil {
			m.t.Error(err)
		}
	})
	return machine
}

func (m *mesh) explainFailure() {
	objects, err := cluster.Kubectl(context.Background(), "get", "-n", m.bridge.Namespace, "istiosinks,serviceentries,workloadentries", "-o",
		`jsonpath={range .items[*]}{.metadata.name} {.spec} {.status.problems}{"\n"}{end}`)
	m.t.Log("\n", objects, err)
	m.t.Log("\n", cluster.Pods.Tails(m.bridge.Namespace, 8), "--- istiod\n", process.Tail(m.istiod.Log, 10))
	logs, err := filepath.Glob(filepath.Join(m.dir, "*", "*.log"))
	m.must(err)
	for _, log := range logs {
		if tail := process.Tail(log, 8); tail != "" {
			m.t.Logf("--- %s\n%s", log, tail)
		}
	}
}

func (m *mesh) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// ctx returns a context for one step.
func (m *mesh) ctx() context.Context {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	m.t.Cleanup(cancel)
	return ctx
}

func (m *mesh) eventually(check func(context.Context) error) {
	m.t.Helper()
	ctx := m.ctx()
	m.must(poll.Until(ctx, func() error { return check(ctx) }))
}
