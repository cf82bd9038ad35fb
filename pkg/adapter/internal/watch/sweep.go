package watch

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// On HTTP/1.1 each watch takes a connection, and there are too few for a big catalog. Three watches then stand in
// for the services that have none: that of the list, that of the checks that aren't passing, and that of the nodes.

const sweepers = 6

func (c *catalog) startSweeping(ctx context.Context) {
	c.work.Go(func() { c.sweepWhenMoved(ctx) })
	c.work.Go(func() {
		failing := func(ctx context.Context, query consul.Query) (consul.Reply[map[consul.CheckKey]consul.Check], error) {
			query.Filter = `Status != "passing"`
			return c.conn.Checks(ctx, query)
		}
		refreshOnChange(ctx, c, failing, func(a, b consul.Check) bool { return a == b }, func(key consul.CheckKey, check consul.Check) {
			if check.Service != "" {
				c.refreshUnwatched(check.Service)
			} else {
				c.refreshNode(key.Node)
			}
		})
	})
	c.work.Go(func() {
		refreshOnChange(ctx, c, c.conn.Nodes, events.Node.Equal, func(name string, _ events.Node) { c.refreshNode(name) })
	})
}

// refreshOnChange watches a table, and calls refresh with c.mu held for each row that comes, goes or changes.
func refreshOnChange[K comparable, V any](ctx context.Context, c *catalog, read reader[K, V], equal func(a, b V) bool, refresh func(K, V)) {
	var known map[K]V
	watchTable(ctx, c.wait, read, func(reply consul.Reply[map[K]V], err error) error {
		if err != nil {
			return err
		}
		if known == nil {
			c.moved.raise() // for what changed between a service's first read and this one
		}
		c.mu.Lock()
		defer c.mu.Unlock()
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
		known = reply.Value
		return nil
	})
}

func (c *catalog) refreshNode(node string) {
	for _, service := range c.serviceOf[node] {
		c.refreshUnwatched(service)
	}
}

func (c *catalog) refreshUnwatched(service string) {
	if f := c.services[service]; f != nil && !f.watched {
		f.refresh.raise()
	}
}

// sweepWhenMoved finds the services that have changed, since the list's index tells only that some have.
func (c *catalog) sweepWhenMoved(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.moved:
		}
		began := time.Now()
		var probes errgroup.Group
		probes.SetLimit(sweepers)
		for _, f := range c.unwatched() {
			probes.Go(func() error {
				spelling, _ := c.spelling(f.name)
				if index, err := c.conn.InstancesIndex(ctx, spelling); err != nil || index != f.index.Load() {
					f.refresh.raise()
				}
				return nil
			})
		}
		_ = probes.Wait()
		sleep(ctx, time.Since(began)/2) // Consul gets a rest under steady churn.
	}
}

func (c *catalog) unwatched() (services []*serviceWatcher) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.services {
		if !f.watched {
			services = append(services, f)
		}
	}
	return services
}
