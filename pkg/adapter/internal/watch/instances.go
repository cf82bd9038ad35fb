package watch

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var (
	errHidden      = consul.Errorf(consul.ReasonInstancesHidden, "Consul lists it, but returns no instance: the token lacks node:read")
	errNameTooLong = consul.Errorf(consul.ReasonUnreadable, "its name is longer than %d bytes", events.MaxNameBytes)
)

type (
	instancesReply  = consul.Reply[[]events.Instance]
	instancesByNode = map[string][]events.Instance
)

// reading is one reply about a service, with the selection applied.
type reading struct {
	instances []events.Instance
	oversized int
	// byNode has the same instances, and an empty row for each other node in the reply.
	byNode instancesByNode
}

// serviceReader reads one service from the leader.
type serviceReader interface {
	readLeader(ctx context.Context, filter string) (instancesReply, error)
	isStillListed(context.Context) (bool, error)
}

// readSurely gives no instances only where there really are none, or where the whole service is hidden.
func readSurely(ctx context.Context, from serviceReader, name, filter string) (instancesReply, error) {
	if len(name) > events.MaxNameBytes {
		return instancesReply{}, errNameTooLong
	}
	reply, err := from.readLeader(ctx, filter)
	if err != nil || len(reply.Value) > 0 {
		return reply, err
	}
	if filter != "" {
		unfiltered, err := from.readLeader(ctx, "")
		if err != nil || len(unfiltered.Value) > 0 {
			return reply, err
		}
	}
	// Nothing is to be seen, which is also how a lost permission looks. Only the list tells the two apart.
	listed, err := from.isStillListed(ctx)
	if err == nil && listed {
		err = errHidden
	}
	return reply, err
}

// flatten gives the instances of all rows, sorted.
func flatten[K comparable](rows map[K][]events.Instance) []events.Instance {
	instances := slices.Concat(slices.Collect(maps.Values(rows))...)
	slices.SortFunc(instances, events.CompareInstances)
	return instances
}

func nodesOf(instances []events.Instance) sets.Set[string] {
	nodes := make(sets.Set[string], len(instances))
	for _, instance := range instances {
		nodes.Insert(instance.Node.Name)
	}
	return nodes
}
