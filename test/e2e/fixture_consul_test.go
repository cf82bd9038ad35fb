package e2e

import (
	"fmt"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// instance returns the nth instance of a service, for n from 1 to 254.
func instance(service string, n int) consul.Instance {
	return consul.Instance{Service: service, Address: fmt.Sprintf("192.0.2.%d", n), Port: 8080}
}

func taggedInstance(service string, n, port int, tags ...string) consul.Instance {
	i := instance(service, n)
	i.Port, i.Tags = port, tags
	return i
}

// oneEach returns one instance of each of so many services.
func oneEach(prefix string, services int) (all []consul.Instance) {
	for n := range services {
		all = append(all, instance(fmt.Sprint(prefix, n), n+1))
	}
	return all
}

func (f *fixture) startConsul(options consul.Options) *consul.Agent {
	f.t.Helper()
	agent, err := f.stack.StartConsul(f.ctx(), options)
	f.must(err)
	f.t.Cleanup(agent.Stop)
	return agent
}

func (f *fixture) register(instances ...consul.Instance) {
	f.t.Helper()
	f.must(f.Consul.Register(f.ctx(), instances...))
}

func (f *fixture) deregister(instances ...consul.Instance) {
	f.t.Helper()
	f.must(f.Consul.Deregister(f.ctx(), instances...))
}

// placed is an instance with the parts of a registration that consul.Instance leaves out.
type placed struct {
	consul.Instance
	nodeStatus string
	edit       func(*api.AgentService)
}

// onNode places an instance on its service's nth node, so that scenarios share no node.
func onNode(service string, n int, edits ...func(*placed)) placed {
	p := placed{Instance: instance(service, n)}
	p.ID, p.Node, p.NodeAddress = fmt.Sprint(service, "-", n), fmt.Sprint(service, "-node-", n), fmt.Sprint("198.51.100.", n)
	return p.but(edits...)
}

func (p placed) but(edits ...func(*placed)) placed {
	for _, edit := range edits {
		edit(&p)
	}
	return p
}

func withAddress(address string) func(*placed) { return func(p *placed) { p.Address = address } }
func withPort(port int) func(*placed)          { return func(p *placed) { p.Port = port } }
func withID(id string) func(*placed)           { return func(p *placed) { p.ID = id } }
func withStatus(status string) func(*placed)   { return func(p *placed) { p.Status = status } }

func withTags(tags ...string) func(*placed) { return func(p *placed) { p.Tags = tags } }

func withMeta(key, value string) func(*placed) {
	return func(p *placed) { p.Meta = map[string]string{key: value} }
}

// beside gives another instance on the same machine.
func (p placed) beside(port int, tags ...string) placed {
	return p.but(withID(fmt.Sprint(p.ID, "-", port)), withPort(port), withTags(tags...))
}

// atNode gives the instance with its node's address as its own.
func (p placed) atNode() placed { return p.but(withAddress(p.NodeAddress)) }

// putNode registers a node with no services, or changes its address.
func (f *fixture) putNode(name, address string) {
	f.t.Helper()
	f.must(f.Consul.Put(f.ctx(), &api.CatalogRegistration{Node: name, Address: address}))
}

func (f *fixture) place(instances ...placed) {
	f.t.Helper()
	for _, p := range instances {
		registration := p.Registration()
		if p.edit != nil {
			p.edit(registration.Service)
		}
		f.must(f.Consul.Put(f.ctx(), registration))
		if p.nodeStatus != "" {
			f.must(f.Consul.SetNodeStatus(f.ctx(), p.Node, p.nodeStatus))
		}
	}
}
