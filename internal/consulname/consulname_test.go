package consulname

import (
	"testing"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Name{
		" Web.Service.CONSUL. ":               {Kind: Service, Name: "web"},
		"v1.0.1.maps.service.dc2.consul":      {Kind: Service, Name: "maps", Tag: "v1.0.1", Datacenter: "dc2"},
		"node.service.consul":                 {Kind: Service, Name: "node"},
		"_db._primary.service.consul":         {Kind: Service, Name: "db", Tag: "primary"},
		"_db._tcp.service.consul":             {Kind: Service, Name: "db"},
		"web.service.east.peer.consul":        {Kind: Service, Name: "web", Peer: "east"},
		"web.service.a.ns.b.ap.dc2.dc.consul": {Kind: Service, Name: "web", Namespace: "a", Partition: "b", Datacenter: "dc2"},
		"vm1.corp.node.dc1.consul":            {Kind: Node, Name: "vm1.corp", Datacenter: "dc1"},
		"store.eu.query.consul":               {Kind: Query, Name: "store.eu"},
		"web.service.corp.example":            {Kind: Service, Name: "web"},
		"web.connect.consul":                  {Kind: Other},
		"service.consul":                      {Kind: Other},
		"web..service.consul":                 {Kind: Other},
		"web.service.a.b.c.consul":            {Kind: Other},
		"vm1.corp.example":                    {},
		"consul":                              {},
		"web.service.notconsul":               {},
	} {
		if got, ok := Parse(text, "corp.example"); ok != (want.Kind != "") || ok && got != want {
			t.Errorf("%q gives %+v and %t, want %+v", text, got, ok, want)
		}
	}
}

func TestSpellUndoesParse(t *testing.T) {
	for _, text := range []string{
		"web.service.consul", "blue.web.service.dc2.consul", "geo.query.consul", "web.service.east.peer.consul", "web.service.a.ns.b.ap.dc2.dc.consul",
	} {
		if name, _ := Parse(text); name.Spell(Domain) != text {
			t.Errorf("%s is spelt %s", text, name.Spell(Domain))
		}
	}
}

func TestNodeOf(t *testing.T) {
	instance := &events.Instance{Tags: []string{" Blue"}, Node: events.Node{Name: "VM1"}, AddressNode: &events.Node{Name: "vm2"}}
	for address, want := range map[string]*events.Node{
		"vm1.node.consul":         &instance.Node,
		"vm1.node.dc1.consul":     &instance.Node,
		"web.service.consul":      &instance.Node,
		"blue.web.service.consul": &instance.Node,
		"vm2.node.consul":         instance.AddressNode,
		"vm3.node.consul":         nil,
		"vm1.node.dc2.consul":     nil,
		"red.web.service.consul":  nil,
		"web.service.dc2.consul":  nil,
		"web.query.consul":        nil,
	} {
		name, _ := Parse(address)
		if got := name.NodeOf(instance, Name{Kind: Service, Name: "web"}, events.Origin{Datacenter: "DC1"}); got != want {
			t.Errorf("%s stands for %v, want %v", address, got, want)
		}
	}
}
