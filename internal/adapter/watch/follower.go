package watch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/wake"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// rereadPeriod bounds how long a change can hide that moves no index, such as one of permissions.
	rereadPeriod = 2 * time.Minute
	// maxReadsPerSecond bounds what one restless service can cost Consul.
	maxReadsPerSecond = 20
)

var (
	doubtBackoff = backoff.Policy{First: 100 * time.Millisecond, Longest: 15 * time.Second}

	errHidden      = &consul.Fault{Reason: consul.ReasonInstancesHidden, Message: "it is listed, but shows no instance: the token lacks node:read"}
	errNameTooLong = &consul.Fault{Reason: consul.ReasonUnreadable, Message: fmt.Sprintf("its name has over %d bytes", events.MaxNameBytes)}
)

// follower keeps up with one service. All its reads pass through one goroutine, so none overtakes another.
type follower struct {
	catalog *catalog
	name    string
	// watched means that it has a blocking query of its own. Otherwise the sweep pokes it.
	watched bool
	poked   wake.Signal
	index   atomic.Uint64

	instances []events.Instance
	// open delivers the answer of the blocking query, while there is one.
	open   chan wakeUp
	waited bool
}

type instancesReply = consul.Reply[[]events.Instance]

type wakeUp struct {
	instancesReply
	after uint64
}

func (f *follower) run(ctx context.Context) {
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	pace := rate.NewLimiter(maxReadsPerSecond, maxReadsPerSecond)
	for failures := 0; pace.Wait(ctx) == nil; {
		reply, err := f.readSurely(ctx)
		if err == nil {
			err = f.confirmLosses(ctx, reply.Value)
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			failures++
			f.doubt(ctx, err, failures)
		} else {
			failures = 0
			f.publish(ctx, reply)
		}
		if len(f.instances) == 0 && (err == nil || consul.ReasonOf(err) == consul.ReasonUnreadable) && f.catalog.retire(f) {
			return
		}
		if err != nil {
			doubtBackoff.Wait(ctx, failures)
			continue
		}
		for f.awaitChange(own) {
			if pace.Wait(ctx) != nil {
				return
			}
		}
	}
}

// awaitChange publishes what the blocking query brings. It is false where only a read from the leader will do:
// after a poke, an error or an empty answer, and when the index stands still or goes back, as after a restore.
func (f *follower) awaitChange(ctx context.Context) bool {
	var reread <-chan time.Time
	if !f.watched {
		reread = time.After(spread(rereadPeriod))
	} else if f.open == nil {
		f.openQuery(ctx)
	}
	select {
	case woke := <-f.open:
		f.open = nil
		if len(woke.Value) == 0 || woke.Index <= max(woke.after, f.index.Load()) || f.confirmLosses(ctx, woke.Value) != nil {
			return false
		}
		f.publish(ctx, woke.instancesReply)
		return len(f.instances) > 0
	case <-f.poked:
	case <-reread:
	case <-ctx.Done():
	}
	return false
}

// openQuery starts a query that outlasts a poke, since Consul would go on counting a cancelled one.
func (f *follower) openQuery(ctx context.Context) {
	c, open := f.catalog, make(chan wakeUp, 1)
	f.open = open
	spelling, _ := c.spelling(f.name)
	query := consul.Query{After: f.index.Load(), Wait: c.wait(), Filter: c.selection.Filter}
	if !f.waited { // All first queries open together, and shouldn't end together.
		query.Wait, f.waited = time.Second+rand.N(query.Wait), true
	}
	c.work.Go(func() {
		reply, _ := c.conn.Instances(ctx, spelling, query) // A failure has no instances, and the read that follows names it.
		open <- wakeUp{instancesReply: reply, after: query.After}
	})
}

// readSurely reads from the leader, and gives no instances only where there really are none.
func (f *follower) readSurely(ctx context.Context) (instancesReply, error) {
	c := f.catalog
	if len(f.name) > events.MaxNameBytes {
		return instancesReply{}, errNameTooLong
	}
	reply, err := f.read(ctx, c.selection.Filter)
	if err != nil || len(reply.Value) > 0 {
		return reply, err
	}
	if c.selection.Filter != "" {
		if unfiltered, err := f.read(ctx, ""); err != nil || len(unfiltered.Value) > 0 {
			return reply, err
		}
	}
	// Nothing is to be seen, which is also how a lost permission looks. Only the list tells the two apart.
	if _, listed := c.spelling(f.name); listed {
		if err := c.reread(ctx, time.Now()); err != nil {
			return reply, err
		}
	}
	if _, listed := c.spelling(f.name); listed {
		return reply, errHidden
	}
	return reply, nil
}

func (f *follower) read(ctx context.Context, filter string) (reply instancesReply, err error) {
	c := f.catalog
	err = c.asReader(ctx, func() error {
		spelling, _ := c.spelling(f.name)
		reply, err = c.conn.Instances(ctx, spelling, consul.Query{Filter: filter})
		return err
	})
	return reply, err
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

func (f *follower) publish(ctx context.Context, reply instancesReply) {
	c := f.catalog
	f.index.Store(reply.Index)
	instances, oversized := c.selection.Instances(reply.Value)
	changes := events.Diff(f.instances, instances)
	if len(changes) > 0 {
		f.instances = instances
	}
	c.tell(func(o *outbox.Outbox, now time.Time) { o.Observe(now, f.name, f.instances, oversized) })
	c.rehome(f.name, changes)
	f.recordSighting()
	c.note(func() {
		logChange(ctx, events.Escape(f.name), c.doubts[f.name], nil)
		delete(c.doubts, f.name)
	})
}

// doubt stops the service's repeats. One failure may be a race with a registration, so status tells of the second.
func (f *follower) doubt(ctx context.Context, err error, failures int) {
	c := f.catalog
	c.tell(func(o *outbox.Outbox, _ time.Time) { o.Doubt(f.name) })
	if failures > 1 {
		c.note(func() {
			logChange(ctx, events.Escape(f.name), c.doubts[f.name], err)
			c.doubts[f.name] = err
		})
	}
}
