//go:build mesh

package mesh

import (
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

// instance is a real server with its registration.
type instance struct {
	*calls.Server
	registered consul.Instance
	mesh       *mesh
}

func (m *mesh) addVM() *lan.Machine {
	m.t.Helper()
	return m.addMachine(lan.MachineOptions{Range: lan.VMs})
}

// serve starts a server that Consul doesn't know.
func (m *mesh) serve(on *lan.Machine, protocol calls.Protocol, port int) *calls.Server {
	m.t.Helper()
	server, err := calls.Serve(on, protocol, port)
	m.must(err)
	m.t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			m.t.Error(err)
		}
	})
	return server
}

// register registers a server with a passing check. Its machine is its node.
func (m *mesh) register(service string, server *calls.Server, tags ...string) *instance {
	m.t.Helper()
	i := &instance{Server: server, mesh: m, registered: consul.Instance{
		Service: service, Address: server.Machine.Address.String(), Port: server.Port, Tags: tags,
		Node: strings.TrimSuffix(server.Machine.Name, ".example"),
	}}
	m.must(m.bridge.Consul.Register(m.ctx(), i.registered))
	return i
}

// addInstance starts a server on a new VM, and registers it.
func (m *mesh) addInstance(service string, protocol calls.Protocol, port int, tags ...string) *instance {
	m.t.Helper()
	return m.register(service, m.serve(m.addVM(), protocol, port), tags...)
}

// setStatus sets the check. The server goes on answering, so only the bridge can steer calls away from it.
func (i *instance) setStatus(status string) {
	i.mesh.t.Helper()
	i.mesh.must(i.mesh.bridge.Consul.SetStatus(i.mesh.ctx(), i.registered, status))
}

func (i *instance) setWeight(weight int) {
	i.mesh.t.Helper()
	i.edit(func(r *api.CatalogRegistration) { r.Service.Weights.Passing = weight })
}

// edit registers the instance again, with a change.
func (i *instance) edit(change func(*api.CatalogRegistration)) *instance {
	i.mesh.t.Helper()
	registration := i.registered.Registration()
	change(registration)
	i.mesh.must(i.mesh.bridge.Consul.Put(i.mesh.ctx(), registration))
	return i
}

func (i *instance) deregister() {
	i.mesh.t.Helper()
	i.mesh.must(i.mesh.bridge.Consul.Deregister(i.mesh.ctx(), i.registered))
}
