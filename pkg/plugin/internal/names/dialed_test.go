package names

import (
	"strings"
	"testing"
)

func TestParseDialed(t *testing.T) {
	for text, want := range map[string]Dialed{
		"Primary.DB.service.consul.:5432":               {"primary.db.service.consul", 5432, false},
		"web.service.consul.":                           {"web.service.consul", 0, false},
		"UDP://statsd.service.consul:8125":              {"statsd.service.consul", 8125, true},
		"dns:53/udp":                                    {"dns", 53, true},
		"web:8080":                                      {"web", 8080, false},
		"urn:web":                                       {"urn:web", 0, false},
		"HTTPS://web.service.consul/a?b":                {"web.service.consul", 443, false},
		"http://web.service.consul:8080":                {"web.service.consul", 8080, false},
		"redis://user:pass@cache.query.consul":          {"cache.query.consul", 0, false},
		"jdbc:postgresql://db.service.consul:5432/shop": {"db.service.consul", 5432, false},
		"dns:///greeter.service.consul:7001":            {"greeter.service.consul", 7001, false},
	} {
		if got, err := ParseDialed(text); got != want || err != nil {
			t.Errorf("%q gives %v and %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"web:0", "web:65536", "http://", "http://user:secret@web:x"} {
		if got, err := ParseDialed(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v and %v, want an error without the password", text, got, err)
		}
	}
}

func TestMeaning(t *testing.T) {
	spec := specOf(t, `hosts: {suffix: corp, aliases: ["{name}.{dc}.example", db.example]}, services: [{name: a, hosts: {suffix: service.lan}}]`)
	for host, want := range map[string]string{
		"primary.db.service.dc2.consul": "primary.db.service.dc2.consul",
		"web.service.east.peer.consul":  "web.service.east.peer.consul",
		"a.service.lan":                 "a.service.consul",
		"v1.2.web.corp":                 "v1.2.web.service.consul",
		"web.dc2.corp":                  "web.service.dc2.consul",
		"geo.query.corp":                "geo.query.consul",
		"web.dc3.example":               "web.service.dc3.consul",
		"db.example":                    "",
		"n1.node.consul":                "",
		"beta.photos":                   "",
	} {
		got := ""
		if name, ok := Meaning(host, spec, []string{"dc1", "dc2"}); ok {
			got = name.Spell("consul")
		}
		if got != want {
			t.Errorf("%s means %q, want %q", host, got, want)
		}
	}
}
