package translate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// on gives instances as flow YAML, from words such as 2:4647, 2:4647/rpc or 2:4647/rpc!. Those are a machine's
// number, a port, a tag, and a mark for a failing check.
func on(words string) (instances list) {
	for word := range strings.FieldsSeq(words) {
		word, failing := strings.CutSuffix(word, "!")
		word, tag, _ := strings.Cut(word, "/")
		machine, port, _ := strings.Cut(word, ":")
		text := fmt.Sprintf("id: p%[2]s, node: {name: n%[1]s}, address: 10.0.0.%[1]s, port: %[2]s, tags: [%[3]s]", machine, port, tag)
		if failing {
			text += ", health: critical"
		}
		instances = append(instances, text)
	}
	return instances
}

// play translates one state after another, in both forms, and gives the last routes without protocols and "10.0.0.".
func play(t *testing.T, spec string, states ...string) (routes string, reasons list) {
	t.Helper()
	var selecting, listing outcome
	for _, state := range append(states, states[len(states)-1]) {
		view := viewOf(t, 1, on(state)...)
		selecting, listing = run(t, spec, "web", selecting, view), run(t, inline+spec, "web", listing, view)
		same(t, "inline routes at "+state, listing.sortedRoutes(), selecting.sortedRoutes())
	}
	return strings.NewReplacer("10.0.0.", "", " TCP", "").Replace(strings.Join(selecting.sortedRoutes(), "; ")), selecting.reasons
}

type history struct {
	spec    string
	states  list
	routes  string
	reasons list
}

func checkHistories(t *testing.T, cases map[string]history) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			routes, reasons := play(t, c.spec, c.states...)
			same(t, "routes", routes, c.routes)
			same(t, "reasons", reasons, c.reasons)
		})
	}
}

func TestInterfacesAndReplicas(t *testing.T) {
	const (
		two    = "1:1 1:2 2:1 2:2"
		tagged = "1:1/http 1:2/rpc 2:1/http 2:2/rpc"
		apart  = "web:1 1:1 2:1; web:2 1:2 2:2"
		second = "web:1 2:1; web:2 2:2"
	)
	failing := list{problem.RoleFailing}
	checkHistories(t, map[string]history{
		"several machines repeat them":             {states: list{two}, routes: apart},
		"one machine has both":                     {states: list{"1:1 1:2"}, routes: "web:1 1:1; web:2 1:2"},
		"dynamic ports with unique tags":           {states: list{"1:21001/a 1:21002/b 2:21003/c"}, routes: "web:21001 1:21001 1:21002 2:21003"},
		"a canary on a dynamic port":               {spec: "port: 80", states: list{"1:25000/live", "1:25000/live 1:22000/canary!"}, routes: "web:80 1:25000"},
		"dynamic ports, one by one":                {states: list{"1:21000/a", "1:21000/a 1:22000/b", "1:21000/a 1:22000/b 2:23000/c"}, routes: "web:21000 1:21000 1:22000 2:23000"},
		"machines repeat high ports":               {states: list{"1:31001 1:31002 2:31001 2:31002"}, routes: "web:31001 1:31001 2:31001; web:31002 1:31002 2:31002"},
		"and one machine is left":                  {states: list{"1:31001 1:31002 2:31001 2:31002", "1:31001 1:31002"}, routes: "web:31001 1:31001; web:31002 1:31002"},
		"dead interfaces don't keep a replica out": {states: list{"1:1! 1:2! 2:21001"}, routes: "web:21001 2:21001"},
		"an old further port keeps its aim":        {states: list{"1:1", "1:2", "1:3", "1:3/a 1:4/b"}, routes: "web:1 1:3; web:2 1:3; web:3 1:3; web:4 1:4"},
		"two of many random ports are equal": {
			states: list{"1:21001 2:21002 3:21003 4:21004 5:21005 6:21006", "1:21001 2:21002 3:21003 4:21004 5:21005 6:21006 7:21006"},
			routes: "web:21001 1:21001 2:21002 3:21003 4:21004 5:21005 6:21006 7:21006",
		},
		"port stays with the earlier one":   {spec: "port: 80", states: list{"1:2/rpc 2:2/rpc", tagged}, routes: apart + "; web:80 1:2 2:2"},
		"port names another number":         {spec: "port: 80", states: list{tagged}, routes: apart + "; web:80 1:1 2:1"},
		"port makes twins replicas":         {spec: "port: 1", states: list{"1:1 1:2 2:1! 2:2"}, routes: "web:1 1:1 1:2 2:2; web:2 1:1 1:2 2:2"},
		"another moves":                     {states: list{two, "1:1 1:3 2:1 2:3"}, routes: apart + "; web:3 1:3 2:3"},
		"another leaves, and returns":       {states: list{two, "1:1 2:1", two}, routes: apart},
		"registered one by one":             {states: list{"1:2", "1:1 1:2", "1:1 1:2 2:1", two}, routes: apart},
		"one fails on one machine":          {states: list{two, "1:1! 1:2 2:1 2:2"}, routes: second},
		"one leaves one machine":            {states: list{two, "1:2 2:1 2:2"}, routes: second},
		"one fails on each machine":         {states: list{two, "1:1! 1:2 2:1 2:2!"}, routes: apart, reasons: failing},
		"an interface fails everywhere":     {states: list{tagged, "1:1/http! 1:2/rpc 2:1/http! 2:2/rpc"}, routes: apart, reasons: failing},
		"a twin fails everywhere":           {states: list{two, "1:1! 1:2 2:1! 2:2"}, routes: "web:1 1:2 2:2; web:2 1:2 2:2"},
		"the first leaves every machine":    {states: list{"1:1/a 1:2/b 1:3/c", "1:2/b 1:3/c"}, routes: "web:1 1:1; web:2 1:2; web:3 1:3"},
		"a machine fails":                   {states: list{two, "1:1! 1:2! 2:1 2:2"}, routes: second},
		"all leave, and return":             {states: list{two, "", "2:1 2:2"}, routes: second},
		"a stray port on one of many":       {states: list{"1:1 2:1 3:1 4:1 4:3"}, routes: "web:1 1:1 2:1 3:1 4:1; web:3 1:3 2:3 3:3 4:3"},
		"they were a move after all":        {states: list{"1:1 2:1", two, "1:2 2:2"}, routes: "web:1 1:2 2:2; web:2 1:2 2:2"},
		"an old first port keeps its aim":   {states: list{"1:1", "1:2", "1:2 1:3"}, routes: "web:1 1:2; web:2 1:2; web:3 1:3"},
		"extraPorts sets a port's protocol": {spec: "extraPorts: [{port: 2, protocol: grpc}]", states: list{two}, routes: "web:1 1:1 2:1; web:2 GRPC 1:2 2:2"},
		"splitByTag comes first":            {spec: "splitByTag: [{tag: rpc}]", states: list{tagged}, routes: "rpc.web:2 1:2 2:2; web:1 1:1 2:1"},
		"pods beside interfaces": {
			spec: "services: [{name: web, podSelector: {app: web}, podPort: 9}]", states: list{tagged}, routes: apart,
		},
	})
}

