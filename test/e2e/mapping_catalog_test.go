package e2e

import "github.com/hashicorp/consul/api"

// catalogScenarios are the shapes of catalog that bridges get wrong. They need no settings.
func catalogScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	critical := withStatus(api.HealthCritical)
	versioned := func(version string) func(*placed) {
		return func(p *placed) {
			p.Port, p.Tags, p.Meta = 9999, []string{"version|" + version, "protocol|http"}, map[string]string{"protocol": "http"}
		}
	}
	node := func(status string) func(*placed) { return func(p *placed) { p.nodeStatus = status } }
	weighted := func(p *placed) {
		p.edit = func(s *api.AgentService) { s.Weights = api.AgentWeights{Passing: 10, Warning: 2} }
	}
	spring := func(p *placed) { p.Tags = []string{"secure=false", "contextPath=/v1"} }
	from := func(source string) func(*placed) {
		return func(p *placed) { p.Meta = map[string]string{"external-source": source} }
	}
	var (
		demo1, demo2     = onNode("demo", 1, versioned("v1")), onNode("demo", 2, versioned("v2"))
		sale, shelf      = onNode("sale", 1), onNode("shelf", 2)
		basket1, basket2 = onNode("basket", 1), onNode("basket", 2)
		news1, news2     = onNode("news", 1, node(api.HealthPassing)), onNode("news", 2, node(api.HealthPassing))
		price            = onNode("price", 1)
		find1, find2     = onNode("find", 1, weighted), onNode("find", 2, weighted, withStatus(api.HealthWarning))
		job1, job2, job3 = onNode("job", 1, withPort(21001)), onNode("job", 2, withPort(27002)), onNode("job", 3, withPort(24003))
		thumbA, thumbB   = onNode("thumb", 1, withID("a"), withPort(7001)), onNode("thumb", 1, withID("b"), withPort(7002))
		till1, till2     = onNode("till", 1, withID("till-8080")), onNode("till", 2, withID("till-8080"))
		redis            = onNode("redis", 7, withAddress(""), withPort(6379))
		smtp, smtpMoved  = onNode("smtp", 1), onNode("smtp", 1, withAddress("192.0.2.9"))
		byName, byIP     = onNode("books", 7, spring, withAddress("vm7.corp.example")), onNode("books", 8, spring)
		loud, quiet      = onNode("CARD-API", 1), onNode("card-api", 2)
		under, hyphen    = onNode("tax_api", 1), onNode("tax-api", 2)
		sound, talk      = onNode("trail", 1), onNode("talk", 1)
		nomad, synced    = onNode("login", 1, from("nomad")), onNode("login", 2, from("kubernetes"))
		was1, was2       = onNode("before", 1), onNode("before", 2)
		now1             = was1.but(func(p *placed) { p.Service = "after" })
	)
	proxy := talk.but(withID("talk-proxy"), withPort(21000), func(p *placed) {
		p.Service = "talk-sidecar-proxy"
		p.edit = func(s *api.AgentService) {
			s.Kind, s.Proxy = api.ServiceKindConnectProxy, &api.AgentServiceConnectProxyConfig{DestinationServiceName: "talk"}
		}
	})
	return map[string][]catalogStep{
		"endpoints follow registrations": {
			{put: list{demo1}, want: want{routes("demo", demo1).onPorts(9999)}},
			{put: list{demo2}, want: want{routes("demo", demo1, demo2)}},
			{remove: list{demo1}, want: want{routes("demo", demo2)}},
		},
		"a service that leaves gets no traffic": {
			{put: list{sale, shelf}, want: want{routes("sale", sale), routes("shelf", shelf)}},
			{remove: list{sale}, want: want{routes("sale"), routes("shelf", shelf)}},
		},
		"a critical instance leaves and returns": {
			{put: list{basket1, basket2}, want: want{routes("basket", basket1, basket2)}},
			{put: list{basket2.but(critical)}, want: want{routes("basket", basket1)}},
			{put: list{basket2}, want: want{routes("basket", basket1, basket2)}},
		},
		"a failing node takes out its instances": {
			{put: list{news1, news2}, want: want{routes("news", news1, news2)}},
			{put: list{news2.but(node(api.HealthCritical))}, want: want{routes("news", news1)}},
		},
		"the host stays while all are critical": {
			{put: list{price}, want: want{routes("price", price)}},
			{put: list{price.but(critical)}, want: want{routes("price").onPorts(8080)}},
		},
		"a warning lowers the weight": {
			{put: list{find1, find2}, want: want{{service: "find", routed: list{find1, find2}, ports: []int{8080}, weights: []uint32{10, 2}}}},
		},
		"the service port outlives dynamic ports": {
			{put: list{job1, job2}, want: want{routes("job", job1, job2).onPorts(21001)}},
			{put: list{job3}, remove: list{job1, job2}, want: want{routes("job", job3).onPorts(21001)}},
		},
		"instances share an address": {
			{put: list{thumbA, thumbB}, want: want{routes("thumb", thumbA, thumbB)}},
			{remove: list{thumbA}, want: want{routes("thumb", thumbB)}},
		},
		"an ID repeats across nodes": {
			{put: list{till1, till2}, want: want{routes("till", till1, till2)}},
			{remove: list{till1}, want: want{routes("till", till2)}},
		},
		"the node's address stands in": {
			{put: list{redis}, want: want{routes("redis", redis.atNode())}},
		},
		"an address moves": {
			{put: list{smtp}, want: want{routes("smtp", smtp)}},
			{put: list{smtpMoved}, want: want{routes("smtp", smtpMoved)}},
		},
		"hostnames mix with IP addresses": {
			{put: list{byName, byIP}, want: want{routes("books", byName, byIP)}},
			{remove: list{byName}, want: want{routes("books", byIP)}},
		},
		"letter case makes no second service": {
			{put: list{loud, quiet}, want: want{routes("card-api", loud, quiet)}},
		},
		"a rewritten name stays apart": {
			{put: list{under, hyphen}, want: want{routes("tax-api", hyphen), routes("tax-api-bim23tbwx6wj", under)}},
		},
		"a bad instance costs only itself": {
			{put: list{onNode("trail", 2, withPort(0)), onNode("trail", 3, withAddress("not an address")), sound}, want: want{routes("trail", sound)}},
		},
		"a Connect proxy gets no host": {
			{put: list{proxy, talk}, want: want{routes("talk", talk), {service: proxy.Service, absent: true}}},
		},
		"instances from Kubernetes are left out": {
			{put: list{synced, nomad}, want: want{routes("login", nomad)}},
		},
		"an ID moves to another name": {
			{put: list{was1, was2}, want: want{routes("before", was1, was2)}},
			{put: list{now1}, want: want{routes("before", was2), routes("after", now1)}},
		},
	}
}
