package consul

import (
	"context"

	"github.com/hashicorp/consul/api"
)

// UserEvent is an event that a user fired.
type UserEvent = api.UserEvent

// UserEvents reads the last 256 events that the agent saw, by ID. The index is a hash, and doesn't grow.
func (c *Conn) UserEvents(ctx context.Context, query Query) (Reply[map[string]UserEvent], error) {
	reply, err := get[[]UserEvent](ctx, c, "/v1/event/list", query)
	fired := make(map[string]UserEvent, len(reply.Value))
	for _, event := range reply.Value {
		fired[event.ID] = event
	}
	return Reply[map[string]UserEvent]{Value: fired, Index: reply.Index}, err
}
