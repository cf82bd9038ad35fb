package watch

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// lastSeen is a service as it was last seen. It outlasts a session, since the next may have a narrower token.
type lastSeen struct {
	spelling  string
	instances []events.Instance
}

// confirmLosses fails where the service, or a node of it, is missing from a reply only because the token
// may no longer read it. Consul leaves out what is forbidden without a word.
func (w *serviceWatcher) confirmLosses(ctx context.Context, reply []events.Instance) error {
	c := w.catalog
	var last lastSeen
	c.locked(func() { last = c.seen[w.name] })
	lost := nodesOf(last.instances).Difference(nodesOf(reply))
	if lost.Len() == 0 || !c.conn.HasToken() {
		return nil
	}
	return c.asReader(ctx, func() error {
		if len(reply) == 0 {
			if err := c.conn.ConfirmReadable(ctx, consul.ServiceResource, sets.New(last.spelling)); err != nil {
				return err
			}
		}
		return c.conn.ConfirmReadable(ctx, consul.NodeResource, lost)
	})
}

func (w *serviceWatcher) recordSeen(oversized int) {
	c := w.catalog
	spelling, listed := c.spelling(w.name)
	c.locked(func() {
		if !listed {
			spelling = cmp.Or(c.seen[w.name].spelling, spelling)
		}
		if c.seen[w.name] = (lastSeen{spelling, w.instances}); len(w.instances)+oversized == 0 {
			delete(c.seen, w.name)
		}
	})
}

func nodesOf(instances []events.Instance) sets.Set[string] {
	nodes := make(sets.Set[string], len(instances))
	for _, instance := range instances {
		nodes.Insert(instance.Node.Name)
	}
	return nodes
}
