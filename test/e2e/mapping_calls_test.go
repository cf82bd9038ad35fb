package e2e

import "github.com/hashicorp/consul/api"

// These scenarios are calls that work through Consul's DNS, and that a guess about ports or protocols would break.

func interfaceScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	critical := withStatus(api.HealthCritical)
	twins := func(service string) list {
		one, two := onNode(service, 1, withPort(7101)), onNode(service, 2, withPort(7101))
		return list{one, one.beside(7102), two, two.beside(7102)}
	}
	var (
		search          = onNode("lookup", 1, withPort(9200))
		workers, pool   = twins("worker"), twins("pool")
		app1, app2      = onNode("app", 1, withTags("http")), onNode("app", 2, withTags("http"))
		first           = onNode("pair", 1, withPort(5432), withTags("primary"))
		second          = first.beside(5433, "replica")
		batch, nextRun  = onNode("single", 1, withPort(24100)), onNode("single", 1, withID("next"), withPort(28200))
		stable, canary  = onNode("site", 1, withPort(23100)), onNode("site", 2, withPort(26200), withTags("canary"))
		whole, leftover = onNode("rack", 1, withMeta("port-http", "8000")), onNode("rack", 2, critical)
	)
	return map[string][]catalogStep{
		"two untagged ports of one machine stay apart": {
			{put: list{search, search.beside(9300)}, want: want{dials("lookup", 9200, search), dials("lookup", 9300, search.beside(9300))}},
		},
		"a twin that fails or leaves gets no traffic": {
			{put: workers, want: want{routes("worker", workers...)}},
			{put: list{workers[0].but(critical)}, want: want{dials("worker", 7101, workers[2]), dials("worker", 7102, workers[3])}},
			{put: list{workers[0]}, want: want{routes("worker", workers...)}},
			{remove: list{workers[3]}, want: want{dials("worker", 7101, workers[0]), dials("worker", 7102, workers[1])}},
		},
		"with port set, twins share it": {
			{put: pool, want: want{dials("pool", 80, pool...)}},
			{put: list{pool[0].but(critical)}, want: want{dials("pool", 80, pool[1:]...)}},
		},
		"a dynamic port beside a fixed one gets none of its traffic": {
			{put: list{app1, app2}, want: want{dials("app", 8080, app1, app2)}},
			// The third machine shows that the side ports have arrived.
			{put: list{app1.beside(25100, "metrics"), app2.beside(27200, "metrics"), onNode("app", 3)}, want: want{routes("app", app1, app2, onNode("app", 3))}},
			{remove: list{app1}, want: want{routes("app", app2, onNode("app", 3)).onPorts(8080)}},
		},
		"a tag's name follows a switchover on one machine": {
			{put: list{first}, want: want{dials("primary.pair", 5432, first)}},
			{put: list{second}, want: want{dials("primary.pair", 5432, first), dials("replica.pair", 5433, second)}},
			{put: list{second.but(withTags("primary")), first.but(withTags("replica"))}, want: want{
				routes("primary.pair", second).onPorts(5432, 5433), routes("replica.pair", first).onPorts(5432, 5433),
			}},
		},
		"a job of one keeps one port": {
			{put: list{batch}, want: want{routes("single", batch)}},
			{remove: list{batch}, want: want{routes("single")}},
			{put: list{nextRun}, want: want{routes("single", nextRun).onPorts(24100)}},
		},
		"a canary's name has the main port": {
			{put: list{stable}, want: want{routes("site", stable)}},
			{put: list{canary}, want: want{dials("canary.site", 23100, canary)}},
		},
		"a dead instance takes no named port away": {
			{put: list{leftover, whole}, want: want{dials("rack", 8000, whole.but(withPort(8000)))}},
		},
	}
}

func protocolScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	critical := withStatus(api.HealthCritical)
	plain := withMeta("secure", "false")
	secure := withMeta("secure", "true")
	var (
		rpc          = onNode("rpc", 1, withPort(6565), plain, func(p *placed) { p.CheckType = "grpc" })
		tls          = onNode("sealed", 1, withPort(443), plain)
		onProxyPort  = onNode("door", 1, withPort(15001), withMeta("protocol", "http"))
		mysql        = onNode("mysql", 1, withPort(3306), plain)
		old1, old2   = onNode("bill", 1, plain), onNode("bill", 2, plain)
		fresh        = onNode("bill", 3, secure)
		stays, moves = onNode("account", 1, plain), onNode("account", 2, plain)
		moved        = moves.but(withPort(8443), secure)
	)
	return map[string][]catalogStep{
		"secure=false is no protocol": {
			{put: list{rpc, tls, mysql}, want: want{dials("rpc", 6565, rpc).speaking(""), dials("sealed", 443, tls).speaking(""), dials("mysql", 3306, mysql).speaking("TCP")}},
		},
		"a sidecar's own port is carried as TCP": {{put: list{onProxyPort}, want: want{dials("door", 15001, onProxyPort).speaking("TCP")}}},
		"the dead don't choose the protocol": {
			{put: list{old1, old2}, want: want{dials("bill", 8080, old1, old2)}},
			{put: list{old1.but(critical), old2.but(critical), fresh}, want: want{dials("bill", 8080, fresh).speaking("HTTPS")}},
		},
		"ports with different protocols stay apart": {
			{put: list{stays, moves}, want: want{dials("account", 8080, stays, moves)}},
			{put: list{moved}, want: want{dials("account", 8443, stays.but(withPort(8443)), moved).speaking("HTTPS"), dials("account", 8080, stays, moves).speaking("")}},
		},
	}
}

func servingScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	lastResort := func(p *placed) {
		p.edit = func(s *api.AgentService) { s.Weights = api.AgentWeights{Passing: 10, Warning: 0} }
	}
	warning := withStatus(api.HealthWarning)
	var (
		admin      = onNode("gauge", 1, withPort(7126))
		probed     = onNode("probed", 1, func(p *placed) { p.CheckType = "udp" })
		vm, pod    = onNode("checkout", 1), onNode("checkout", 2, withMeta("external-source", "kubernetes"))
		map1, map2 = onNode("map", 1, lastResort), onNode("map", 2, lastResort, warning)
		dual       = onNode("dual", 1)
		sound      = onNode("local", 1)
	)
	return map[string][]catalogStep{
		"a name with a UDP port is left to DNS": {
			{put: list{admin}, want: want{routes("gauge", admin)}},
			{put: list{admin.beside(7125, "udp"), probed, onNode("counter", 1, withPort(8125))}, want: want{
				{service: "gauge", absent: true, problem: "UDP"}, {service: "probed", absent: true, problem: "UDP"}, {service: "counter", absent: true, problem: "UDP"},
			}},
		},
		"a name is given up when only synced pods are left": {
			{put: list{vm, pod}, want: want{routes("checkout", vm)}},
			{remove: list{vm}, want: want{{service: "checkout", absent: true, problem: "LeftToDNS"}}},
		},
		"weight 0 is the last resort": {
			{put: list{map1, map2}, want: want{routes("map", map1)}},
			{put: list{map1.but(warning)}, want: want{routes("map", map1, map2)}},
		},
		"IPv4 callers get IPv4 endpoints": {
			{put: list{dual.but(withID("v6"), withAddress("2001:db8::7")), dual}, want: want{routes("dual", dual)}},
		},
		"a link-local address is skipped": {
			{put: list{onNode("local", 2, withAddress("169.254.0.7")), sound}, want: want{routes("local", sound).reporting("InvalidAddress")}},
		},
	}
}
