package consulname

import "testing"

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
