package watch

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

// Of the queries that may be open, these aren't for services' own watches: the readers,
// the sweep, the list's watch and read, and the watches of failing checks and of nodes.
const reservedQueries = readers + sweepers + 4

func (c *catalog) mostWatches() int {
	return min(c.client.Capacity()-reservedQueries-len(c.resources)-c.queries.requestsAtOnce(), cmp.Or(int(c.watches.Consul.MaxWatches), math.MaxInt))
}

// shareWatches hands out the watches that are free, and has the sweep run while some service has none.
func (c *catalog) shareWatches(ctx context.Context) {
	var stopSweep func()
	for ; ctx.Err() == nil; sleep(ctx, time.Second) {
		switch unwatched := c.grantWatches(time.Now()); {
		case unwatched > 0 && stopSweep == nil:
			stopSweep = c.startSweep(ctx)
		case unwatched == 0 && stopSweep != nil:
			stopSweep()
			stopSweep = nil
		}
	}
	if stopSweep != nil {
		stopSweep()
	}
}

// grantWatches gives the number of services that need the sweep.
func (c *catalog) grantWatches(now time.Time) (unwatched int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget.adjust(now)
	unwatched = len(c.services) - c.budget.held
	if unwatched > 0 {
		free := c.budget.free()
		for _, w := range c.services {
			switch {
			case w.watched || now.Before(w.watchAgainAt):
			case free > 0 && c.budget.take():
				w.watched, free = true, free-1
				w.granted.raise()
			case !w.watchAgainAt.IsZero(): // It isn't for its refusals any more that it has no watch.
				w.watchAgainAt = time.Time{}
				w.blocker.clearWarning()
			}
		}
	}
	c.board.setWarning("watches", c.budget.warning(len(c.services)-c.budget.held))
	return unwatched
}

// mayOpen counts a query as open, unless the service has no watch or must give it up.
func (c *catalog) mayOpen(w *serviceWatcher) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if w.watched && c.budget.free() < 0 {
		c.unwatch(w)
		w.review() // for a change that the sweep left to its watch
	}
	if w.watched {
		c.budget.open++
	}
	return w.watched
}

func (c *catalog) longestWait() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.budget.isOnTrial() {
		return trialWait
	}
	return consul.LongestWait
}

func (c *catalog) queryClosed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget.open--
}

// noteRefusal tells the budget of a failure, and leaves a service to the sweep while its blocking queries are refused.
func (c *catalog) noteRefusal(w *serviceWatcher, err error, blocking bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.client.IsPacedOut(err) {
		c.budget.noteRefusal(w.name, err, blocking)
	}
	if blocking && w.blocker.isPolling() {
		c.unwatch(w)
		w.watchAgainAt = w.blocker.notBefore
	}
}

// unwatch takes a service's watch, if it has one. The caller holds c.mu.
func (c *catalog) unwatch(w *serviceWatcher) {
	if w.watched {
		w.watched = false
		c.budget.held--
	}
}