func TestSidePorts(t *testing.T) {
	const both = "1:8080/http 1:21001/metrics 2:8080/http 2:22002/metrics"
	checkHistories(t, map[string]history{
		"beside a fixed port":                    {states: list{both}, routes: "web:8080 1:8080 2:8080"},
		"alone for a moment in a rolling update": {states: list{both, "1:21001/metrics 2:8080/http 2:22002/metrics"}, routes: "web:8080 2:8080"},
		"beside a fixed port that fails":         {states: list{"1:8080/http! 1:21001/metrics"}, routes: "web:8080"},
		"registered first":                       {states: list{"1:21001/metrics", both}, routes: "web:21001 1:8080 2:8080; web:8080 1:8080 2:8080"},
		"registered first, on the only machine":  {states: list{"1:21001/metrics", "1:8080/http 1:21001/metrics"}, routes: "web:21001 1:21001; web:8080 1:8080"},
		"a dead machine makes none":              {states: list{"1:8080/http! 1:21001! 2:21002"}, routes: "web:21002 2:21002"},
		"a dead leftover makes none":             {states: list{"1:8080", "1:8080! 1:21001"}, routes: "web:8080 1:21001"},
		"a tag's host has them": {
			spec: "hosts: {tags: [metrics]}", states: list{both},
			routes: "metrics.web:21001 1:21001 2:22002; metrics.web:8080 1:21001 2:22002; web:8080 1:8080 2:8080",
		},
	})
}

