package watch

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sighting is a service as it was last seen. It outlasts a session, since the next may have a narrower token.
type sighting struct {
	spelling  string
	instances []events.Instance
}

// confirmLosses fails where the service, or a node of it, is missing from a reply only because the token
// may no longer read it. Consul leaves out what is forbidden without a word.
func (f *follower) confirmLosses(ctx context.Context, reply []events.Instance) error {
	c := f.catalog
	var last sighting
	c.note(func() { last = c.sightings[f.name] })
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

func (f *follower) recordSighting() {
	c := f.catalog
	spelling, listed := c.spelling(f.name)
	c.note(func() {
		if !listed {
			spelling = cmp.Or(c.sightings[f.name].spelling, spelling)
		}
		if c.sightings[f.name] = (sighting{spelling, f.instances}); len(f.instances) == 0 {
			delete(c.sightings, f.name)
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
