package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// auditPeriod is how soon a lost token or permission shows. Neither wakes an open query.
	auditPeriod = 5 * time.Second
	// readers bounds the immediate reads of services.
	readers = 8
	// Of the queries that may be open, these aren't for services' own watches: the readers,
	// the sweep, the list's watch and read, and the watches of failing checks and of nodes.
	reservedQueries = readers + sweepers + 4
)

// catalog follows the list of services, and owns a watcher for each.
type catalog struct {
	session
	stop    context.CancelCauseFunc
	work    sync.WaitGroup
	readers chan struct{}
	// moved tells the sweep that some service's instances have changed.
	moved     signal
	sweepOnce sync.Once

	rereadMu    sync.Mutex
	rereadBegan time.Time

	mu          sync.Mutex
	index       uint64
	listed      map[string]consul.Listed // the selected ones
	services    map[string]*serviceWatcher
	serviceOf   map[string]map[string]string // each instance's service, by node and ID
	watchesLeft int
}

func newCatalog(s session) *catalog {
	return &catalog{
		session: s, readers: make(chan struct{}, readers), moved: newSignal(),
		services: map[string]*serviceWatcher{}, serviceOf: map[string]map[string]string{},
		watchesLeft: s.conn.Capacity() - reservedQueries - len(s.resources),
	}
}

func (c *catalog) run(ctx context.Context) error {
	ctx, c.stop = context.WithCancelCause(ctx)
	defer c.work.Wait()
	defer c.stop(nil)
	if err := c.reread(ctx, time.Now()); err != nil {
		return err
	}
	c.setError(ctx, nil)
	c.locked(func() { c.unread.Delete(servicesWatch) })
	c.checkVanished(ctx)
	c.work.Go(func() { c.watchList(ctx) })
	for turn := 0; sleep(ctx, auditPeriod) && c.reread(ctx, time.Now()) == nil; turn++ {
		c.refreshOne(turn)
	}
	return context.Cause(ctx)
}

// checkVanished has the services checked that left the list between two sessions.
func (c *catalog) checkVanished(ctx context.Context) {
	var known []string
	c.locked(func() { known = slices.Collect(maps.Keys(c.seen)) })
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range known {
		if c.services[name] == nil {
			c.follow(ctx, name)
		}
	}
	c.locked(func() {
		maps.DeleteFunc(c.serviceErrors, func(name string, _ error) bool { return c.services[name] == nil })
	})
}

func (c *catalog) watchList(ctx context.Context) {
	for {
		after := c.currentIndex()
		reply, err := c.conn.Services(ctx, consul.Query{After: after, Wait: c.wait()})
		if err == nil && reply.Index > after {
			c.apply(ctx, reply)
		} else if c.reread(ctx, time.Now()) != nil {
			return
		}
		if !sleep(ctx, c.listPause()) {
			return
		}
	}
}

// reread has the leader confirm the list as of some moment since the given one. A failure ends the session.
func (c *catalog) reread(ctx context.Context, since time.Time) error {
	c.rereadMu.Lock()
	defer c.rereadMu.Unlock()
	if c.rereadBegan.After(since) || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.rereadBegan = time.Now()
	before := c.currentIndex()
	reply, err := c.conn.Services(ctx, consul.Query{})
	if err == nil && reply.Index < before {
		err = fmt.Errorf("%w: Consul's index went back from %d to %d", errStartOver, before, reply.Index)
	}
	if err != nil {
		c.stop(err)
		return err
	}
	c.apply(ctx, reply)
	return nil
}

// listPause keeps steady registrations from having the whole list sent for each of them. It grows with the list's cost.
func (c *catalog) listPause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return min(100*time.Millisecond+time.Duration(len(c.listed))*500*time.Microsecond, time.Second)
}

func (c *catalog) currentIndex() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.index
}

// apply takes a list. A name that it lacks isn't removed: its watcher is told to look.
func (c *catalog) apply(ctx context.Context, reply consul.Reply[map[string]consul.Listed]) {
	listed := reply.Value
	maps.DeleteFunc(listed, func(name string, entry consul.Listed) bool { return !c.selection.HasService(name, entry) })
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply.Index < c.index || ctx.Err() != nil {
		return
	}
	c.locked(func() { c.lastRead = time.Now() })
	if reply.Index > c.index && c.index != 0 {
		c.moved.raise()
	}
	previous, first := c.listed, c.index == 0
	c.index, c.listed = reply.Index, listed
	same := func(a, b consul.Listed) bool { return a.Spelling == b.Spelling && slices.Equal(a.Tags, b.Tags) }
	if !first && maps.EqualFunc(previous, listed, same) {
		return
	}
	names := sets.KeySet(listed)
	c.handler.List(names.Clone().Delete(tooLong(names)...))
	for name, f := range c.services {
		// A watched service hears of its own changes. One that has lost tags may have had an instance renamed away.
		if was, is := previous[name], listed[name]; !same(was, is) && (!f.watched || is.Spelling == "" || len(is.Tags) < len(was.Tags)) {
			f.refresh.raise()
		}
	}
	for _, name := range sets.List(names) {
		if c.services[name] == nil {
			c.follow(ctx, name)
		}
	}
}

func tooLong(names sets.Set[string]) []string {
	return slices.DeleteFunc(names.UnsortedList(), func(name string) bool { return len(name) <= events.MaxNameBytes })
}

// follow starts a service's watcher. The caller holds c.mu.
func (c *catalog) follow(ctx context.Context, name string) {
	f := &serviceWatcher{catalog: c, name: name, refresh: newSignal(), watched: c.watchesLeft > 0}
	if c.services[name] = f; f.watched {
		c.watchesLeft--
	} else {
		c.sweepOnce.Do(func() { c.startSweeping(ctx) })
	}
	c.work.Go(func() { f.run(ctx) })
}

// spelling gives the name to ask Consul for, and whether the service is listed.
func (c *catalog) spelling(name string) (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, listed := c.listed[name]; listed {
		return entry.Spelling, true
	}
	return name, false
}

// retire ends a watcher whose service has no instances, unless the service is listed.
func (c *catalog) retire(f *serviceWatcher) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, listed := c.listed[f.name]; listed {
		return false
	}
	if delete(c.services, f.name); f.watched {
		c.watchesLeft++
	}
	c.locked(func() { delete(c.serviceErrors, f.name) })
	return true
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
				old.refresh.raise()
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

// refreshOne has each service read again in its turn: the list looks the same without node:read, but no service does.
func (c *catalog) refreshOne(turn int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if names := slices.Sorted(maps.Keys(c.services)); len(names) > 0 {
		c.services[names[turn%len(names)]].refresh.raise()
	}
}
