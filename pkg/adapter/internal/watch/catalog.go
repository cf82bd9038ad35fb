package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// readers bounds the immediate reads of services.
	readers = 8
	// reservedQueries are open for other ends than services' own watches: the readers, the sweep, the list's watch and
	// read, and the watches of failing checks and of nodes.
	reservedQueries = readers + sweepers + 4
	// Services that fail are read again through a few turnstiles. A read that fails keeps its one for a while,
	// so that a thousand of them cost Consul 16 requests a second, and still recover at full speed.
	turnstiles    = 4
	turnstileTime = 250 * time.Millisecond
)

// catalog has a service for each name that is listed, or that has instances, and tells each when it must look.
// Only a service itself decides that it is gone.
type catalog struct {
	*env
	selection           selection
	list                *serviceList
	budget              *budget
	sweep               *sweep
	readers, turnstiles turns
	work                sync.WaitGroup

	mu sync.Mutex
	// listed is nil before the first list.
	listed   listedServices
	services map[string]*service
	// serviceOf holds each instance's service, by node and ID.
	serviceOf map[string]map[string]string
}

// newCatalog takes the number of requests that others may have open.
func newCatalog(e *env, nodes *table[string, events.Node], otherRequests int) *catalog {
	c := &catalog{
		env:        e,
		selection:  newSelection(e.watches.Services),
		budget:     newBudget(e, reservedQueries+otherRequests),
		readers:    make(turns, readers),
		turnstiles: make(turns, turnstiles),
		services:   map[string]*service{},
		serviceOf:  map[string]map[string]string{},
	}
	c.list = newServiceList(e, c)
	c.sweep = newSweep(e, c, nodes)
	return c
}

func (c *catalog) run(ctx context.Context) {
	defer c.work.Wait()
	c.work.Go(func() { c.sweep.run(ctx) })
	c.work.Go(func() {
		for clock.Sleep(ctx, time.Second) {
			c.sweep.setNeeded(c.budget.share(time.Now()))
		}
	})
	c.work.Go(func() {
		for turn := 0; clock.Sleep(ctx, auditPeriod); turn++ {
			c.audit(turn)
		}
	})
	c.list.follower.run(ctx)
}

// audit has each service read from the leader in its turn: the list looks the same without node:read, but no service does.
func (c *catalog) audit(turn int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.services) > 0 && !c.list.follower.failing.Load() {
		names := slices.Sorted(maps.Keys(c.services))
		c.services[names[turn%len(names)]].follower.refresh()
	}
}

// apply takes a list. Afresh means that nothing which was read before can be relied on.
func (c *catalog) apply(ctx context.Context, listed listedServices, afresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	previous := c.listed
	c.listed = listed
	for name, s := range c.services {
		was := previous[name]
		is, isListed := listed[name]
		if isListed {
			s.spelling = is.Spelling
		}
		// A watched service hears of its own changes. One that has lost tags may have had an instance renamed away.
		if !was.Equal(is) && (!s.isWatched() || !isListed || len(is.Tags) < len(was.Tags)) {
			s.follower.refresh()
		} else if afresh {
			s.follower.review()
		}
	}
	var added []string
	for name := range listed {
		if c.services[name] == nil {
			added = append(added, name)
		}
	}
	slices.Sort(added)
	atStart := previous == nil
	for _, name := range added {
		c.follow(ctx, name, listed[name].Spelling, atStart)
	}
	if atStart {
		for name, seen := range c.inherited.Services {
			if c.services[name] == nil {
				c.follow(ctx, name, cmp.Or(seen.Spelling, name), true)
			}
		}
	}
}

// follow starts a service. The caller holds c.mu.
func (c *catalog) follow(ctx context.Context, name, spelling string, atStart bool) *service {
	s := newService(c, name, spelling, atStart)
	if seen, ok := c.inherited.Services[name]; ok && atStart && c.client.HasToken() {
		_, isListed := c.listed[name]
		s.inherit(seen, isListed)
	}
	s.rows.recheck = func(removed instancesByNode, denied bool) { c.recheck(ctx, s, removed, denied) }
	own, stop := context.WithCancel(ctx)
	s.stop = stop
	c.services[name] = s
	c.work.Go(func() { s.follower.run(own) })
	return s
}

// lookUp gives the name to ask Consul for, and whether the service is listed.
func (c *catalog) lookUp(s *service) (spelling string, listed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, listed = c.listed[s.name]
	return s.spelling, listed
}

// retire ends a service that has no instances, unless it is listed or may be about to get some back.
func (c *catalog) retire(s *service) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, listed := c.listed[s.name]; listed || s.rows.hasSuspects() {
		return false
	}
	delete(c.services, s.name)
	s.follower.slot.release()
	s.stop()
	c.board.setServiceError(s.name, nil)
	return true
}

// recheck has a service read again whose instances were removed a while ago. Where the token turns out to lack
// the permission for them, they are offered to be put back, even if the service has gone altogether.
func (c *catalog) recheck(ctx context.Context, old *service, removed instancesByNode, denied bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.services[old.name]
	if s == nil && denied && ctx.Err() == nil {
		s = c.follow(ctx, old.name, old.spelling, false)
	}
	if s == nil {
		return
	}
	if denied {
		s.rows.suspect(removed)
	}
	s.follower.review()
}

// trackInstances records which instances a service has gained and lost. An ID that is registered again
// under a new name doesn't wake the old name's watch, so the old name is told to look.
func (c *catalog) trackInstances(name string, changes []events.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		home := c.serviceOf[change.Node][change.ID]
		switch {
		case change.Kind == events.Added:
			if old := c.services[home]; old != nil && home != name {
				old.follower.refresh()
			}
			if c.serviceOf[change.Node] == nil {
				c.serviceOf[change.Node] = map[string]string{}
			}
			c.serviceOf[change.Node][change.ID] = name
		case change.Kind == events.Removed && home == name:
			delete(c.serviceOf[change.Node], change.ID)
			if len(c.serviceOf[change.Node]) == 0 {
				delete(c.serviceOf, change.Node)
			}
		}
	}
}

// unwatched gives the services that have no watch.
func (c *catalog) unwatched() []*service {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(c.services)), (*service).isWatched)
}

// servicesOn gives the names of those that have an instance on a node.
func (c *catalog) servicesOn(node string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.serviceOf[node]))
}

// refreshUnwatched takes services that have changed. Those with a watch hear of that by themselves.
func (c *catalog) refreshUnwatched(names ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range names {
		if s := c.services[name]; s != nil && !s.isWatched() {
			s.follower.refresh()
		}
	}
}
