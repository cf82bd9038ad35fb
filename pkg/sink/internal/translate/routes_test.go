package translate_test

import (
	"cmp"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

type list = []string

// routeCase translates one service, called web by default.
type routeCase struct {
	service, spec string
	// before is the first datacenter's state at an earlier time, under no settings.
	before, dc1, dc2 list
	routes, reasons  list
}

func checkRoutes(t *testing.T, cases map[string]routeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			service := cmp.Or(c.service, "web")
			previous := run(t, "", service, outcome{}, viewOf(t, 1, c.before...))
			views := []catalog.View{viewOf(t, 1, c.dc1...), viewOf(t, 2, c.dc2...)}
			got := run(t, c.spec, service, previous, views...)
			same(t, "routes", got.routes(), c.routes)
			same(t, "reasons", got.reasons, c.reasons)
			same(t, "routes after a repeat", run(t, c.spec, service, got, views...).routes(), c.routes)
			same(t, "inline routes", run(t, inline+c.spec, service, previous, views...).sortedRoutes(), got.sortedRoutes())
		})
	}
}

func TestClientShapes(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"Spring 2": {
			dc1:    list{`address: VM1.corp.example., tags: [contextPath=/x, secure=false]`, `tags: [secure=false]`},
			routes: list{"web:8080 - vm1.corp.example.:8080 10.0.1.2:8080"}, reasons: list{problem.LabelDropped},
		},
		"Spring 3 and Steeltoe": {dc1: list{`meta: {secure: "True"}`}, routes: list{"web:8080 HTTPS 10.0.1.1:8080"}},
		"Nomad task": {
			dc1:    list{`id: _nomad-task-1f, port: 27002, meta: {external-source: nomad}`, `id: _nomad-task-2e, port: 21001`},
			routes: list{"web:21001 TCP 10.0.1.1:27002 10.0.1.2:21001"},
		},
		"Nomad server": {
			spec:   `splitByTag: [{tag: http, port: 80, protocol: http}, {tag: RPC}]`,
			dc1:    list{`port: 4646, tags: [http]`, `port: 4647, tags: [rpc]`, `port: 4648, tags: [serf]`},
			routes: list{"http.web:4646 HTTP 10.0.1.1:4646", "http.web:80 HTTP 10.0.1.1:4646", "rpc.web:4647 TCP 10.0.1.2:4647", "web:4648 TCP 10.0.1.3:4648"},
		},
		"Registrator": {
			dc1:     list{`id: "host:dns:53", port: 53, address: ""`, `id: "host:dns:53:udp", port: 53, tags: [udp]`},
			reasons: list{problem.UDP},
		},
		"Dubbo": {
			service: "org.example.greeter", dc1: list{`tags: ["methods=a,b", side=provider], meta: {url: "dubbo://10.0.1.1/x"}`},
			routes: list{"org.example.greeter:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.LabelDropped},
		},
		"Kratos": {
			dc1: list{`taggedAddresses: {grpc: {address: "grpc://10.0.1.1:9000"}, http: {address: "http://10.0.1.1:8080", port: 8080}}`},
			routes: list{
				"grpc.port.web:9000 GRPC 10.0.1.1:9000", "http.port.web:8080 HTTP 10.0.1.1:8080",
				"web:8080 HTTP 10.0.1.1:8080", "web:9000 GRPC 10.0.1.1:9000",
			},
		},
		"Kratos over TLS": {
			dc1:    list{`taggedAddresses: {grpc: {address: "grpc://10.0.1.1:8080?isSecure=true"}}`},
			routes: list{"grpc.port.web:8080 TLS 10.0.1.1:8080", "web:8080 TLS 10.0.1.1:8080"},
		},
		"go-micro": {
			dc1:    list{`tags: [t-789c8a8e0504], meta: {protocol: mucp}`},
			routes: list{"web:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.UnknownProtocol},
		},
		"Connect":         {dc1: list{`kind: connect-proxy`, `kind: mesh-gateway`}},
		"Connect, let in": {spec: `includeConnect: true`, dc1: list{`kind: connect-proxy`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}},
		"consul-k8s":      {dc1: list{`meta: {external-source: kubernetes}`, ``}, routes: list{"web:8080 TCP 10.0.1.2:8080"}},
		"consul-k8s, let in": {
			spec: `includeKubernetes: true`, dc1: list{`meta: {external-source: kubernetes, port-http: "8080"}`},
			routes: list{"http.port.web:8080 HTTP 10.0.1.1:8080", "web:8080 HTTP 10.0.1.1:8080"},
		},
		"Vault": {
			spec: `hosts: {tags: [active, sealed]}`, dc1: list{`tags: [standby]`, `tags: [Active]`},
			routes: list{"active.web:8080 TCP 10.0.1.2:8080", "web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080"},
		},
		"Consul":         {service: "consul", dc1: list{``}},
		"Consul, let in": {service: "consul", spec: `services: [{name: consul, exclude: false}]`, dc1: list{``}, routes: list{"consul:8080 TCP 10.0.1.1:8080"}},
	})
}

