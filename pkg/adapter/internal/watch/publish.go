package watch

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// publish tells the handler of a reading that is believed. Instances that the token may no longer read stay as they were.
func (w *serviceWatcher) publish(ctx context.Context, now reading) error {
	c := w.catalog
	hidden, err := w.hiddenInstances(ctx, now)
	if err != nil {
		return err
	}
	unchanged := now.equals(w.last)
	if unchanged {
		now.instances = w.last.instances // The outbox has those, so the copy can go.
	}
	if w.after = max(w.after, now.Index); !unchanged || !now.Streamed {
		w.index.Store(now.Index)
	}
	instances := now.instances
	if len(hidden) > 0 {
		instances = slices.SortedFunc(slices.Values(append(hidden, instances...)), events.CompareInstances)
	}
	changes, doubt := events.Diff(w.instances, instances), w.losses.doubt()
	now.nodes = nil
	w.last, w.instances, w.rereadAt = now, instances, time.Now().Add(w.rereadDelay(doubt != nil))

	w.remember(doubt != nil)
	// A change is told, and repeated until the next read. But what is hidden can't be vouched for, and a state that
	// lacks the instances which only the last adapter knew would remove them.
	if doubt != nil && (len(changes) == 0 || len(w.unseen) > 0) {
		c.handler.MarkUnreadable(w.name)
	} else {
		c.handler.Observe(w.name, instances, now.oversized)
	}
	c.trackInstances(w.name, changes)
	w.failing.Store(false)
	c.board.setServiceError(w.name, doubt)
	return nil
}

func (w *serviceWatcher) remember(inDoubt bool) {
	c := w.catalog
	seen := Seen{InDoubt: inDoubt}
	if c.client.HasToken() {
		seen.Spelling, _ = c.spellingOf(w)
		seen.Nodes = sets.List(nodesOf(w.instances).Insert(w.unseen...))
	}
	c.notebook.noteService(w.name, seen)
}

func (w *serviceWatcher) rereadDelay(someHidden bool) time.Duration {
	switch {
	case someHidden:
		return spread(hiddenRereadPeriod)
	case w.rereadAt.IsZero(): // All first reads come together, and the next ones shouldn't.
		return rereadPeriod/4 + rand.N(rereadPeriod)
	}
	return spread(rereadPeriod)
}

// hiddenInstances gives those that a reading lacks only because the token may not read their node or their service.
func (w *serviceWatcher) hiddenInstances(ctx context.Context, now reading) (hidden []events.Instance, err error) {
	c := w.catalog
	if !c.client.HasToken() {
		return nil, nil
	}
	c.mu.Lock()
	suspects := w.suspects
	c.mu.Unlock()
	missing, current := instancesByNode{}, instancesByNode{}
	for _, node := range w.unseen {
		missing[node] = nil
	}
	for _, instance := range w.instances {
		if node := instance.Node.Name; !now.nodes.Has(node) {
			current[node] = append(current[node], instance)
		}
	}
	for _, rows := range append(slices.Clip(suspects), current) {
		maps.Copy(missing, rows)
	}
	maps.DeleteFunc(missing, func(node string, _ []events.Instance) bool { return now.nodes.Has(node) })

	confirm := func() error { return w.losses.confirm(ctx, c.permissions, missing, now.Meta) }
	if len(missing) == 0 {
		err = confirm()
	} else {
		err = c.asReader(ctx, confirm)
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	w.suspects = w.suspects[len(suspects):]
	c.mu.Unlock()
	w.unseen = slices.DeleteFunc(w.unseen, func(node string) bool { return w.losses.hidden[node] == nil })
	for node := range w.losses.hidden {
		hidden = append(hidden, missing[node]...)
	}
	return hidden, nil
}

func (w *serviceWatcher) needs(node string, _ []events.Instance) []consul.Permission {
	spelling, _ := w.catalog.spellingOf(w)
	needs := []consul.Permission{{Resource: consul.ServiceResource, Name: spelling}}
	if node != anyNode {
		needs = append(needs, consul.Permission{Resource: consul.NodeResource, Name: node})
	}
	return needs
}
