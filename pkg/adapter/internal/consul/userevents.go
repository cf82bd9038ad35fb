package consul

import (
	"context"
	"slices"

	"github.com/hashicorp/consul/api"
)

// UserEvent is an event that a user fired.
type UserEvent = api.UserEvent

// UserEvents reads the last 256 events that the agent saw, by ID. The index is a hash, and doesn't grow.
func (c *Conn) UserEvents(ctx context.Context, query Query) (Reply[map[string]UserEvent], error) {
	// An agent lists its own datacenter's events, whichever one it is asked for.
	if c.config.Origin.Datacenter != "" && query.After == 0 {
		datacenters, err := get[[]string](ctx, c, "/v1/catalog/datacenters", Query{})
		if err == nil && slices.Index(datacenters.Value, c.Origin.Datacenter) != 0 {
			err = errorf(ReasonConsulError, "only an agent of the datacenter %.64q has them", c.Origin.Datacenter)
		}
		if err != nil {
			return Reply[map[string]UserEvent]{}, err
		}
	}
	reply, err := get[[]UserEvent](ctx, c, "/v1/event/list", query)
	fired := make(map[string]UserEvent, len(reply.Value))
	for _, event := range reply.Value {
		fired[event.ID] = event
	}
	return Reply[map[string]UserEvent]{Value: fired, Index: reply.Index}, err
}
