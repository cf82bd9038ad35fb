package consul

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"
)

const writers = 32

// Instance is a service instance with one check. Service, Address and Port are enough.
// For other shapes, change its Registration and pass that to Agent.Put.
type Instance struct {
	Service string
	Address string
	Port    int
	Tags    []string
	Meta    map[string]string
	// ID defaults to one made of Service, Address and Port.
	ID string
	// Node defaults to one per Address, and NodeAddress to Address.
	Node, NodeAddress string
	// Status is that of the check, and defaults to passing.
	Status string
	// CheckType is that of the check, such as grpc. No agent runs it.
	CheckType string
}

// Endpoint returns the instance's address:port.
func (i Instance) Endpoint() string { return net.JoinHostPort(i.Address, strconv.Itoa(i.Port)) }

// WithStatus returns the instance with its check passing, warning or critical.
func (i Instance) WithStatus(status string) Instance {
	i.Status = status
	return i
}

// Registration returns the instance in the form that Consul's catalog takes.
func (i Instance) Registration() *api.CatalogRegistration {
	id := cmp.Or(i.ID, fmt.Sprintf("%s-%s-%d", i.Service, i.Address, i.Port))
	return &api.CatalogRegistration{
		Node:    cmp.Or(i.Node, "node-"+i.Address),
		Address: cmp.Or(i.NodeAddress, i.Address),
		Service: &api.AgentService{
			ID: id, Service: i.Service, Address: i.Address, Port: i.Port, Tags: i.Tags, Meta: i.Meta,
			Weights: api.AgentWeights{Passing: 1, Warning: 1},
		},
		Check: &api.AgentCheck{
			CheckID: "service:" + id, Name: "alive", ServiceID: id, Status: cmp.Or(i.Status, api.HealthPassing), Type: i.CheckType,
		},
	}
}

// Register adds or updates instances, several at a time.
func (a *Agent) Register(ctx context.Context, instances ...Instance) error {
	return each(ctx, instances, a.Put)
}

// Deregister removes instances, several at a time.
func (a *Agent) Deregister(ctx context.Context, instances ...Instance) error {
	return each(ctx, instances, func(ctx context.Context, r *api.CatalogRegistration) error {
		_, err := a.Client.Catalog().Deregister(&api.CatalogDeregistration{Node: r.Node, ServiceID: r.Service.ID}, writeOptions(ctx))
		return err
	})
}

// RemoveNode removes a node, with its instances and checks.
func (a *Agent) RemoveNode(ctx context.Context, node string) error {
	_, err := a.Client.Catalog().Deregister(&api.CatalogDeregistration{Node: node}, writeOptions(ctx))
	return err
}

// SetStatus writes only an instance's check. Unlike Register, it leaves the index of the list of services as it is.
func (a *Agent) SetStatus(ctx context.Context, instance Instance, status string) error {
	registration := instance.WithStatus(status).Registration()
	registration.Service = nil
	return a.Put(ctx, registration)
}

// SetNodeStatus sets a check of a node, which bears on all of its instances.
func (a *Agent) SetNodeStatus(ctx context.Context, node, status string) error {
	return a.Put(ctx, &api.CatalogRegistration{
		Node:           node,
		SkipNodeUpdate: true,
		Check:          &api.AgentCheck{CheckID: "node", Name: "node alive", Status: status},
	})
}

// Put writes a registration to the catalog. It sends only the basic fields of its Check, as older
// servers refuse the newer ones that the client would add.
func (a *Agent) Put(ctx context.Context, registration *api.CatalogRegistration) error {
	type check struct{ CheckID, Name, Status, Notes, Output, ServiceID, Type string }
	request := struct {
		*api.CatalogRegistration
		Check *check
	}{CatalogRegistration: registration}
	if c := registration.Check; c != nil {
		request.Check = &check{c.CheckID, c.Name, c.Status, c.Notes, c.Output, c.ServiceID, c.Type}
	}
	_, err := a.Client.Raw().Write("/v1/catalog/register", request, nil, writeOptions(ctx))
	return err
}

func each(ctx context.Context, instances []Instance, write func(context.Context, *api.CatalogRegistration) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for _, instance := range instances {
		group.Go(func() error { return write(ctx, instance.Registration()) })
	}
	return group.Wait()
}

func writeOptions(ctx context.Context) *api.WriteOptions {
	return new(api.WriteOptions).WithContext(ctx)
}

// Health gives a service's instances, each as "address:port status", sorted.
func (a *Agent) Health(ctx context.Context, service string) (instances []string, err error) {
	entries, _, err := a.Client.Health().Service(service, "", false, new(api.QueryOptions).WithContext(ctx))
	for _, entry := range entries {
		instances = append(instances, net.JoinHostPort(entry.Service.Address, strconv.Itoa(entry.Service.Port))+" "+entry.Checks.AggregatedStatus())
	}
	slices.Sort(instances)
	return instances, err
}
