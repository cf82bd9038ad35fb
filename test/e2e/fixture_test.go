package e2e

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

// patience bounds each wait. It is generous, as it only decides how soon a broken test fails.
const patience = 90 * time.Second

const quickResync = "spec: {resyncPeriod: 2s}"

// onePod spares the machine a standby in each test that isn't about one. defaultPods undoes it.
const (
	onePod      = "spec: {pods: {replicas: 1}}"
	defaultPods = "spec: {pods: null}"
)

var (
	namespaces atomic.Int32
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
)

// setup is what a test wants other than the quickstart sample on a plain Consul.
type setup struct {
	consul consul.Options
	// source, sink and trigger are merge patches in YAML.
	source, sink, trigger string
	sidecar               xds.Options
	// consulNames gives hosts the form of Consul's own names, under the fixture's domain.
	consulNames bool
	// stack defaults to the shared one.
	stack *stack.Stack
}

// fixture is one test's namespace, Consul and bridge. Its methods fail the test on any error.
type fixture struct {
	stack.Bridge
	t       *testing.T
	stack   *stack.Stack
	istiod  *istiod.Istiod
	sidecar *xds.Client
	// served is set where that istiod gets the entries by MCP.
	served *servedLog
	// events has all that went through the Broker.
	events *recorder.Recorder
	// token is the source's, where Consul has ACLs.
	token *consul.Token
	// These are the setup's.
	consulNames    bool
	sidecarOptions xds.Options
	// hostDomain is set where the hosts are those of another fixture.
	hostDomain string
}

// start returns a fixture whose bridge is Ready.
func start(t *testing.T, s setup) *fixture {
	t.Helper()
	f := prepare(t, s)
	f.applyBridge()
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	return f
}

// prepare is start without the source, the sink and its Trigger, which applyBridge adds.
func prepare(t *testing.T, s setup) *fixture {
	t.Helper()
	name := notInName.ReplaceAllString(strings.ToLower(strings.NewReplacer("TestOver", "", "Test", "").Replace(t.Name())), "")
	f := &fixture{t: t, stack: cmp.Or(s.stack, shared), consulNames: s.consulNames, sidecarOptions: s.sidecar}
	f.Bridge = stack.Bridge{
		Namespace:      fmt.Sprintf("%.24s-%d", name, namespaces.Add(1)),
		SourcePatches:  []string{onePod, s.source},
		TriggerPatches: []string{s.trigger},
	}
	// All tests share one mesh, so each has hosts of its own.
	f.SinkPatches = []string{fmt.Sprintf("spec: {hosts: {suffix: %s}}", f.suffix()), onePod, s.sink}
	if isOverMCP(t) {
		f.SinkPatches = append(f.SinkPatches, stack.OverMCP)
	}
	f.must(f.stack.ApplyBroker(f.ctx(), f.Namespace))
	f.Consul = f.startConsul(s.consul)
	t.Cleanup(f.finish)

	var err error
	if s.consul.ACL {
		f.token, err = f.Consul.NewToken(f.ctx(), consul.ReadCatalog)
		f.must(err)
		f.Token = f.token.Secret
	}
	f.events, err = f.stack.Record(f.ctx(), f.Namespace, "recorder")
	f.must(err)
	f.istiod = f.stack.Istiod
	f.connectSidecar()
	return f
}

func (f *fixture) connectSidecar() {
	f.t.Helper()
	options := f.sidecarOptions
	options.Namespace = cmp.Or(options.Namespace, f.Namespace)
	var err error
	f.sidecar, err = xds.Dial(f.ctx(), f.istiod.XDSAddress, options)
	f.must(err)
	f.t.Cleanup(f.sidecar.Close)
}

func (f *fixture) finish() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if f.t.Failed() {
		objects, _ := f.stack.Kubectl(ctx, "get", "-n", f.Namespace, "consulsources,istiosinks,triggers,pods,serviceentries,workloadentries,events")
		f.t.Logf("\n%s\n%s%s", objects, f.stack.Pods.Tails(f.Namespace, 40), f.stack.Pods.Tails(stack.SystemNamespace, 15))
	}
	if err := f.stack.Delete(ctx, kube.Ref{Kind: "namespace", Name: f.Namespace}); err != nil {
		f.t.Error(err)
	}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// ctx returns a context for one step.
func (f *fixture) ctx() context.Context {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	f.t.Cleanup(cancel)
	return ctx
}

func (f *fixture) domain() string { return cmp.Or(f.hostDomain, f.Namespace+".test") }

func (f *fixture) suffix() string {
	if f.consulNames {
		return "service." + f.domain()
	}
	return f.domain()
}

// host returns the host that a service of the first source gets.
func (f *fixture) host(service string) string { return service + "." + f.suffix() }

func (f *fixture) ref(kind, name string) kube.Ref {
	return kube.Ref{Kind: kind, Namespace: f.Namespace, Name: name}
}

// applyBridge also brings back any part that the test has deleted.
func (f *fixture) applyBridge() {
	f.t.Helper()
	f.must(f.stack.ApplyBridge(f.ctx(), f.Bridge))
	if isOverMCP(f.t) && f.served == nil {
		f.followSink()
	}
}

func (f *fixture) eventually(check func(context.Context) error) {
	f.t.Helper()
	ctx := f.ctx()
	f.must(poll.Until(ctx, func() error { return check(ctx) }))
}

// within returns the fixture for use in a subtest.
func (f *fixture) within(t *testing.T) *fixture {
	sub := *f
	sub.t = t
	return &sub
}

// applySourceAlone applies the source with no IstioSink.
func (f *fixture) applySourceAlone(name string, patches ...string) {
	f.t.Helper()
	f.must(f.stack.ApplySource(f.ctx(), f.Namespace, name, f.Consul, f.Token, append([]string{onePod}, patches...)...))
}
