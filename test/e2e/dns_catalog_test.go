package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// shape is a way in which a service's instances register.
type shape string

const (
	fixedPort    shape = "fixed"
	manyAgents   shape = "agents"
	withRoles    shape = "roles"
	movingPort   shape = "moving"
	dynamicPorts shape = "dynamic"
	noPort       shape = "portless"
	ownName      shape = "own"
	nodeNames    shape = "nodes"
	serviceNames shape = "alias"
	dottedName   shape = "dotted"
	invalidName  shape = "under_score"
)

// randomTags are those that are asked for. Instances have them in any letter case.
var randomTags = []string{"blue", "v1.0.1", "a_b"}

// randomService is a service whose instances are drawn anew in each round.
type randomService struct {
	name  string
	shape shape
	// other is the service that this one's addresses name, or that its dotted name ends in.
	other     *randomService
	machines  int
	instances []placed
	// nodes are those with no services that its addresses name, with their own addresses.
	nodes map[string]string
}

func (a arbitrary) catalog(seed uint64) (services []*randomService, queries []consul.NamedQuery) {
	shapes := []shape{fixedPort, manyAgents, withRoles, movingPort, movingPort, dynamicPorts, noPort, ownName, nodeNames, serviceNames, dottedName, invalidName, dottedName}
	for n, shape := range shapes {
		s := &randomService{name: fmt.Sprintf("%s-%d-%d", shape, seed, n), shape: shape, machines: 2 + a.IntN(3)}
		switch shape {
		case serviceNames:
			s.other = oneOf(a, services[:2]...)
		case dottedName:
			s.other = services[0]
			if s.name = oneOf(a, "blue", "v1.0.1") + "." + s.other.name; n == len(shapes)-1 {
				s.name = "rpc." + s.other.name // That service never has this tag, whatever the seed.
			}
		case fixedPort, manyAgents, withRoles:
			tags := oneOf(a, nil, []string{"blue"}, []string{"!blue"})
			queries = append(queries, consul.NamedQuery{Name: "q-" + s.name, Service: s.name, Tags: tags, OnlyPassing: a.IntN(2) == 0})
		}
		services = append(services, s)
	}
	return services, queries
}

// redraw gives a service other instances, and returns those that have left.
func (a arbitrary) redraw(s *randomService, round int) (left []placed) {
	left, s.instances, s.nodes = s.instances, nil, map[string]string{}
	// Over the rounds, ever more of a moving service's machines are on the new port.
	moved := min(round, 1) * (round - 1 + oneOf(a, 1, 2))
	for n := 1; n <= s.machines; n++ {
		if round > 0 && a.IntN(8) == 0 {
			continue
		}
		p := onNode(s.name, n, withAddress(oneOf(a, "", fmt.Sprint("192.0.2.", 10*n+a.IntN(2)))), withStatus(a.status()), withTags(a.tags()...))
		p.Service, p.nodeStatus = a.anyCase(s.name), oneOf(a, a.status(), api.HealthPassing)
		switch s.shape {
		case manyAgents:
			p.Address = oneOf(a, "192.0.2.1", "192.0.2.2")
		case withRoles:
			rpc := p.but(withID(p.ID+"-rpc"), withPort(8081), withStatus(a.status()), withTags(append(a.tags(), "rpc")...))
			s.instances = append(s.instances, rpc.but(withAddress("")))
			p.Address = ""
		case movingPort:
			if n <= moved {
				p.Port = 9090
			}
		case dynamicPorts:
			p.Port = 20000 + a.IntN(12000)
		case noPort:
			p.Port = 0
		case ownName:
			p.Address = s.name + ".service.consul"
			p.NodeAddress = fmt.Sprint("198.51.100.", 10*n+a.IntN(2))
			if round == 0 { // One healthy machine of several has a tag, whatever the seed.
				p.Status, p.nodeStatus, p.Tags = api.HealthPassing, api.HealthPassing, nil
				if n == 1 {
					p.Tags = []string{"blue"}
				}
			}
		case nodeNames:
			bare := fmt.Sprint(s.name, "-bare-", n)
			s.nodes[bare] = fmt.Sprint("203.0.113.", 10*n+a.IntN(2))
			p.Address = oneOf(a, p.Address, a.anyCase(p.Node+".node.consul"), bare+".node.consul.", bare+".node.dc1.consul")
		case serviceNames:
			p.Address = a.anyCase(oneOf(a, "", "", "blue.") + s.other.name + oneOf(a, ".service.consul", ".service.dc1.consul."))
		}
		s.instances = append(s.instances, p)
	}
	return slices.DeleteFunc(left, func(old placed) bool {
		return slices.ContainsFunc(s.instances, func(p placed) bool { return p.ID == old.ID })
	})
}

func (a arbitrary) status() string {
	return oneOf(a, api.HealthPassing, api.HealthPassing, api.HealthPassing, api.HealthWarning, api.HealthCritical)
}

func (a arbitrary) anyCase(name string) string { return oneOf(a, name, name, strings.ToUpper(name)) }

func (a arbitrary) tags() (tags []string) {
	for _, tag := range append([]string{"env=prod"}, randomTags...) {
		if a.IntN(2) == 0 {
			tags = append(tags, a.anyCase(tag))
		}
	}
	return tags
}

// tagged gives the instances with a tag, or all for "".
func (s *randomService) tagged(tag string) []placed {
	return slices.DeleteFunc(slices.Clone(s.instances), func(p placed) bool {
		return tag != "" && !slices.ContainsFunc(p.Tags, func(has string) bool { return strings.EqualFold(has, tag) })
	})
}

// serving gives those of tagged that no check fails for.
func (s *randomService) serving(tag string) []placed {
	return slices.DeleteFunc(s.tagged(tag), func(p placed) bool { return p.Status == api.HealthCritical || p.nodeStatus == api.HealthCritical })
}
