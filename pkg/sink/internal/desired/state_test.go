package desired_test

import (
	"fmt"
	"slices"
	"testing"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/desired"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// rig drives a state as the sink does: it updates whichever services a change affects.
type rig struct {
	*desired.State
	t       *testing.T
	views   map[string][]catalog.View
	updated map[string]desired.Service
}

func mappingOf(t *testing.T, spec string) *translate.Mapping {
	t.Helper()
	sink := &sinks.IstioSink{}
	sink.Name, sink.Namespace = "istio", "mesh"
	if err := yaml.UnmarshalStrict([]byte("{sources: [{name: consul}], "+spec+"}"), &sink.Spec); err != nil {
		t.Fatal(err)
	}
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		t.Fatal(err)
	}
	return mapping
}

func newRig(t *testing.T, spec string) *rig {
	return &rig{State: desired.New(desired.Environment{Mapping: mappingOf(t, spec), Cluster: &clusterview.View{}}), t: t, views: map[string][]catalog.View{}, updated: map[string]desired.Service{}}
}

func (r *rig) update(services ...string) {
	for i := 0; i < len(services); i++ {
		if i > 100 {
			r.t.Fatalf("services affect each other without end: %v", services[:10])
		}
		var log problem.Log
		input := r.Input(services[i], catalog.Fixed(r.views))
		updated, affected := r.Settle(input, translate.Build(translate.Resolve(input, &log)), &log)
		r.updated[services[i]] = updated
		services = append(services, affected...)
	}
}

func (r *rig) register(service string, ports ...int) {
	view := catalog.View{Source: "mesh/consul"}
	for _, port := range ports {
		view.Instances = append(view.Instances, events.Instance{
			ID: fmt.Sprint(port), Address: "10.0.0.1", Port: port, Health: events.Passing, Weights: events.Weights{Passing: 1},
		})
	}
	r.views[service] = []catalog.View{view}
	r.update(service)
}

func (r *rig) forget(service string) {
	delete(r.views, service)
	r.update(service)
}

// expect compares a service's hosts, as host=address:port, and then its problems' reasons.
func (r *rig) expect(service string, want ...string) {
	r.t.Helper()
	var got []string
	for _, host := range r.updated[service].Hosts {
		got = append(got, fmt.Sprintf("%s=%s:%d", host.Name(), host.Entry.Spec.Addresses[0], host.Entry.Spec.Ports[0].Number))
	}
	for _, p := range r.updated[service].Problems {
		got = append(got, p.Reason)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s has %v, want %v", service, got, want)
	}
}

// Callers cache these addresses, so the hash that gives them must not change.
const (
	webIP = "241.178.78.116"
	web   = "web.service.consul=" + webIP + ":80"
	db    = "db.service.consul=241.27.194.159:80"
)

func TestVirtualIPsArePinned(t *testing.T) {
	for spec, want := range map[string]string{
		``:                             web,
		`virtualIPRange: 10.1.2.3/20`:  "web.service.consul=10.1.14.116:80",
		`virtualIPRange: "fd00::/112"`: "web.service.consul=fd00::807e:80",
	} {
		r := newRig(t, spec)
		r.register("web", 80)
		r.expect("web", want)
	}
}

func TestRestartKeepsAddressAndPort(t *testing.T) {
	first := newRig(t, ``)
	first.register("web", 80)
	stored := first.updated["web"].Hosts[0].Entry
	stored.Spec.Addresses = []string{"241.0.0.7"}

	r := newRig(t, ``)
	r.Restore(output.Stored{ServiceEntries: []*istio.ServiceEntry{stored}}, func(string, translate.Service) {})
	r.register("web", 81)
	r.expect("web", "web.service.consul=241.0.0.7:80")

	r.Mapping = mappingOf(t, `virtualIPRange: 10.0.0.9/32`)
	r.update("web")
	r.expect("web", "web.service.consul=10.0.0.9:80")
}

func TestFullRange(t *testing.T) {
	r := newRig(t, `virtualIPRange: 241.0.0.1/32`)
	r.SetForeign(output.Foreign{Namespace: "mesh", Name: "theirs", Hosts: []string{"other"}, Addresses: []string{"241.0.0.1/32"}})
	r.register("web", 80)
	r.expect("web", "NoVirtualIP")

	r.update(r.SetForeign(output.Foreign{Namespace: "mesh", Name: "theirs"})...)
	r.register("db", 80)
	r.expect("web", "web.service.consul=241.0.0.1:80")
	r.expect("db", "NoVirtualIP")

	r.forget("web")
	r.expect("db", "db.service.consul=241.0.0.1:80")
}

func TestFixedAddressDisplacesItsHolder(t *testing.T) {
	r := newRig(t, ``)
	r.register("web", 80)
	r.Mapping = mappingOf(t, `services: [{name: db, virtualIP: `+webIP+`}]`)
	r.register("db", 80)
	r.expect("db", "db.service.consul="+webIP+":80")
	r.expect("web", "web.service.consul=241.178.78.117:80")
}

func TestHostStaysWithTheFirstService(t *testing.T) {
	r := newRig(t, `services: [{name: db, hosts: {aliases: [web.service.consul]}}]`)
	r.register("web", 80)
	r.register("db", 80)
	r.expect("web", web)
	r.expect("db", db, "HostClaimed")

	r.forget("web")
	r.expect("db", db, web)
	r.register("web", 80)
	r.expect("web", "HostClaimed")
}

func TestForeignServiceEntry(t *testing.T) {
	r := newRig(t, ``)
	claim := func(hosts ...string) {
		r.update(r.SetForeign(output.Foreign{Namespace: "mesh", Name: "theirs", Hosts: hosts})...)
	}
	claim("Web.Service.Consul.", "*.service.consul")
	r.register("web", 80)
	r.register("db", 80)
	r.expect("web", "HostClaimed")
	r.expect("db", db)

	claim("db.service.consul")
	r.expect("web", web)
	r.expect("db", db, "HostClaimed")

	claim()
	r.expect("db", db)
}

func TestTotals(t *testing.T) {
	r := newRig(t, ``)
	r.register("web", 21001, 21002, 0, -1)
	r.register("bad", 0)
	r.views["bad"][0].Oversized = 2
	r.update("bad")
	if got := r.Totals(); got.Services != 1 || got.Instances != 2 || len(got.Problems) != 3 || got.Skipped != 5 {
		t.Errorf("got %+v", got)
	}
	r.forget("web")
	r.forget("bad")
	if left := r.Services(); len(left) > 0 {
		t.Errorf("%v are still in the state", left)
	}
}
