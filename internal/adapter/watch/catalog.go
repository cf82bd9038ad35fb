package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/wake"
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

// catalog follows the list of services, and owns a follower for each.
type catalog struct {
	session
	stop    context.CancelCauseFunc
	work    sync.WaitGroup
	readers chan struct{}
	// moved tells the sweep that some service's instances have changed.
	moved     wake.Signal
	sweepOnce sync.Once

	rereadMu    sync.Mutex
	rereadBegan time.Time

	mu          sync.Mutex
	index       uint64
	listed      map[string]consul.Listed // the selected ones
	followers   map[string]*follower
	homes       map[string]map[string]string // each instance's service, by node and ID
	watchesLeft int
}

func newCatalog(s session) *catalog {
	return &catalog{
		session: s, readers: make(chan struct{}, readers), moved: wake.New(),
		followers: map[string]*follower{}, homes: map[string]map[string]string{},
		watchesLeft: s.conn.Capacity() - reservedQueries - len(s.feeds),
	}
}

func (c *catalog) run(ctx context.Context) error {
	ctx, c.stop = context.WithCancelCause(ctx)
	defer c.work.Wait()
	defer c.stop(nil)
	if err := c.reread(ctx, time.Now()); err != nil {
		return err
	}
	c.setFault(ctx, nil)
	c.note(func() { c.unread.Delete(servicesWatch) })
	c.followVanished(ctx)
	c.work.Go(func() { c.watchList(ctx) })
	for turn := 0; backoff.Sleep(ctx, auditPeriod) && c.reread(ctx, time.Now()) == nil; turn++ {
		c.pokeOne(turn)
	}
	return context.Cause(ctx)
}

// followVanished has the services checked that left the list between two sessions.
func (c *catalog) followVanished(ctx context.Context) {
	var known []string
	c.tell(func(o *outbox.Outbox, _ time.Time) { known = o.Known() })
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range known {
		if c.followers[name] == nil {
			c.follow(ctx, name)
		}
	}
	c.note(func() { maps.DeleteFunc(c.doubts, func(name string, _ error) bool { return c.followers[name] == nil }) })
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
		if !backoff.Sleep(ctx, c.listPause()) {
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

// apply takes a list. A name that it lacks isn't removed: its follower is told to look.
func (c *catalog) apply(ctx context.Context, reply consul.Reply[map[string]consul.Listed]) {
	listed := reply.Value
	maps.DeleteFunc(listed, func(name string, entry consul.Listed) bool { return !c.selection.HasService(name, entry) })
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply.Index < c.index || ctx.Err() != nil {
		return
	}
	c.note(func() { c.lastRead = time.Now() })
	if reply.Index > c.index && c.index != 0 {
		c.moved.Raise()
	}
	previous, first := c.listed, c.index == 0
	c.index, c.listed = reply.Index, listed
	same := func(a, b consul.Listed) bool { return a.Spelling == b.Spelling && slices.Equal(a.Tags, b.Tags) }
	if !first && maps.EqualFunc(previous, listed, same) {
		return
	}
	names := sets.KeySet(listed)
	c.tell(func(o *outbox.Outbox, now time.Time) {
		o.List(now, names.Clone().Delete(tooLong(names)...))
	})
	for name, f := range c.followers {
		// A watched service hears of its own changes. One that has lost tags may have had an instance renamed away.
		if was, is := previous[name], listed[name]; !same(was, is) && (!f.watched || is.Spelling == "" || len(is.Tags) < len(was.Tags)) {
			f.poked.Raise()
		}
	}
	for _, name := range sets.List(names) {
		if c.followers[name] == nil {
			c.follow(ctx, name)
		}
	}
}

func tooLong(names sets.Set[string]) []string {
	return slices.DeleteFunc(names.UnsortedList(), func(name string) bool { return len(name) <= events.MaxNameBytes })
}

// follow starts a service's follower. The caller holds c.mu.
func (c *catalog) follow(ctx context.Context, name string) {
	f := &follower{catalog: c, name: name, poked: wake.New(), watched: c.watchesLeft > 0}
	if c.followers[name] = f; f.watched {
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

// retire ends a follower whose service has no instances, unless the service is listed.
func (c *catalog) retire(f *follower) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, listed := c.listed[f.name]; listed {
		return false
	}
	if delete(c.followers, f.name); f.watched {
		c.watchesLeft++
	}
	c.note(func() { delete(c.doubts, f.name) })
	return true
}

// rehome records which instances a service has gained and lost. An ID that is registered again
// under a new name doesn't wake the old name's watch, so the old name is told to look.
func (c *catalog) rehome(service string, changes []events.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		home := c.homes[change.Node][change.ID]
		switch {
		case change.Kind == events.Added:
			if old := c.followers[home]; old != nil && home != service {
				old.poked.Raise()
			}
			if c.homes[change.Node] == nil {
				c.homes[change.Node] = map[string]string{}
			}
			c.homes[change.Node][change.ID] = service
		case change.Kind == events.Removed && home == service:
			if delete(c.homes[change.Node], change.ID); len(c.homes[change.Node]) == 0 {
				delete(c.homes, change.Node)
			}
		}
	}
}

// pokeOne has each service read again in its turn: the list looks the same without node:read, but no service does.
func (c *catalog) pokeOne(turn int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if names := slices.Sorted(maps.Keys(c.followers)); len(names) > 0 {
		c.followers[names[turn%len(names)]].poked.Raise()
	}
}
