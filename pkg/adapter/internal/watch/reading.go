package watch

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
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
	consul.Meta
	instances []events.Instance
	oversized int
	// empty means that the reply had no instance at all, and nodes are those of all that it had.
	empty bool
	nodes sets.Set[string]
}

func (s Selection) reading(reply instancesReply) reading {
	r := reading{Meta: reply.Meta, empty: len(reply.Value) == 0, nodes: nodesOf(reply.Value)}
	r.instances, r.oversized = s.Instances(reply.Value)
	return r
}

func (r reading) equals(other reading) bool {
	return r.empty == other.empty && r.oversized == other.oversized && slices.EqualFunc(r.instances, other.instances, events.Instance.Equal)
}

func nodesOf(instances []events.Instance) sets.Set[string] {
	nodes := make(sets.Set[string], len(instances))
	for _, instance := range instances {
		nodes.Insert(instance.Node.Name)
	}
	return nodes
}

// canBelieve tells whether an answer from any server will do, or the leader must be asked.
func (w *serviceWatcher) canBelieve(now reading) bool {
	switch known := w.index.Load(); {
	case now.Lagging || now.Index < known:
		return false
	case now.Index == known:
		return now.equals(w.last) && (!now.empty || !w.failing.Load())
	case now.Streamed && w.catalog.client.HasToken(): // Only the leader's answer would say that ACLs have filtered it.
		return !now.empty && !slices.ContainsFunc(w.instances, func(i events.Instance) bool { return !now.nodes.Has(i.Node.Name) })
	}
	return !now.empty
}

// readAndPublish asks the leader only where it must.
func (w *serviceWatcher) readAndPublish(ctx context.Context) error {
	selection := w.catalog.selection
	if !w.needLeader.Swap(false) {
		reply, err := w.readWith(ctx, consul.Query{Stale: true, Filter: selection.Filter})
		if err != nil {
			return err
		}
		if now := selection.reading(reply); w.canBelieve(now) {
			return w.publish(ctx, now)
		}
	}
	reply, err := readSurely(ctx, w, w.name, selection.Filter)
	if err == nil {
		if reply.Index < w.index.Load() {
			w.after = 0
		}
		err = w.publish(ctx, selection.reading(reply))
	}
	if err != nil {
		w.needLeader.Store(true)
	}
	return err
}

// serviceReader reads one service from the leader.
type serviceReader interface {
	read(ctx context.Context, filter string) (instancesReply, error)
	isStillListed(context.Context) (bool, error)
}

// readSurely gives no instances only where there really are none, or where the whole service is hidden.
func readSurely(ctx context.Context, from serviceReader, name, filter string) (instancesReply, error) {
	if len(name) > events.MaxNameBytes {
		return instancesReply{}, errNameTooLong
	}
	reply, err := from.read(ctx, filter)
	if err != nil || len(reply.Value) > 0 {
		return reply, err
	}
	if filter != "" {
		if unfiltered, err := from.read(ctx, ""); err != nil || len(unfiltered.Value) > 0 {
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

func (w *serviceWatcher) isStillListed(ctx context.Context) (bool, error) {
	if _, listed := w.catalog.spellingOf(w); !listed {
		return false, nil
	}
	err := w.catalog.confirmList(ctx, time.Now())
	_, listed := w.catalog.spellingOf(w)
	return listed, err
}

func (w *serviceWatcher) read(ctx context.Context, filter string) (instancesReply, error) {
	return w.readWith(ctx, consul.Query{Filter: filter})
}

func (w *serviceWatcher) readWith(ctx context.Context, query consul.Query) (reply instancesReply, err error) {
	c := w.catalog
	err = c.asReader(ctx, func() error {
		spelling, _ := c.spellingOf(w)
		reply, err = c.client.Instances(ctx, spelling, query)
		return err
	})
	return reply, err
}
