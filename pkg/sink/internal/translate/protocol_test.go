package translate_test

import "testing"

func TestProtocols(t *testing.T) {
	const plain = `meta: {secure: "false"}`
	for name, c := range map[string]struct {
		spec      string
		instances list
		want      string
	}{
		"nothing is announced":                   {``, list{``}, "TCP"},
		"secure=false declares none":             {``, list{plain}, ""},
		"secure=false under a default":           {`defaultProtocol: HTTP`, list{plain}, "HTTP"},
		"a gRPC check outweighs that default":    {`defaultProtocol: HTTP`, list{plain + `, checkTypes: [grpc]`}, ""},
		"and so does the port of TLS":            {`defaultProtocol: HTTP`, list{plain + `, port: 443`}, ""},
		"the silent abstain":                     {``, list{``, plain, `meta: {protocol: http}`}, "HTTP"},
		"the dead abstain":                       {``, list{`meta: {protocol: grpc}, health: critical`, `meta: {protocol: grpc}, health: critical`, ``}, "TCP"},
		"a conflict is carried as TCP":           {``, list{`meta: {protocol: http}`, `meta: {protocol: http}`, `meta: {secure: "true"}`}, "TCP"},
		"gRPC in TLS":                            {``, list{`meta: {protocol: grpc, secure: "true"}`}, "TLS"},
		"HTTP in TLS":                            {``, list{`meta: {protocol: http, secure: "true"}`}, "HTTPS"},
		"MySQL with secure=false":                {``, list{plain + `, port: 3306`}, "TCP"},
		"MySQL that says HTTP":                   {``, list{`meta: {protocol: http}, port: 3306`}, "TCP"},
		"MySQL under a default":                  {`defaultProtocol: HTTP`, list{`port: 3306`}, "TCP"},
		"MySQL behind another port":              {`defaultProtocol: HTTP, port: 80`, list{`port: 3306`}, "TCP"},
		"MySQL under a glob":                     {`services: [{name: "w*", protocol: HTTP}]`, list{`port: 3306`}, "TCP"},
		"a rule that names the service":          {`services: [{name: Web, protocol: HTTP}]`, list{`port: 3306`}, "HTTP"},
		"a rule about another port":              {`defaultProtocol: HTTP, services: [{name: web, extraPorts: [{port: 9104, protocol: HTTP}]}]`, list{`port: 3306`}, "TCP"},
		"with port set, all have a say":          {`port: 80`, list{`port: 0`, `meta: {protocol: http}`}, "HTTP"},
		"an instance on another port has no say": {``, list{``, ``, `port: 9090, meta: {protocol: http}`}, "TCP"},
		"a sidecar's port, whoever asks":         {`services: [{name: web, protocol: HTTP}]`, list{`port: 15001`}, "TCP"},
	} {
		got := run(t, c.spec, "web", outcome{}, viewOf(t, 1, c.instances...))
		same(t, name, got.Hosts[0].Entry.Spec.Ports[0].Protocol, c.want)
	}
}

func TestAStoredHostKeepsHTTPUnlessThatBreaksCalls(t *testing.T) {
	for instance, want := range map[string]string{
		`port: 8080`: "HTTP", `port: 8080, checkTypes: [grpc]`: "", `port: 443`: "", `port: 3306`: "TCP", `port: 15001`: "TCP",
	} {
		view := viewOf(t, 1, instance+`, meta: {secure: "false"}`)
		stored := run(t, "", "web", outcome{}, view)
		stored.Hosts[0].Entry.Spec.Ports[0].Protocol = "HTTP"
		same(t, instance, run(t, "", "web", stored, view).Hosts[0].Entry.Spec.Ports[0].Protocol, want)
	}
}

func TestPortsOfDifferentProtocolsStayApart(t *testing.T) {
	const (
		plain  = `meta: {secure: "false"}`
		secure = `meta: {secure: "true"}`
	)
	checkRoutes(t, map[string]routeCase{
		"a rollout of TLS": {
			before: list{plain, plain}, dc1: list{plain, secure + `, port: 8443`},
			routes: list{"web:8080 - 10.0.1.1:8080 10.0.1.2:8080", "web:8443 HTTPS 10.0.1.1:8443 10.0.1.2:8443"},
		},
		"the first of many": {
			dc1:    list{plain, plain, plain, plain + `, port: 9090, tags: [protocol=grpc]`},
			routes: list{"web:8080 - 10.0.1.1:8080 10.0.1.2:8080 10.0.1.3:8080 10.0.1.4:8080", "web:9090 GRPC 10.0.1.1:9090 10.0.1.2:9090 10.0.1.3:9090 10.0.1.4:9090"},
		},
		"its end": {
			before: list{plain}, dc1: list{secure + `, port: 8443`}, routes: list{"web:8080 - 10.0.1.1:8080", "web:8443 HTTPS 10.0.1.1:8443"},
		},
		"on dynamic ports": {
			before: list{plain + `, port: 21001`}, dc1: list{plain + `, port: 23003`, secure + `, port: 22002`}, routes: list{"web:21001 - 10.0.1.1:23003"},
		},
		"its end, on dynamic ports": {
			before: list{plain + `, port: 21001`}, dc1: list{secure + `, port: 22002`}, routes: list{"web:21001 HTTPS 10.0.1.1:22002"},
		},
		"an extra port of a server that speaks first": {
			spec: `defaultProtocol: HTTP, extraPorts: [{port: 22}]`, dc1: list{``}, routes: list{"web:22 TCP 10.0.1.1:22", "web:8080 HTTP 10.0.1.1:8080"},
		},
	})
}
