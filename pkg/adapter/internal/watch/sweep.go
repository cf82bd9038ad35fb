package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// On HTTP/1.1 each watch takes a connection, and there are too few for a big catalog. Three watches then stand in
// for the services that have none: that of the list, that of the checks that aren't passing, and that of the nodes.

const (
	sweepers = 6
	// While checks or nodes can't be read, every service is polled this often, and the source is in doubt past the deadline.
	blindPeriod, blindDeadline = 4 * time.Second, 10 * time.Second
)

// sweep is the state of the search for changes among the services that have no watch. The catalog's lock guards it.
type sweep struct {
	running bool
	// wanted asks for a pass, and unsure for a second look, which can wait.
	wanted, unsure signal
	// due is the deadline of the next pass, and passDue that of the one under way. They are zero where there is none.
	due, passDue time.Time
	// blind counts the tables that can't be read.
	blind int
}

// startSweep gives the function that stops it.
func (c *catalog) startSweep(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	c.editSweep(func() {
		c.sweep.running = true
		c.wantSweep(behindAfter)
	})
	work.Go(func() { c.sweepWhenWanted(ctx) })
	// The list of a peer's services moves with their health and their nodes.
	if !c.permissions.imported {
		work.Go(func() {
			failing := func(ctx context.Context, query consul.Query) (consul.Reply[map[consul.CheckKey]consul.Check], error) {
				query.Filter = `Status != "passing"`
				return c.client.Checks(ctx, query)
			}
			refreshOnChange(ctx, c, "the failing checks", failing, func(a, b consul.Check) bool { return a == b }, func(key consul.CheckKey, check consul.Check) {
				if check.Service != "" {
					c.refreshUnwatched(check.Service)
				} else {
					c.refreshNode(key.Node)
				}
			})
		})
		work.Go(func() {
			refreshOnChange(ctx, c, "the nodes", c.client.Nodes, events.Node.Equal, func(name string, _ events.Node) { c.refreshNode(name) })
		})
	}
	return func() {
		cancel()
		work.Wait()
		c.editSweep(func() { c.sweep = sweep{wanted: c.sweep.wanted, unsure: c.sweep.unsure} })
	}
}

func (c *catalog) editSweep(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.postSweepDue()
}

// wantSweep asks for a pass that ends within some time. The caller holds c.mu.
func (c *catalog) wantSweep(within time.Duration) {
	if c.sweep.running {
		c.sweep.due = earliest(c.sweep.due, time.Now().Add(within))
		c.sweep.wanted.raise()
		c.postSweepDue()
	}
}

func (c *catalog) postSweepDue() {
	due := earliest(c.sweep.due, c.sweep.passDue)
	c.board.edit(func() { c.board.sweepDue = due })
}

// earliest takes zero for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// refreshOnChange watches a table, and calls refresh with c.mu held for each row that comes, goes or changes.
func refreshOnChange[K comparable, V any](ctx context.Context, c *catalog, name string, read reader[K, V], equal func(a, b V) bool, refresh func(K, V)) {
	warning := "reading " + name
	defer c.board.setWarning(warning, nil)
	var known map[K]V
	var knownAt uint64
	failed, blind := false, false
	goBlind := func(err error) {
		if !blind {
			blind = true
			c.sweep.blind++
			c.wantSweep(blindDeadline)
			c.board.setWarning(warning, consul.Errorf(consul.ReasonPolling, "%s can't be read, so services without a watch are polled: %v", name, err))
		}
	}
	// A read that hangs is tried in other ways before it counts as failed, which would take too long.
	timedRead := func(ctx context.Context, query consul.Query) (consul.Reply[map[K]V], error) {
		reply, err := read(ctx, query)
		if err != nil && reply.Took > query.Wait+blindPeriod {
			c.editSweep(func() { goBlind(err) })
		}
		return reply, err
	}
	watched := table[K, V]{blocker: blocker{Watcher: c.Watcher, name: name}, read: timedRead, longestWait: consul.LongestWait}
	watched.watch(ctx, func(reply consul.Reply[map[K]V], err error) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil {
			if failed {
				goBlind(err)
			}
			failed = true
			return err
		}
		if blind {
			c.sweep.blind--
			c.board.setWarning(warning, nil)
		}
		if known == nil || blind {
			c.wantSweep(behindAfter) // for what changed between a service's last read and this one
		}
		for key, was := range known {
			if is, ok := reply.Value[key]; !ok || !equal(was, is) {
				refresh(key, was)
			}
		}
		for key, is := range reply.Value {
			if _, ok := known[key]; !ok && known != nil {
				refresh(key, is)
			}
		}
		// A row can change and change back between two readings, and a service have been read just then.
		if known != nil && c.anyUnwatchedBetween(knownAt, reply.Index) {
			c.sweep.unsure.raise()
		}
		known, knownAt, failed, blind = reply.Value, reply.Index, false, false
		return nil
	})
}

