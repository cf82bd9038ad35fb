package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

var endpointForms = []string{"WorkloadEntries", "Inline"}

// catalogStep changes Consul's catalog, and says what a sidecar must then see.
type catalogStep struct {
	// nodes have no services, and are given by name with their address.
	nodes       map[string]string
	queries     []consul.NamedQuery
	put, remove []placed
	want        []hostState
}

// hostState is one host as a sidecar sees it. Nil ports and weights are not compared.
type hostState struct {
	service string
	// under is what follows the service in the host, where that isn't "service".
	under string
	// routed are the endpoints of the dialled port, or without one, those of all ports.
	routed  []placed
	dialled int
	ports   []int
	weights []uint32
	absent  bool
	// protocols are those that the dialled port may declare, where "" is none.
	protocols []string
	// problem is a reason that the sink must report for the service.
	problem string
}

func routes(service string, routed ...placed) hostState {
	return hostState{service: service, routed: routed}
}

func dials(service string, port int, routed ...placed) hostState {
	return hostState{service: service, dialled: port, routed: routed}
}

func (h hostState) onPorts(ports ...int) hostState         { h.ports = ports; return h }
func (h hostState) weighing(weights ...uint32) hostState   { h.weights = weights; return h }
func (h hostState) speaking(protocols ...string) hostState { h.protocols = protocols; return h }
func (h hostState) in(under string) hostState              { h.under = under; return h }
func (h hostState) reporting(reason string) hostState      { h.problem = reason; return h }

func TestCatalogScenarios(t *testing.T) {
	t.Parallel()
	forms := endpointForms
	if !testing.Short() {
		forms = append([]string{"Auto"}, forms...)
	}
	for _, form := range forms {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{source: "spec: {resyncPeriod: 4s, queries: {}}", sink: fmt.Sprintf(scenarioRules, form), consulNames: true})
			var last []hostState
			var running sync.WaitGroup
			for _, scenarios := range []map[string][]catalogStep{catalogScenarios(), portScenarios(), addressScenarios(), nameScenarios(), interfaceScenarios(), protocolScenarios(), servingScenarios()} {
				for name, steps := range scenarios {
					last = append(last, steps[len(steps)-1].want...)
					running.Go(func() { t.Run(name, func(t *testing.T) { f.within(t).play(steps) }) })
				}
			}
			running.Wait()
			if !t.Failed() {
				t.Run("a restart changes nothing", func(t *testing.T) { restartKeeps(f.within(t), last) })
			}
		})
	}
}

func (f *fixture) play(steps []catalogStep) {
	f.t.Helper()
	for _, step := range steps {
		for name, address := range step.nodes {
			f.putNode(name, address)
		}
		for _, query := range step.queries {
			f.must(f.Consul.AddNamedQuery(f.ctx(), query))
		}
		f.place(step.put...)
		for _, p := range step.remove {
			f.deregister(p.Instance)
		}
		f.waitHostStates(step.want)
	}
}

// restartKeeps has a new sink start from the stored objects alone, and then hear every service again.
func restartKeeps(f *fixture, states []hostState) {
	// After a listing, a host that wrongly follows a skipped registration has had time to appear.
	f.waitListings(1)
	f.waitHostStates(states)
	adapter := f.readyPod(f.Source())
	f.patch(f.Source(), "spec: {pods: {replicas: 0}}")
	f.waitExit(adapter)

	var lost error
	watch := f.sidecar.Expect(func(view *xds.View) bool {
		lost = f.checkHostStates(view, states)
		return lost != nil
	})
	began, addresses := time.Now(), f.virtualIPsByHost()
	f.crashPod(f.Sink())
	f.waitReady(f.Sink())
	f.patch(f.Source(), "spec: {pods: {replicas: 1}}")
	f.waitListings(2)
	f.changeFlows("a change after the restart", began)
	if !watch.Cancel() {
		f.t.Errorf("during the restart: %v", lost)
	}
	now := f.virtualIPsByHost()
	maps.DeleteFunc(now, func(host string, _ []string) bool { return strings.HasPrefix(host, "probe-") })
	if !maps.EqualFunc(now, addresses, slices.Equal) {
		f.t.Errorf("the virtual IPs went from %v to %v", addresses, now)
	}
	if writes := slices.DeleteFunc(f.istioWrites(began), func(w kube.Write) bool { return strings.HasPrefix(w.Name, "probe-") }); len(writes) > 0 {
		f.t.Errorf("only the probe changed, but there were writes: %v", writes)
	}
	f.waitHostStates(states)
}

func (f *fixture) waitHostStates(states []hostState) {
	f.t.Helper()
	f.eventually(func(context.Context) error { return f.checkHostStates(f.sidecar.View(), states) })
	for _, state := range states {
		if state.problem != "" {
			f.waitSinkProblem(state.service, state.problem)
		}
		if state.protocols != nil {
			f.waitProtocol(f.host(state.service), state.dialled, state.protocols)
		}
	}
}

func (f *fixture) waitProtocol(host string, number int, allowed []string) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		ports := f.serviceEntryOf(host).Spec.Ports
		for _, port := range ports {
			if int(port.GetNumber()) == number && slices.Contains(allowed, port.GetProtocol()) {
				return nil
			}
		}
		return fmt.Errorf("%s has the ports %v, want %d as one of %q", host, ports, number, allowed)
	})
}

func (f *fixture) checkHostStates(view *xds.View, states []hostState) error {
	for _, state := range states {
		if err := state.check(view, state.service+"."+cmp.Or(state.under, "service")+"."+f.domain()); err != nil {
			return err
		}
	}
	return nil
}

func (h hostState) check(view *xds.View, host string) error {
	if view.HasHost(host) == h.absent {
		return fmt.Errorf("%s: absent is %t, want %t", host, !h.absent, h.absent)
	}
	var want []string
	for _, p := range h.routed {
		want = append(want, p.Endpoint())
	}
	slices.Sort(want)
	got := view.Addresses(host)
	if h.dialled != 0 {
		got = xds.AddressesOf(view.Endpoints(host, h.dialled, ""))
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s, with ports %v and dialled on %d, has endpoints %v, want %v", host, view.Ports(host), h.dialled, got, want)
	}
	if h.ports != nil && !slices.Equal(view.Ports(host), h.ports) {
		return fmt.Errorf("%s has ports %v, want %v", host, view.Ports(host), h.ports)
	}
	if h.weights != nil {
		var weights []uint32
		for _, endpoint := range view.Endpoints(host, cmp.Or(h.dialled, view.Ports(host)[0]), "") {
			weights = append(weights, endpoint.Weight)
		}
		if !slices.Equal(weights, h.weights) {
			return fmt.Errorf("%s has the weights %v, want %v", host, weights, h.weights)
		}
	}
	return nil
}