func TestATagsHostIsReadByItself(t *testing.T) {
	checkHistories(t, map[string]history{
		"it has a machine that the main host leaves out": {
			spec: "hosts: {tags: [rpc]}", states: list{"2:1/http", "1:1/http! 1:2/rpc 2:1/http 2:2/rpc"},
			routes: "rpc.web:1 1:2 2:2; rpc.web:2 1:2 2:2; web:1 2:1; web:2 2:2",
		},
		"a switchover on one machine": {
			spec: "hosts: {tags: [primary]}", states: list{"1:1/primary", "1:1/primary 1:2/replica", "1:1/replica 1:2/primary"},
			routes: "primary.web:1 1:2; primary.web:2 1:2; web:1 1:1; web:2 1:2",
		},
	})
	checkRoutes(t, map[string]routeCase{
		"its last resort": {
			spec: `hosts: {tags: [primary]}`, dc1: list{`tags: [primary], health: warning, weights: {warning: 0}`, ``},
			routes: list{"primary.web:8080 TCP 10.0.1.1:8080", "web:8080 TCP 10.0.1.2:8080"},
		},
		"its only family": {
			spec: `hosts: {tags: [v6]}`, dc1: list{`tags: [v6], address: "2001:db8::1"`, ``},
			routes: list{"v6.web:8080 TCP 2001:db8::1:8080", "web:8080 TCP 10.0.1.2:8080"},
		},
	})
}

func TestMoves(t *testing.T) {
	checkHistories(t, map[string]history{
		"a lone instance":          {states: list{"1:80", "1:90"}, routes: "web:80 1:90; web:90 1:90"},
		"a lone one on high ports": {states: list{"1:21000", "1:22000"}, routes: "web:21000 1:22000"},
		"the first of two":         {states: list{"1:80 2:80", "1:90 2:80"}, routes: "web:80 1:90 2:80; web:90 1:90 2:80"},
		"a canary":                 {states: list{"1:80 2:80", "1:80 2:80 3:90"}, routes: "web:80 1:80 2:80 3:90; web:90 1:80 2:80 3:90"},
		"blue, then green":         {states: list{"1:80", "1:80 2:90", "2:90"}, routes: "web:80 2:90; web:90 2:90"},
		"all at once":              {states: list{"1:80 2:80", "1:90 2:90"}, routes: "web:80 1:90 2:90; web:90 1:90 2:90"},
		"and back":                 {states: list{"1:80", "1:90", "1:80"}, routes: "web:80 1:80; web:90 1:80"},
		"port is set":              {spec: "port: 80", states: list{"1:70", "1:90"}, routes: "web:80 1:90; web:90 1:90"},
		"a tag's own": {
			spec: "hosts: {tags: [master]}", states: list{"1:1/master 2:2", "1:1 2:2/master"}, routes: "master.web:1 2:2; master.web:2 2:2; web:1 1:1 2:2; web:2 1:1 2:2",
		},
		"a tag's host follows its service": {
			spec: "hosts: {tags: [a]}", states: list{"1:1/a 2:1/a! 3:1 4:1", "1:2/a 2:1/a! 3:2 4:2"},
			routes: "a.web:1 1:2; a.web:2 1:2; web:1 1:2 3:2 4:2; web:2 1:2 3:2 4:2",
		},
		"the oldest makes room": {
			states: list{"1:1", "1:2", "1:3", "1:4", "1:5", "1:6"}, routes: "web:1 1:6; web:3 1:6; web:4 1:6; web:5 1:6; web:6 1:6", reasons: list{problem.PortDropped},
		},
	})
}

func TestTheProblemOfADroppedPortEndsWithItsReturn(t *testing.T) {
	var got outcome
	for port := range 6 {
		got = run(t, "", "web", got, viewOf(t, 1, fmt.Sprint("port: ", port+1)))
	}
	if !strings.Contains(got.said, "old port 2") {
		t.Errorf("the problems say %q", got.said)
	}
	same(t, "reasons", run(t, "extraPorts: [{port: 2}]", "web", got, viewOf(t, 1, "port: 6")).reasons, nil)
}

func TestDynamicPortsNeverChangeAHost(t *testing.T) {
	for _, size := range []int{1, 2, 3, 10} {
		for _, startFirst := range []bool{true, false} {
			var running, states list
			for n := range 4 * size {
				if running = append(running, fmt.Sprintf("%d:%d/v%d", n%3+1, 20001+n, n/size)); len(running) > size {
					if startFirst {
						states = append(states, strings.Join(running, " "))
					} else {
						states = append(states, strings.Join(running[1:size], " "))
					}
					running = slices.Clone(running[1:])
				}
				states = append(states, strings.Join(running, " "))
			}
			var got outcome
			for _, state := range states {
				got = run(t, "", "web", got, viewOf(t, 1, on(state)...))
				if ports := got.Hosts[0].Entry.Spec.Ports; len(ports) != 1 || ports[0].Number != 20001 {
					t.Fatalf("with %d instances, at %s, the ports are %v", size, state, ports)
				}
			}
		}
	}
}

