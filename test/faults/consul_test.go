package faults

import (
	"context"
	"fmt"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

// manyConnections lets a proxy that speaks HTTP/1.1 stand for a Consul that speaks HTTP/2.
const manyConnections = "limits { http_max_conns_per_client = 5000 }"

// instance returns the nth instance of a service, for n from 1 to 254. It is on the nth node.
func instance(service string, n int, tags ...string) consul.Instance {
	return consul.Instance{
		Service: service, ID: fmt.Sprint(service, "-", n), Node: nodeName(n), Address: fmt.Sprint("192.0.2.", n), Port: 8080, Tags: tags,
	}
}

func nodeName(n int) string { return fmt.Sprint("node-", n) }

// oneEach returns one instance of each of so many services.
func oneEach(services int) (all []consul.Instance) {
	for n := range services {
		all = append(all, instance(fmt.Sprint("service-", n), n%250+1))
	}
	return all
}

func deny(resource, name string) string {
	return fmt.Sprintf("%s %q { policy = \"deny\" }\n", resource, name)
}

// readState asks the leader for every instance, with full rights, by an endpoint that the adapter doesn't use.
func readState(ctx context.Context, server *consul.Agent) (state, error) {
	var nodes []struct {
		Address  string
		Services []struct {
			ID, Service string
			Port        int
		}
		Checks []struct{ ServiceID, Status string }
	}
	query := &api.QueryOptions{RequireConsistent: true}
	if _, err := server.Client.Raw().Query("/v1/internal/ui/nodes", &nodes, query.WithContext(ctx)); err != nil {
		return nil, err
	}
	all := state{}
	for _, node := range nodes {
		for _, service := range node.Services {
			if service.Service == "consul" {
				continue
			}
			health := events.Passing
			for _, check := range node.Checks {
				if check.Status == api.HealthCritical && (check.ServiceID == "" || check.ServiceID == service.ID) {
					health = events.Critical
				}
			}
			all[endpoint{service.Service, service.ID}] = describe(health, service.Port, node.Address)
		}
	}
	return all, nil
}

func (r *rig) register(instances ...consul.Instance) {
	r.T.Helper()
	r.Must(r.Register(r.T.Context(), instances...))
}

func (r *rig) deregister(instances ...consul.Instance) {
	r.T.Helper()
	r.Must(r.Deregister(r.Ctx(), instances...))
}

// failChecks wakes the queries of the instances' services, but not that of the list.
func (r *rig) failChecks(instances ...consul.Instance) {
	r.T.Helper()
	for _, i := range instances {
		r.Must(r.SetStatus(r.Ctx(), i, api.HealthCritical))
	}
}

// touch changes an instance's Meta, which wakes the queries of its service and of the list.
func (r *rig) touch(i consul.Instance) {
	r.T.Helper()
	i.Meta = map[string]string{"touched": "true"}
	r.register(i)
}
