package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// readers bounds the immediate reads of services.
	readers = 8
	// Services that fail are tried again through a few turnstiles. A try that fails keeps its one for a while,
	// so that a thousand of them cost Consul 16 requests a second, and still recover at full speed.
	turnstiles, turnstileTime = 4, 250 * time.Millisecond
)

// catalog follows the list of services, and owns a watcher for each.
type catalog struct {
	*Watcher
	work       sync.WaitGroup
	readers    chan struct{}
	turnstiles chan struct{}
	list       listReads
	sweep      sweep

	mu        sync.Mutex
	index     uint64
	listed    map[string]consul.Listed // the selected ones
	services  map[string]*serviceWatcher
	serviceOf map[string]map[string]string // each instance's service, by node and ID
	budget    budget
}

func newCatalog(w *Watcher) *catalog {
	c := &catalog{
		Watcher: w, readers: make(chan struct{}, readers), turnstiles: make(chan struct{}, turnstiles),
		list: listReads{turn: make(chan struct{}, 1)}, sweep: sweep{wanted: newSignal(), unsure: newSignal()},
		services: map[string]*serviceWatcher{}, serviceOf: map[string]map[string]string{},
	}
	c.budget = newBudget(c.mostWatches)
	return c
}

func (c *catalog) run(ctx context.Context) {
	defer c.work.Wait()
	if !c.rereadList(ctx) {
		return
	}
	c.work.Go(func() { c.watchList(ctx) })
	c.work.Go(func() { c.shareWatches(ctx) })
	for turn := 0; sleep(ctx, auditPeriod) && c.rereadList(ctx); turn++ {
		c.auditOne(turn)
	}
}

// apply takes a list. A name that it lacks isn't removed: its watcher is told to look.
// Afresh means that nothing which was read before can be relied on.
func (c *catalog) apply(ctx context.Context, reply consul.Reply[map[string]consul.Listed], afresh bool) {
	listed := reply.Value
	maps.DeleteFunc(listed, func(name string, entry consul.Listed) bool { return !c.selection.HasService(name, entry) })
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply.Index < c.index && !afresh || ctx.Err() != nil {
		return
	}
	if reply.Index != c.index && c.index != 0 {
		c.wantSweep(behindAfter)
	}
	previous := c.listed
	c.index, c.listed = reply.Index, listed
	same := func(a, b consul.Listed) bool { return a.Spelling == b.Spelling && slices.Equal(a.Tags, b.Tags) }
	if !afresh && maps.EqualFunc(previous, listed, same) {
		return
	}
	names := sets.KeySet(listed)
	c.handler.List(names.Clone().Delete(tooLong(names)...))
	for name, w := range c.services {
		was, is := previous[name], listed[name]
		if is.Spelling != "" {
			w.spelling = is.Spelling
		}
		// A watched service hears of its own changes. One that has lost tags may have had an instance renamed away.
		if !same(was, is) && (!w.watched || is.Spelling == "" || len(is.Tags) < len(was.Tags)) {
			w.refresh()
		} else if afresh {
			w.review()
		}
	}
	for _, name := range sets.List(names) {
		if c.services[name] == nil {
			c.follow(ctx, name, listed[name].Spelling, previous == nil)
		}
	}
	if previous == nil {
		for name, seen := range c.inherited.Services {
			if c.services[name] == nil {
				c.follow(ctx, name, cmp.Or(seen.Spelling, name), true)
			}
		}
	}
}

func tooLong(names sets.Set[string]) []string {
	return slices.DeleteFunc(names.UnsortedList(), func(name string) bool { return len(name) <= events.MaxNameBytes })
}

// follow starts a service's watcher. The caller holds c.mu.
func (c *catalog) follow(ctx context.Context, name, spelling string, atStart bool) *serviceWatcher {
	w := newServiceWatcher(ctx, c, name, spelling, atStart)
	c.services[name], w.watched = w, c.budget.take()
	c.work.Go(func() { w.run(ctx) })
	return w
}

// spellingOf gives the name to ask Consul for, and whether the service is listed.
func (c *catalog) spellingOf(w *serviceWatcher) (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, listed := c.listed[w.name]
	return w.spelling, listed
}

// retire ends a watcher whose service has no instances, unless the service is listed.
func (c *catalog) retire(w *serviceWatcher) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, listed := c.listed[w.name]; listed || len(w.suspects) > 0 || len(w.unseen) > 0 {
		return false
	}
	delete(c.services, w.name)
	c.unwatch(w)
	w.blocker.clearWarning()
	c.board.setServiceError(w.name, nil)
	return true
}

// recheck has a service read again whose instances were removed a while ago. Where the token turns out to lack
// the permission for them, they are offered to be put back, even if the service has gone altogether.
func (c *catalog) recheck(ctx context.Context, old *serviceWatcher, removed instancesByNode, denied bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.services[old.name]
	if w == nil && denied && ctx.Err() == nil {
		w = c.follow(ctx, old.name, old.spelling, false)
	}
	if w == nil {
		return
	}
	if denied {
		w.suspects = append(w.suspects, removed)
	}
	w.review()
}

// trackInstances records which instances a service has gained and lost. An ID that is registered again
// under a new name doesn't wake the old name's watch, so the old name is told to look.
func (c *catalog) trackInstances(service string, changes []events.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		home := c.serviceOf[change.Node][change.ID]
		switch {
		case change.Kind == events.Added:
			if old := c.services[home]; old != nil && home != service {
				old.refresh()
			}
			if c.serviceOf[change.Node] == nil {
				c.serviceOf[change.Node] = map[string]string{}
			}
			c.serviceOf[change.Node][change.ID] = service
		case change.Kind == events.Removed && home == service:
			if delete(c.serviceOf[change.Node], change.ID); len(c.serviceOf[change.Node]) == 0 {
				delete(c.serviceOf, change.Node)
			}
		}
	}
}

// auditOne has each service read from the leader in its turn: the list looks the same without node:read, but no service does.
func (c *catalog) auditOne(turn int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if names := slices.Sorted(maps.Keys(c.services)); len(names) > 0 {
		c.services[names[turn%len(names)]].refresh()
	}
}

// asReader runs a read once there is room for it.
func (c *catalog) asReader(ctx context.Context, read func() error) error {
	select {
	case c.readers <- struct{}{}:
		defer func() { <-c.readers }()
		return read()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// asRetry runs the next try of a service that has failed, in its turn.
func (c *catalog) asRetry(ctx context.Context, try func() error) error {
	select {
	case c.turnstiles <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	leave := func() { <-c.turnstiles }
	timer := time.AfterFunc(turnstileTime, leave)
	err := try()
	if err == nil && timer.Stop() {
		leave()
	}
	return err
}
