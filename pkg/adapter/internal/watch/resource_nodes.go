package watch

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var errNoNodes = &consul.Error{Reason: consul.ReasonPermissionLost, Message: "Consul shows no node, not even a server: the token lacks node:read"}

func nodeWatch(spec sources.NodeWatch) resourceWatch {
	return &tableWatch[string, events.Node]{
		name: "nodes",
		read: func(conn *consul.Conn) reader[string, events.Node] { return conn.Nodes },
		confirm: func(ctx context.Context, conn *consul.Conn, gone map[string]events.Node, remaining int) error {
			if remaining == 0 {
				return errNoNodes
			}
			return conn.ConfirmReadable(ctx, consul.NodeResource, sets.KeySet(gone))
		},
		diff: func(origin events.Origin, before, after map[string]events.Node) (notifications []outbox.Notification) {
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
		},
	}
}
