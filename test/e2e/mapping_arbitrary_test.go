package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
)

// arbitrary makes registrations and settings out of pieces that lie on the edges of Istio's rules.
type arbitrary struct{ *rand.Rand }

func oneOf[T any](a arbitrary, choices ...T) T { return choices[a.IntN(len(choices))] }

// rarely gives the zero value three times in four.
func rarely[T any](a arbitrary, choices ...T) (value T) {
	if a.IntN(4) == 0 {
		return oneOf(a, choices...)
	}
	return value
}

func (a arbitrary) text() string {
	var text strings.Builder
	for range 1 + a.IntN(3) {
		text.WriteString(oneOf(a,
			"web", "Web", "a", "db", "7", "main", "port", "grpc", "-", "_", ".", ".", "/", "*", " ", ":", "%", "é", "K", "İ", "服务", "\x00", "\n",
			"istio.io/", "x.example/", strings.Repeat("l", 62), strings.Repeat("m", 63), strings.Repeat("n", 64), strings.Repeat("o.", 118)))
	}
	return text.String()
}

func (a arbitrary) address() string {
	if a.IntN(2) == 0 {
		return fmt.Sprint("192.0.2.", a.IntN(256))
	}
	return oneOf(a, a.text(), a.text(), "", "vm.example", "VM.example.", "vm", "vm.7", "0.0.0.0", "::", "2001:db8::1", "[2001:DB8::2]",
		"::ffff:192.0.2.1", "fe80::1%eth0", "192.0.2.01", "192.0.2.0/24", "192.0.2.1:80", "unix:///run/x", "grpc://192.0.2.1:9000", "*.example",
		"shop.service.consul", "active.Shop.service.consul.", a.text()+".service.consul", a.text()+".node.consul")
}

func (a arbitrary) port() int {
	return oneOf(a, 80, 80, 443, 8080, 8080, 1, 65535, 1+a.IntN(65535), 1+a.IntN(65535), oneOf(a, 0, -1, 65536, 1<<32+80))
}

func (a arbitrary) instance(n int) events.Instance {
	i := events.Instance{
		ID:      rarely(a, strings.Repeat("é", 200_000)) + a.text(),
		Node:    events.Node{Name: a.text() + fmt.Sprint("#", n), Address: a.address(), TaggedAddresses: map[string]string{"wan": a.address()}},
		Address: a.address(), Port: a.port(),
		Health:   oneOf(a, events.Passing, events.Passing, events.Passing, events.Warning, events.Critical, events.Maintenance),
		Weights:  events.Weights{Passing: oneOf(a, 1, 1, 10, 1<<40, 0), Warning: oneOf(a, 1, 0, -1)},
		Locality: events.Locality{Region: rarely(a, a.text()), Zone: rarely(a, a.text())},
		Meta:     map[string]string{}, Ports: map[string]int{}, TaggedAddresses: map[string]events.Address{},
	}
	for range a.IntN(4) {
		i.Tags = append(i.Tags, oneOf(a, "active", "RPC", "v1.0", a.text(), a.text()+"|"+a.text(), a.text()+"="+a.text(), "secure=true", "zone="+a.text()))
		i.Meta[oneOf(a, a.text(), "app", "protocol")] = oneOf(a, a.text(), "", "http", "GRPC-web", "shop")
	}
	switch a.IntN(13) {
	case 0, 1, 2:
		i.Ports["admin"] = a.port()
	case 3:
		i.Ports[a.text()], i.Meta["port-"+a.text()] = a.port(), fmt.Sprint(a.port())
	case 4:
		i.TaggedAddresses[oneOf(a, a.text(), "wan")] = events.Address{Address: oneOf(a, i.Address, "grpc://"+i.Address, a.address()), Port: a.port()}
	case 5:
		i.Meta["gRPC_port"] = fmt.Sprint(a.port())
	case 6:
		for n := range 300 {
			i.Meta[fmt.Sprint("key", n)] = "value"
		}
	}
	return i
}

// roles gives one machine's instances on several ports.
func (a arbitrary) roles(like events.Instance) (all []events.Instance) {
	for _, role := range []string{"http", "rpc", "serf"} {
		i := like
		i.ID, i.Port, i.Tags = role, a.port(), []string{role}
		all = append(all, i)
	}
	return all
}