func TestHosts(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"a host per datacenter": {dc1: list{``}, dc2: list{``}, routes: list{"web.service.dc2.consul:8080 TCP 10.0.2.1:8080", "web:8080 TCP 10.0.1.1:8080"}},
		"merged, with an alias for each": {
			spec: `hosts: {mergeDatacenters: true, aliases: ["{name}.{dc}"]}`, dc1: list{``}, dc2: list{``},
			routes: list{"web.dc1:8080 TCP 10.0.1.1:8080", "web.dc2:8080 TCP 10.0.2.1:8080", "web:8080 TCP 10.0.1.1:8080 10.0.2.1:8080"},
		},
		"suffix": {
			spec: `hosts: {suffix: " .Corp.Example. "}`, dc1: list{``}, dc2: list{``},
			routes: list{"web.corp.example:8080 TCP 10.0.1.1:8080", "web.dc2.corp.example:8080 TCP 10.0.2.1:8080"},
		},
		"a later alias has the main host's port": {
			spec: `hosts: {aliases: ["{name}.old"]}`, before: list{`port: 1`}, dc1: list{`port: 22222`},
			routes: list{"web.old:1 TCP 10.0.1.1:22222", "web:1 TCP 10.0.1.1:22222"},
		},
		"a bare alias can't take a domain": {
			service: "example.com", spec: `hosts: {aliases: ["{name}"]}`, dc1: list{``},
			routes: list{"example.com:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.InvalidHost},
		},
		"an alias that is no host": {
			spec: `hosts: {aliases: ["{name}.1"]}`, dc1: list{``}, routes: list{"web:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.InvalidHost},
		},
		"a rewritten name": {
			service: "tax_api", dc1: list{``}, routes: list{"tax-api-bim23tbwx6wj:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.NameRewritten},
		},
		"excluded by a glob": {spec: `services: [{name: "W?b*", exclude: true}]`, before: list{``}, dc1: list{``}},
		"a later rule wins field by field": {
			spec: `port: 1, services: [{name: "*", port: 2, protocol: grpc}, {name: web, port: 3}, {name: other, port: 4}]`,
			dc1:  list{``}, routes: list{"web:3 GRPC 10.0.1.1:8080", "web:8080 GRPC 10.0.1.1:8080"},
		},
		"pods alone":              {spec: `services: [{name: web, podSelector: {app: web}, port: 80}]`, routes: list{"web:80 TCP"}},
		"pods alone, and no port": {spec: `services: [{name: web, podSelector: {app: web}}]`, reasons: list{problem.MissingPort}},
	})
}

func TestPorts(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"the commonest":    {dc1: list{`port: 21001`, ``, ``}, routes: list{"web:8080 TCP 10.0.1.1:21001 10.0.1.2:8080 10.0.1.3:8080"}},
		"kept":             {before: list{`port: 1`}, dc1: list{``}, routes: list{"web:1 TCP 10.0.1.1:8080", "web:8080 TCP 10.0.1.1:8080"}},
		"kept with no one": {before: list{`tags: [protocol|http]`}, routes: list{"web:8080 HTTP"}},
		"set":              {spec: `port: 80, protocol: " http2"`, before: list{``}, dc1: list{`meta: {protocol: x}`}, routes: list{"web:80 HTTP2 10.0.1.1:8080", "web:8080 HTTP2 10.0.1.1:8080"}},
		"default protocol": {spec: `defaultProtocol: http`, dc1: list{``}, routes: list{"web:8080 HTTP 10.0.1.1:8080"}},
		"Ports win over Meta": {
			dc1:    list{`ports: {admin: 1}, meta: {port-admin: "2"}`},
			routes: list{"admin.port.web:1 TCP 10.0.1.1:1", "web:1 TCP 10.0.1.1:1", "web:8080 TCP 10.0.1.1:8080"},
		},
		"one instance lacks a port": {
			dc1:    list{`ports: {admin: 1}`, ``},
			routes: list{"admin.port.web:1 TCP 10.0.1.1:1", "web:1 TCP 10.0.1.1:1 10.0.1.2:1", "web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080"},
		},
		"a port returns with its number": {
			before: list{`ports: {admin: 1}`, ``}, dc1: list{`ports: {admin: 2}`},
			routes: list{
				"admin.port.web:1 TCP 10.0.1.1:2", "admin.port.web:2 TCP 10.0.1.1:2", "web:1 TCP 10.0.1.1:2", "web:2 TCP 10.0.1.1:2", "web:8080 TCP 10.0.1.1:8080",
			},
		},
		"a declared port": {
			spec: `ports: [{name: Admin, port: 81, protocol: http}]`, dc1: list{`ports: {admin: 21001}`, ``},
			routes: list{"admin.port.web:81 HTTP 10.0.1.1:21001", "web:8080 TCP 10.0.1.1:8080", "web:81 HTTP 10.0.1.1:21001"}, reasons: list{problem.MissingPort},
		},
		"a port that is no number":  {dc1: list{`meta: {port-admin: x}`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.PortLeftOut}},
		"a port at another address": {dc1: list{`taggedAddresses: {grpc: {address: 10.5.5.5, port: 1}}`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}},
		"out of range":              {dc1: list{`port: 0`, `port: -1`, `port: 70000`, ``}, routes: list{"web:8080 TCP 10.0.1.4:8080"}, reasons: list{problem.InvalidPort}},
	})
}

