package consul

import "context"

// Datacenters lists the datacenters that are federated with the agent's, and that one too.
func (c *Client) Datacenters(ctx context.Context) ([]string, error) {
	reply, err := call[[]string](ctx, c, request{path: "/v1/catalog/datacenters"})
	return reply.Value, err
}
