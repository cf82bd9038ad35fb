package watch

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const nodesTable = "the nodes"

var errNoNodes = consul.Errorf(consul.ReasonPermissionLost, "Consul shows no node, not even a server: the token lacks node:read")

func newNodeFeed(e *env, handler Handler, spec sources.NodeWatch) *feed[string, events.Node] {
	f := newFeed(e, handler, "nodes", nodeNeeds)
	f.confirm = func(ctx context.Context, reply consul.Reply[map[string]events.Node], _ bool) error {
		return confirmNodesShow(ctx, e.client, reply)
	}
	f.diff = func(origin events.Origin, before, after map[string]events.Node) []outbox.Notification {
		return diffNodes(origin, before, after, spec)
	}
	return f
}

func nodeNeeds(name string, _ events.Node) []consul.Permission {
	return []consul.Permission{{Resource: consul.NodeResource, Name: name}}
}

// confirmNodesShow fails where a table is empty that has a row for each agent.
func confirmNodesShow[K comparable, V any](ctx context.Context, client *consul.Client, reply consul.Reply[map[K]V]) error {
	if len(reply.Value) > 0 {
		return nil
	}
	mayBeEmpty, err := client.MayBeEmpty(ctx, reply.Meta, consul.Permission{Resource: consul.NodeResource})
	if err == nil && !mayBeEmpty {
		return errNoNodes
	}
	return err
}

func diffNodes(origin events.Origin, before, after map[string]events.Node, spec sources.NodeWatch) (notifications []outbox.Notification) {
	for _, name := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		was, existed := before[name]
		is, exists := after[name]
		switch {
		case !allows(spec.Names, name):
		case !existed:
			notifications = append(notifications, newNotification(events.TypeNodeJoined, name, events.NodeChange{Node: is, Origin: origin}))
		case !exists:
			notifications = append(notifications, newNotification(events.TypeNodeLeft, name, events.NodeChange{Node: was, Origin: origin}))
		case !was.Equal(is):
			notifications = append(notifications, newNotification(events.TypeNodeChanged, name, events.NodeChange{Node: is, Origin: origin, Previous: &was}))
		}
	}
	return notifications
}
