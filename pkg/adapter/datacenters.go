package adapter

import (
	"context"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

// Datacenters lists the federated datacenters: first the one that the adapter watches, and then the others by name.
func (a *Adapter) Datacenters(ctx context.Context) ([]string, error) {
	client := consul.NewClient(a.consul)
	defer client.Close(ctx)
	if err := client.Connect(ctx); err != nil {
		return nil, err
	}
	all, err := client.Datacenters(ctx)
	if err != nil {
		return nil, err
	}
	own := client.Origin().Datacenter
	slices.Sort(all)
	return append([]string{own}, slices.DeleteFunc(all, func(name string) bool { return strings.EqualFold(name, own) })...), nil
}
