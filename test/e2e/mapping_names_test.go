package e2e

import (
	"fmt"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// These scenarios are names and ports that work through Consul's DNS, and so must in the mesh.

const scenarioRules = `
spec:
  endpoints: %s
  services:
  - {name: ledger, hosts: {tags: [leader]}, extraPorts: [{port: 8008, protocol: HTTP}]}
  - {name: notes, port: 80}
  - {name: pool, port: 80}
  - {name: pair, hosts: {tags: [primary, replica]}}
  - {name: site, hosts: {tags: [canary]}}
  - {name: tiles, hosts: {tags: [v1.0.1]}}
  - {name: orders-db, hosts: {tags: ["*"]}}
  - {name: "*album", hosts: {tags: ["*"]}}
  - {name: places, hosts: {tags: ["*"], datacenters: true}}
`

func portScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	role := func(service string, n, port int, tag string) placed {
		return onNode(service, n, withID(fmt.Sprint(tag, n)), withPort(port), withTags(tag))
	}
	roles := func(service string) (all list, each want) {
		for offset, tag := range []string{"http", "rpc", "serf"} {
			one, two := role(service, 1, 4646+offset, tag), role(service, 2, 4646+offset, tag)
			all, each = append(all, one, two), append(each, dials(service, one.Port, one, two).onPorts(4646, 4647, 4648).weighing(1, 1))
		}
		return all, each
	}
	critical := withStatus(api.HealthCritical)
	var (
		servers, eachServer = roles("planner")
		peers, eachPeer     = roles("quorum")
		audit, auditMoved   = onNode("audit", 1), onNode("audit", 1, withPort(9090))
		cart1, cart2, cart3 = onNode("cart", 1), onNode("cart", 2), onNode("cart", 3)
		cart1Moved          = cart1.but(withPort(9090))
		shelf1, shelf2      = onNode("moving-album", 1, withTags("blue")), onNode("moving-album", 2)
		shelf3, shelf2Moved = onNode("moving-album", 3), shelf2.but(withPort(9090), withTags("blue"))
		byMeta              = onNode("hello", 1, func(p *placed) { p.Meta = map[string]string{"secure": "false", "gRPC_port": "9090"} })
		byTag               = onNode("hello-old", 2, withTags("secure=false", "gRPC.port=9090"))
		leader, follower    = onNode("ledger", 1, withPort(5432), withTags("leader")), onNode("ledger", 2, withPort(5432), withTags("follower"))
		notes1, notes2      = onNode("notes", 1, withPort(0)), onNode("notes", 2, withPort(0), withAddress(""))
		grpc, admin, web    = withPort(9090), withPort(8008), withPort(80)
	)
	wander := func(port int, ports ...int) catalogStep {
		now := onNode("wander", 1, withPort(port))
		step := catalogStep{put: list{now}}
		for _, dialled := range ports {
			step.want = append(step.want, dials("wander", dialled, now).onPorts(ports...))
		}
		return step
	}
	overflow := wander(8005, 8000, 8002, 8003, 8004, 8005)
	overflow.want[0].problem = "PortDropped"
	return map[string][]catalogStep{
		"each interface keeps its port": {{put: servers, want: eachServer}},
		"a machine with a failing interface is left out while another is whole": {
			{put: peers, want: eachPeer},
			{put: list{peers[1].but(critical)}, want: want{dials("quorum", 4646, peers[0]), dials("quorum", 4647, peers[2]), dials("quorum", 4648, peers[4])}},
			{put: list{peers[2].but(critical)}, want: append(want{eachPeer[0].reporting("RoleFailing")}, eachPeer...)},
			{put: list{peers[1], peers[2]}, want: eachPeer},
		},
		"a lone instance moves to another port": {
			{put: list{audit}, want: want{routes("audit", audit)}},
			{put: list{auditMoved}, want: want{dials("audit", 9090, auditMoved), dials("audit", 8080, auditMoved)}},
		},
		"both ports reach all during a move": {
			{put: list{cart1, cart2, cart3}, want: want{routes("cart", cart1, cart2, cart3)}},
			{put: list{cart1Moved}, want: want{dials("cart", 8080, cart1Moved, cart2, cart3), dials("cart", 9090, cart1Moved, cart2, cart3)}},
		},
		"a tag's host gains the port that its service moves to": {
			{put: list{shelf1, shelf2, shelf3}, want: want{routes("moving-album", shelf1, shelf2, shelf3), routes("blue.moving-album", shelf1)}},
			{put: list{shelf2Moved}, want: want{dials("blue.moving-album", 9090, shelf1, shelf2Moved), dials("blue.moving-album", 8080, shelf1, shelf2Moved)}},
		},
		"old ports are bounded": {
			wander(8000, 8000), wander(8001, 8000, 8001), wander(8002, 8000, 8001, 8002), wander(8003, 8000, 8001, 8002, 8003),
			wander(8004, 8000, 8001, 8002, 8003, 8004), overflow,
		},
		"Spring's gRPC port is a port": {
			{put: list{byMeta, byTag}, want: want{dials("hello", 8080, byMeta), dials("hello", 9090, byMeta.but(grpc)), dials("hello-old", 9090, byTag.but(grpc))}},
		},
		"an extra port takes nothing away": {
			{put: list{leader, follower}, want: want{
				dials("ledger", 5432, leader, follower), dials("ledger", 8008, leader.but(admin), follower.but(admin)),
				dials("leader.ledger", 5432, leader), dials("leader.ledger", 8008, leader.but(admin)),
			}},
		},
		"a setting gives the port that none registered": {
			{put: list{notes1, notes2, onNode("jots", 1, withPort(0))}, want: want{
				routes("notes", notes1.but(web), notes2.atNode().but(web)).onPorts(80), {service: "jots", absent: true, problem: "InvalidPort"},
			}},
		},
	}
}

func addressScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	critical := withStatus(api.HealthCritical)
	nodeAt := func(address string) func(*placed) { return func(p *placed) { p.NodeAddress = address } }
	copyOn := func(n int) placed { return onNode("crop", n, withID("shared"), withAddress("192.0.2.1")) }
	var (
		keys1, keys2 = onNode("keys", 1, withAddress("keys.service.consul")), onNode("keys", 2, withAddress("keys.service.consul."))
		keys3        = onNode("keys", 3, withAddress("Keys.Service.CONSUL"))
		bus1, bus2   = onNode("bus", 1, withAddress("bus-node-1.node.consul")), onNode("bus", 2, withAddress("bus-node-2.node.consul"))
		bus2Moved    = bus2.but(nodeAt("198.51.100.22"))
		printer      = onNode("print", 1, withAddress("bare.node.consul"))
		depot, store = onNode("depot", 1), onNode("store", 2, withAddress(""), nodeAt("depot.service.consul"))
		depotMoved   = depot.but(withAddress("192.0.2.9"))
		feed1, feed2 = onNode("feed", 1), onNode("feed", 2)
		digest       = onNode("digest", 3, withAddress("feed.service.consul"), withPort(81))
		ping, pong   = onNode("ping", 1, withAddress("pong.service.consul")), onNode("pong", 2, withAddress("ping.service.consul"))
		sound        = onNode("ping", 3)
		found, lost  = onNode("seek", 1), onNode("seek", 2, withAddress("nobody.service.consul"))
		cropB        = onNode("crop", 1, withAddress("192.0.2.2"))
		rooted       = onNode("files", 1, withAddress("nas.corp.example."))
	)
	return map[string][]catalogStep{
		"a service's own name means the node": {
			{put: list{keys1, keys2, keys3}, want: want{routes("keys", keys1.atNode(), keys2.atNode(), keys3.atNode())}},
		},
		"a node's name follows its address": {
			{put: list{bus1, bus2}, want: want{routes("bus", bus1.atNode(), bus2.atNode())}},
			{put: list{bus2Moved}, want: want{routes("bus", bus1.atNode(), bus2Moved.atNode())}},
		},
		"a node with no services is followed": {
			{nodes: map[string]string{"bare": "198.51.100.70"}, put: list{printer}, want: want{routes("print", printer.but(withAddress("198.51.100.70")))}},
			{nodes: map[string]string{"bare": "198.51.100.71"}, want: want{routes("print", printer.but(withAddress("198.51.100.71")))}},
		},
		"another service's name follows its addresses": {
			{put: list{depot, store}, want: want{routes("depot", depot), routes("store", depot)}},
			{put: list{depotMoved}, want: want{routes("depot", depotMoved), routes("store", depotMoved)}},
		},
		"another service's name follows its health": {
			{put: list{digest, feed1, feed2}, want: want{dials("digest", 81, feed1.but(withPort(81)), feed2.but(withPort(81)))}},
			{put: list{feed1.but(critical), feed2.but(critical)}, want: want{routes("digest").onPorts(81)}},
			{put: list{feed2}, want: want{dials("digest", 81, feed2.but(withPort(81)))}},
		},
		"a loop costs only its instances": {
			{put: list{ping, pong, sound}, want: want{routes("ping", sound).reporting("NameNotFollowed"), routes("pong", sound)}},
		},
		"an unknown name costs only its instance": {
			{put: list{lost, found}, want: want{routes("seek", found).reporting("NameNotFollowed")}},
		},
		"several agents give a process one share": {
			{put: list{copyOn(1), copyOn(2), copyOn(3), cropB}, want: want{dials("crop", 8080, copyOn(1), cropB).weighing(1, 1)}},
			// The third instance shows that the removals have arrived.
			{remove: list{copyOn(1), copyOn(2)}},
			{put: list{onNode("crop", 4)}, want: want{dials("crop", 8080, copyOn(3), cropB, onNode("crop", 4)).weighing(1, 1, 1)}},
			{remove: list{copyOn(3), onNode("crop", 4)}, want: want{routes("crop", cropB)}},
		},
		"a hostname keeps its final dot": {{put: list{rooted}, want: want{routes("files", rooted)}}},
	}
}