func (c *catalog) anyUnwatchedBetween(after, before uint64) bool {
	for _, w := range c.services {
		if index := w.index.Load(); !w.watched && after < index && index < before {
			return true
		}
	}
	return false
}

func (c *catalog) refreshNode(node string) {
	for _, service := range c.serviceOf[node] {
		c.refreshUnwatched(service)
	}
	if c.selection.Filter != "" { // It may now match instances that nobody has seen.
		c.wantSweep(behindAfter)
	}
}

func (c *catalog) refreshUnwatched(service string) {
	if w := c.services[service]; w != nil && !w.watched {
		w.refresh()
	}
}

// sweepWhenWanted finds the services that have changed, since the list's index tells only that some have.
// A second look follows the last pass, whose answers may have come from a server that didn't have the change yet.
func (c *catalog) sweepWhenWanted(ctx context.Context) {
	var secondLook <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.sweep.wanted:
			c.pass(ctx)
			secondLook = after(consul.MaxLag)
		case <-c.sweep.unsure:
			if secondLook == nil {
				secondLook = after(consul.MaxLag)
			}
		case <-secondLook:
			secondLook = nil
			c.probeUnwatched(ctx, c.sweep.wanted.isRaised)
		}
	}
}

func (c *catalog) pass(ctx context.Context) {
	began, blind := time.Now(), false
	c.editSweep(func() {
		c.sweep.passDue, c.sweep.due = c.sweep.due, time.Time{}
		if blind = c.sweep.blind > 0; blind {
			c.wantSweep(blindDeadline)
		}
	})
	c.probeUnwatched(ctx, func() bool { return false })
	c.editSweep(func() { c.sweep.passDue = time.Time{} })
	rest := time.Since(began) / 2 // Consul gets a rest under steady churn.
	if blind {
		rest = max(rest, blindPeriod-time.Since(began))
	}
	sleep(ctx, rest)
}

func (c *catalog) probeUnwatched(ctx context.Context, giveUp func() bool) {
	c.mu.Lock()
	services := slices.DeleteFunc(slices.Collect(maps.Values(c.services)), func(w *serviceWatcher) bool { return w.watched })
	c.mu.Unlock()
	var probes sync.WaitGroup
	for first := range sweepers {
		probes.Go(func() {
			for i := first; i < len(services) && ctx.Err() == nil && !giveUp(); i += sweepers {
				c.probe(ctx, services[i])
			}
		})
	}
	probes.Wait()
}

// probe compares a service's index. Where it fails, the read that follows names the cause in the status.
func (c *catalog) probe(ctx context.Context, w *serviceWatcher) {
	if w.failing.Load() {
		return // It is being tried again anyway.
	}
	spelling, _ := c.spellingOf(w)
	if reply, err := c.client.InstancesMeta(ctx, spelling); ctx.Err() == nil && (err != nil || reply.Lagging || reply.Index != w.index.Load()) {
		w.refresh()
	}
}
