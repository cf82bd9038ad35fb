package consul

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Instances reads a service's instances with their health, sorted by node and ID.
func (c *Client) Instances(ctx context.Context, service string, query Query) (Reply[[]events.Instance], error) {
	reply, err := get[[]healthEntry](ctx, c, request{path: "/v1/health/service/" + service, params: url.Values{"peer": {c.config.Origin.Peer}}, Query: query})
	return Reply[[]events.Instance]{Value: c.sortedInstances(reply.Value), Meta: reply.Meta}, err
}

// sortedInstances is apart from Instances so that its big frame isn't on the stack of each waiting query.
func (c *Client) sortedInstances(entries []healthEntry) []events.Instance {
	instances := make([]events.Instance, len(entries))
	for i, entry := range entries {
		instances[i] = c.config.Redactor.instance(entry.instance())
	}
	slices.SortFunc(instances, events.CompareInstances)
	return instances
}

// InstancesMeta gives what Instances would say about its reply. With a filter that matches nothing it costs Consul half as much.
func (c *Client) InstancesMeta(ctx context.Context, service string) (Meta, error) {
	reply, err := c.Instances(ctx, service, Query{Filter: `Node.Node == ""`, Stale: true})
	return reply.Meta, err
}

// Nodes reads the nodes, by name.
func (c *Client) Nodes(ctx context.Context, query Query) (Reply[map[string]events.Node], error) {
	reply, err := get[[]node](ctx, c, request{path: "/v1/catalog/nodes", Query: query})
	nodes := make(map[string]events.Node, len(reply.Value))
	for _, n := range reply.Value {
		nodes[n.Node] = c.config.Redactor.node(n.node())
	}
	return Reply[map[string]events.Node]{Value: nodes, Meta: reply.Meta}, err
}

// CheckKey names a check.
type CheckKey struct{ Node, ID string }

// Check is a health check, without its output.
type Check struct {
	Name string
	// Service is lower-cased, and empty for a node's own check.
	Service, ServiceID string
	Health             events.Health
}

// Checks reads the health checks.
func (c *Client) Checks(ctx context.Context, query Query) (Reply[map[CheckKey]Check], error) {
	reply, err := get[[]struct {
		check
		Node, Name, ServiceName string
	}](ctx, c, request{path: "/v1/health/state/any", Query: query})
	checks := make(map[CheckKey]Check, len(reply.Value))
	for _, raw := range reply.Value {
		checks[CheckKey{raw.Node, raw.CheckID}] = Check{
			Name: c.config.Redactor.text(raw.Name), Service: strings.ToLower(raw.ServiceName), ServiceID: raw.ServiceID, Health: raw.health(),
		}
	}
	return Reply[map[CheckKey]Check]{Value: checks, Meta: reply.Meta}, err
}

type healthEntry struct {
	Node    node
	Service struct {
		ID, Kind, Address string
		Service           string
		Port              int
		Ports             []api.ServicePort
		Tags              []string
		Meta              map[string]string
		TaggedAddresses   map[string]events.Address
		Weights           *events.Weights
		Locality          events.Locality
	}
	Checks []check
}

type node struct {
	Node, Address         string
	TaggedAddresses, Meta map[string]string
	Locality              events.Locality
}

type check struct{ CheckID, Status, ServiceID, Type string }

func (n node) node() events.Node {
	return events.Node{Name: n.Node, Address: n.Address, TaggedAddresses: nilIfEmpty(n.TaggedAddresses), Meta: nilIfEmpty(n.Meta)}
}

func (e healthEntry) instance() events.Instance {
	service := e.Service
	instance := events.Instance{
		ID: service.ID, Node: e.Node.node(), Kind: service.Kind, Address: service.Address, Port: service.Port,
		Tags: sortedSet(service.Tags), Meta: nilIfEmpty(service.Meta), TaggedAddresses: nilIfEmpty(service.TaggedAddresses),
		Weights:    *cmp.Or(service.Weights, &events.Weights{Passing: 1, Warning: 1}),
		Locality:   cmp.Or(service.Locality, e.Node.Locality),
		Health:     events.Passing,
		CheckTypes: e.checkTypes(),
	}
	for _, port := range service.Ports {
		if instance.Ports == nil {
			instance.Ports = map[string]int{}
		}
		if instance.Ports[port.Name] = port.Port; port.Default && service.Port == 0 {
			instance.Port = port.Port
		}
	}
	for _, c := range e.Checks {
		if health := c.health(); slices.Index(fromBestToWorst, health) > slices.Index(fromBestToWorst, instance.Health) {
			instance.Health = health
		}
	}
	return instance
}

// checkTypes gives those of the instance's own checks that tell what it speaks. An HTTP check doesn't: it is as often
// on another port.
func (e healthEntry) checkTypes() (types []string) {
	for _, c := range e.Checks {
		if kind := strings.ToLower(c.Type); c.ServiceID != "" && (kind == "grpc" || kind == "udp") {
			types = append(types, kind)
		}
	}
	return sortedSet(types)
}

var fromBestToWorst = []events.Health{events.Passing, events.Warning, events.Critical, events.Maintenance}

// health takes a status that Consul accepts but doesn't know for critical.
func (c check) health() events.Health {
	switch status := events.Health(c.Status); {
	case c.CheckID == api.NodeMaint || strings.HasPrefix(c.CheckID, api.ServiceMaintPrefix):
		return events.Maintenance
	case slices.Contains(fromBestToWorst, status):
		return status
	}
	return events.Critical
}

func sortedSet(tags []string) []string {
	slices.Sort(tags)
	return slices.Compact(tags)
}

// nilIfEmpty saves the memory of an empty map in each of many instances.
func nilIfEmpty[V string | events.Address](entries map[string]V) map[string]V {
	if len(entries) == 0 {
		return nil
	}
	return entries
}