func TestAddresses(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"the node's": {spec: `address: Node`, dc1: list{``}, routes: list{"web:8080 TCP 10.9.9.1:8080"}},
		"tagged": {
			spec: `address: WAN`, dc1: list{`taggedAddresses: {wan: {address: 10.5.5.1, port: 9}}`, `node: {taggedAddresses: {wan: 10.5.5.2}}`, ``},
			routes: list{"web:8080 TCP 10.5.5.1:9 10.5.5.2:8080 10.0.1.3:8080", "web:9 TCP 10.5.5.1:9 10.5.5.2:8080 10.0.1.3:8080"},
		},
		"spellings": {
			dc1:    list{`address: 0.0.0.0`, `address: "::ffff:10.1.1.1"`, `address: " 10.2.2.2\n"`},
			routes: list{"web:8080 TCP 10.9.9.1:8080 10.1.1.1:8080 10.2.2.2:8080"},
		},
		"a spelling of IPv6":              {dc1: list{`address: "[2001:DB8:0::1]"`}, routes: list{"web:8080 TCP 2001:db8::1:8080"}},
		"both families":                   {dc1: list{`address: "2001:db8::1"`, ``}, routes: list{"web:8080 TCP 10.0.1.2:8080"}},
		"both families, for IPv6 callers": {spec: `virtualIPRange: "fd00::/64"`, dc1: list{`address: "2001:db8::1"`, ``}, routes: list{"web:8080 TCP 2001:db8::1:8080"}},
		"IPv6 beside a hostname":          {dc1: list{`address: "2001:db8::1"`, `address: vm`}, routes: list{"web:8080 TCP vm:8080"}},
		"IPv6 as the last resort":         {dc1: list{`address: "2001:db8::1"`, `health: critical`}, routes: list{"web:8080 TCP 2001:db8::1:8080"}},
		"lan_ipv4": {
			dc1:    list{`address: "2001:db8::1", taggedAddresses: {lan_ipv4: {address: 10.4.4.1}}`, `address: "", node: {address: "2001:db8::2", taggedAddresses: {lan_ipv4: 10.4.4.2}}`},
			routes: list{"web:8080 TCP 10.4.4.1:8080 10.4.4.2:8080"},
		},
		"what no proxy may be sent to": {
			dc1: list{
				`address: 169.254.0.7`, `address: "fe80::1"`, `address: 224.0.0.7`, `address: "ff02::1"`, `address: 255.255.255.255`, `address: "::ffff:169.254.0.7"`,
				`address: 127.0.0.1, port: 15000`, `address: localhost, port: 15001`, `address: 127.0.0.1, ports: {admin: 15000}`, `address: 127.0.0.1`,
			},
			routes: list{"web:8080 TCP 127.0.0.1:8080"}, reasons: list{problem.InvalidAddress},
		},
		"junk": {
			dc1:     list{`address: a b`, `address: "10.0.0.1:80"`, `address: 10.0.0.256`, `address: "fe80::1%eth0"`, `address: "unix:///x"`, `address: a_b`},
			reasons: list{problem.InvalidAddress},
		},
		"a hostname under STATIC": {
			spec: `resolution: static`, dc1: list{`address: vm`, ``}, routes: list{"web:8080 TCP 10.0.1.2:8080"}, reasons: list{problem.HostnameNotRouted},
		},
	})
}

func TestHealth(t *testing.T) {
	const keepAll = `health: {keepAllWhenAllFail: true}`
	checkRoutes(t, map[string]routeCase{
		"default": {
			dc1:    list{`health: warning`, `health: critical`, `health: maintenance`, `weights: {passing: 0}`, `health: warning, weights: {warning: 0}`},
			routes: list{"web:8080 TCP 10.0.1.1:8080"},
		},
		"weight 0 is the last resort": {dc1: list{`health: warning, weights: {warning: 0}`, `health: critical`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}},
		"no warnings":                 {spec: `health: {routeWarning: false}`, dc1: list{`health: warning`}, routes: list{"web:8080 TCP"}},
		"keep all, one is up":         {spec: keepAll, dc1: list{`health: critical`, ``}, routes: list{"web:8080 TCP 10.0.1.2:8080"}},
		"keep all, none is up": {
			spec: keepAll, dc1: list{`health: critical`, `health: maintenance`, `health: warning, weights: {warning: 0}`},
			routes: list{"web:8080 TCP 10.0.1.1:8080 10.0.1.3:8080"},
		},
	})
}