func (a arbitrary) views(of *sinks.IstioSink) []sink.View {
	var views []sink.View
	for _, source := range of.Spec.Sources {
		view := sink.View{Source: source.In(of.Namespace).String(), Origin: events.Origin{Datacenter: oneOf(a, "dc1", "DC_2", "7", a.text()), Namespace: rarely(a, a.text())}}
		for n := range a.IntN(4) {
			view.Instances = append(view.Instances, a.instance(n))
		}
		if len(view.Instances) > 0 && a.IntN(5) == 0 {
			view.Instances = a.roles(view.Instances[0])
		}
		views = append(views, view)
	}
	return views
}

func (a arbitrary) settings() sinks.Settings {
	protocol := func() sinks.Protocol {
		return rarely[sinks.Protocol](a, "http", " HTTPS", "http2", "grpc", "Grpc-Web", "tls", "TCP", "mongo", "mysql", "redis")
	}
	port := func() sinks.Port { return rarely[sinks.Port](a, 1, 80, 8080, 65535) }
	longest := strings.Repeat("t", 63)
	return sinks.Settings{
		Hosts: sinks.Hosts{
			Suffix:           rarely(a, ".Corp.Example.", "x", longest+".example"),
			Aliases:          rarely(a, []string{"{name}", "{name}.{dc}"}, []string{"one.example", "{dc}", "-{name}", "{name}..x", "{name}{name}.7", "."}),
			Tags:             rarely(a, []sinks.Tag{"Active", "active ", "rpc"}, []sinks.Tag{sinks.Tag(longest), "7"}, []sinks.Tag{"*"}, []sinks.Tag{"v1.0", "?*.*", "a..b"}),
			Datacenters:      rarely(a, new(true)),
			MergeDatacenters: rarely(a, new(true)),
		},
		Port: port(), Protocol: protocol(), DefaultProtocol: protocol(), PodPort: port(),
		Ports: rarely(a,
			[]sinks.NamedPort{{Name: "admin", Port: port(), Protocol: protocol()}, {Name: " Admin", Port: port()}},
			[]sinks.NamedPort{{Name: oneOf(a, "main", "a_b", longest), Port: 81}}),
		ExtraPorts:      rarely(a, []sinks.ExtraPort{{Port: 80}, {Port: 8080, Protocol: protocol()}}, []sinks.ExtraPort{{Port: 65535, Protocol: protocol()}}),
		SplitByTag:      rarely(a, []sinks.Role{{Tag: "rpc", Port: port(), Protocol: protocol()}, {Tag: "RPC"}}),
		Address:         rarely(a, "node", "WAN", "nowhere"),
		Location:        rarely(a, "mesh_external"),
		Resolution:      oneOf(a, "", "", "auto", "static", "Dns", "dns_round_robin", "none"),
		Endpoints:       oneOf(a, "", "", "Inline", " inline", "workloadentries"),
		ExportTo:        rarely(a, []string{"*"}, []string{" ~"}, []string{".", "default", "Shop", "shop", longest}),
		SubjectAltNames: rarely(a, []string{"spiffe://example/x", a.text(), ""}),
		ServiceAccount:  rarely[common.ObjectName](a, "vm", "vm.example"),
		Network:         rarely(a, "east", "West 1/é"),
		Health:          sinks.Health{RouteWarning: rarely(a, new(false)), KeepAllWhenAllFail: rarely(a, new(true))},
		Labels:          sinks.Labels{Tags: rarely(a, []common.Glob{"*a*"}), Meta: rarely(a, []common.Glob{})},
	}
}

// sink has two sources, and a rule of its own for the service shop.
func (a arbitrary) sink() *sinks.IstioSink {
	shop := sinks.ServiceRule{Name: "shop", Settings: a.settings()}
	shop.VirtualIP = rarely(a, "241.0.0.1", "fd00::1")
	shop.PodSelector = oneOf(a, nil, map[string]sinks.LabelValue{"app": "shop"}, map[string]sinks.LabelValue{"x.example/a": "B"})
	sink := &sinks.IstioSink{Spec: sinks.IstioSinkSpec{
		Sources:        []sinks.Source{{Name: "near"}, {Name: "far", Network: rarely(a, "west")}},
		Settings:       a.settings(),
		Services:       []sinks.ServiceRule{{Name: "*a*", Settings: a.settings()}, shop},
		VirtualIPRange: rarely(a, "241.0.0.0/28", "fd00::/64"),
	}}
	sink.Name, sink.Namespace = oneOf(a, "istio", "a.b", strings.Repeat("s", 63)), "default"
	sink.SetGroupVersionKind(sink.GetGroupVersionKind())
	return sink
}