func TestFurtherPorts(t *testing.T) {
	checkRoutes(t, map[string]routeCase{
		"gRPC in Meta and in a tag": {
			dc1:    list{`meta: {gRPC_port: "9090"}`, `tags: [gRPC.port=9091]`},
			routes: list{"web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080", "web:9090 GRPC 10.0.1.1:9090 10.0.1.2:9091", "web:9091 GRPC 10.0.1.1:9090 10.0.1.2:9091"},
		},
		"one instance doesn't announce it": {
			dc1: list{`meta: {gRPC_port: "9090"}`, ``}, routes: list{"web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080", "web:9090 GRPC 10.0.1.1:9090 10.0.1.2:9090"},
		},
		"a named port of each interface": {
			dc1: list{`port: 5432, ports: {api: 8008}`, `address: 10.0.1.1, port: 5433, ports: {api: 8009}`},
			routes: list{
				"api.port.web:8008 TCP 10.0.1.1:8008", "api.port.web:8009 TCP 10.0.1.1:8009",
				"web:5432 TCP 10.0.1.1:5432", "web:5433 TCP 10.0.1.1:5433", "web:8008 TCP 10.0.1.1:8008", "web:8009 TCP 10.0.1.1:8009",
			},
		},
		"one's named port is another's main port": {
			dc1:    list{`ports: {admin: 9090}`, `port: 9090`},
			routes: list{"admin.port.web:9090 TCP 10.0.1.1:9090", "web:8080 TCP 10.0.1.1:8080 10.0.1.2:9090", "web:9090 TCP 10.0.1.1:9090 10.0.1.2:9090"},
		},
		"it moves": {
			before: list{`meta: {gRPC_port: "9090"}`}, dc1: list{`meta: {gRPC_port: "9191"}`},
			routes: list{"web:8080 TCP 10.0.1.1:8080", "web:9090 GRPC 10.0.1.1:9191", "web:9191 GRPC 10.0.1.1:9191"},
		},
		"it may be TLS":   {dc1: list{`meta: {gRPC_port: "9090", secure: "true"}`}, routes: list{"web:8080 HTTPS 10.0.1.1:8080", "web:9090 TCP 10.0.1.1:9090"}},
		"it is no number": {dc1: list{`meta: {gRPC_port: none}`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}, reasons: list{problem.PortLeftOut}},
		"extra ports": {
			spec: `hosts: {tags: [master]}, extraPorts: [{port: 8008, protocol: http}, {port: 8080, protocol: grpc}]`, dc1: list{`tags: [master]`, ``},
			routes: list{
				"master.web:8008 HTTP 10.0.1.1:8008", "master.web:8080 TCP 10.0.1.1:8080",
				"web:8008 HTTP 10.0.1.1:8008 10.0.1.2:8008", "web:8080 TCP 10.0.1.1:8080 10.0.1.2:8080",
			},
		},
		"no port, and port is set": {spec: `port: 80`, dc1: list{`port: 0`, ``}, routes: list{"web:80 TCP 10.0.1.1:80 10.0.1.2:8080", "web:8080 TCP 10.0.1.1:80 10.0.1.2:8080"}},
	})
	if got := run(t, "", "web", outcome{}, viewOf(t, 1, `port: 0`)); !strings.Contains(got.said, "set port") {
		t.Errorf("the problems say %q", got.said)
	}
}

func TestDynamicPortsThatShrinkToANewOneHaveNotMoved(t *testing.T) {
	before := run(t, "", "job", outcome{}, viewOf(t, 1, `port: 21001`, `port: 27002`))
	same(t, "routes", run(t, "", "job", before, viewOf(t, 1, `id: new, port: 24003`)).routes(), list{"job:21001 TCP 10.0.1.1:24003"})
}

func TestPortsAreBounded(t *testing.T) {
	var words list
	for n := range 40 {
		words = append(words, fmt.Sprint("1:", 7001+n))
	}
	got := run(t, "", "web", outcome{}, viewOf(t, 1, on(strings.Join(words, " "))...))
	if ports := got.Hosts[0].Entry.Spec.Ports; len(ports) != 32 {
		t.Errorf("the host has %d ports, want 32", len(ports))
	}
	same(t, "reasons", got.reasons, list{problem.PortLeftOut})
}
