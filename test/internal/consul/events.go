package consul

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// FireEvent fires a user event. It waits until the agent lists it, so that events keep their order.
func (a *Agent) FireEvent(ctx context.Context, name string, payload []byte) (id string, err error) {
	id, _, err = a.Client.Event().Fire(&api.UserEvent{Name: name, Payload: payload}, writeOptions(ctx))
	if err != nil {
		return "", err
	}
	return id, poll.Until(ctx, func() error {
		listed, _, err := a.Client.Event().List(name, new(api.QueryOptions).WithContext(ctx))
		if err == nil && !slices.ContainsFunc(listed, func(e *api.UserEvent) bool { return e.ID == id }) {
			return errors.New("the agent doesn't list the event yet")
		}
		return err
	})
}
