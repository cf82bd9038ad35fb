package consul

import (
	"context"
	"slices"

	"github.com/hashicorp/consul/api"
)

// UserEvent is an event that a user fired.
type UserEvent = api.UserEvent

// UserEvents reads the last 256 events that the agent saw, by ID. The index is a hash, and doesn't grow.
func (c *Client) UserEvents(ctx context.Context, query Query) (Reply[map[string]UserEvent], error) {
	// An agent lists its own datacenter's events, whichever one it is asked for.
	if datacenter := c.Origin().Datacenter; query.After == 0 {
		datacenters, err := call[[]string](ctx, c, request{path: "/v1/catalog/datacenters", Query: Query{Stale: true}})
		if err == nil && slices.Index(datacenters.Value, datacenter) != 0 {
			err = Errorf(ReasonConsulError, "they can only be read from an agent in the datacenter %.64q: set consul.address to one", datacenter)
		}
		if err != nil {
			return Reply[map[string]UserEvent]{}, err
		}
	}
	reply, err := get[[]UserEvent](ctx, c, request{path: "/v1/event/list", Query: query})
	reply.Lagging = false // The agent answers by itself.
	fired := make(map[string]UserEvent, len(reply.Value))
	for _, event := range reply.Value {
		fired[event.ID] = event
	}
	return Reply[map[string]UserEvent]{Value: fired, Meta: reply.Meta}, err
}