func nameScenarios() map[string][]catalogStep {
	type (
		list = []placed
		want = []hostState
	)
	member := func(n int, role string) placed {
		return onNode("orders-db", n, withID(fmt.Sprint("orders-db/member", n)), withPort(5432), withTags(role))
	}
	failover := func(leader, replica placed) catalogStep {
		return catalogStep{put: list{leader, replica}, want: want{
			routes("orders-db", leader, replica), routes("leader.orders-db", leader), routes("replica.orders-db", replica),
		}}
	}
	var (
		tiles1, tiles2 = onNode("tiles", 1, withTags("v1.0.1")), onNode("tiles", 2, withTags("v1.1.0"))
		beta, stable   = onNode("album", 1, withTags("beta")), onNode("album", 2)
		early, dotted  = onNode("old-album", 1, withTags("beta")), onNode("beta.old-album", 3)
		first, second  = onNode("places", 1, withTags("primary")), onNode("places", 2)
		chosen, other  = onNode("blobs", 1, withTags("primary")), onNode("blobs", 2)
		promoted       = other.but(withTags("primary"))
		query          = consul.NamedQuery{Name: "blobs-main", Service: "blobs", Tags: []string{"primary"}, OnlyPassing: true}
	)
	return map[string][]catalogStep{
		"a glob's tags follow a failover": {failover(member(1, "leader"), member(2, "replica")), failover(member(2, "leader"), member(1, "replica"))},
		"a tag has dots": {
			{put: list{tiles1, tiles2}, want: want{routes("v1.0.1.tiles", tiles1), routes("tiles", tiles1, tiles2), {service: "v1.1.0.tiles", absent: true}}},
		},
		"a dotted service leaves a tag its name": {
			{put: list{beta, stable, onNode("beta.album", 3)}, want: want{routes("album", beta, stable), routes("beta.album", beta).reporting("NameRewritten")}},
		},
		"a tag takes its name from a dotted service": {
			{put: list{dotted}, want: want{routes("beta.old-album", dotted)}},
			{put: list{early}, want: want{routes("beta.old-album", early)}},
		},
		"the first datacenter has its name too": {
			{put: list{first, second}, want: want{routes("places", first, second).in("service.dc1"), routes("primary.places", first).in("service.dc1")}},
		},
		"a prepared query is a name": {
			{queries: []consul.NamedQuery{query}, put: list{chosen, other}, want: want{routes("blobs-main", chosen).in("query")}},
			{put: list{chosen.but(withStatus(api.HealthWarning)), promoted}, want: want{routes("blobs-main", promoted).in("query")}},
		},
	}
}
