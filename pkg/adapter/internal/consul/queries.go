package consul

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// QueryResource is what the ACL rules for prepared queries name.
const QueryResource Resource = "query"

// ErrNoSuchQuery means that a prepared query has been deleted, or hasn't reached the server that answered.
var ErrNoSuchQuery = Errorf(ReasonConsulError, "Consul doesn't know the prepared query")

// PreparedQuery is the definition of one, as far as it is used.
type PreparedQuery struct {
	ID, Name, Service string
	Template          bool
	// OwnToken means that it is executed with a token of its own, whoever asks.
	OwnToken bool
}

// PreparedQueries asks the leader for those that the token may read.
func (c *Client) PreparedQueries(ctx context.Context) (Reply[[]PreparedQuery], error) {
	reply, err := call[[]struct {
		ID, Name, Token string
		Service         struct{ Service string }
		Template        struct{ Type string }
	}](ctx, c, request{path: "/v1/query"})
	queries := make([]PreparedQuery, len(reply.Value))
	for i, raw := range reply.Value {
		queries[i] = PreparedQuery{ID: raw.ID, Name: raw.Name, Service: raw.Service.Service, Template: raw.Template.Type != "", OwnToken: raw.Token != ""}
	}
	return Reply[[]PreparedQuery]{queries, reply.Meta}, err
}

// Placement is a service on a node, both spelled as ACL rules see them.
type Placement struct{ Service, Node string }

// Execute has Consul execute a prepared query. Consul shuffles the instances.
func (c *Client) Execute(ctx context.Context, prepared PreparedQuery, query Query) (Reply[map[Placement][]events.Instance], error) {
	r := request{path: "/v1/query/" + prepared.ID + "/execute", Query: query, expected: []int{http.StatusNotFound}}
	reply, err := call[struct {
		// Results from a peer have its name, and no datacenter.
		Datacenter, PeerName string
		Nodes                []healthEntry
	}](ctx, c, r)
	switch {
	case r.expects(err) && strings.Contains(err.Error(), "Query not found"):
		err = ErrNoSuchQuery
	case prepared.OwnToken && isUnknownToken(err):
		err = Errorf(ReasonUnreadable, "the prepared query has a token of its own, and can't be executed: %v", err)
	}
	results := map[Placement][]events.Instance{}
	failedOver := reply.Value.PeerName != "" || !strings.EqualFold(reply.Value.Datacenter, c.Origin().Datacenter)
	for _, entry := range reply.Value.Nodes {
		checkTypes := entry.checkTypes()
		// Consul returns an instance with such a check only where the query ignores the check.
		entry.Checks = slices.DeleteFunc(entry.Checks, func(c check) bool { return c.health() != events.Warning })
		instance := c.config.Redactor.instance(entry.instance())
		instance.CheckTypes = checkTypes
		instance.Service = strings.ToLower(entry.Service.Service)
		if failedOver {
			instance.Locality.Region = cmp.Or(instance.Locality.Region, reply.Value.PeerName, reply.Value.Datacenter)
		}
		at := Placement{Service: entry.Service.Service, Node: instance.Node.Name}
		results[at] = append(results[at], instance)
	}
	return Reply[map[Placement][]events.Instance]{results, reply.Meta}, err
}
