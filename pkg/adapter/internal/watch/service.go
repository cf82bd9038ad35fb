package watch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// rereadPeriod bounds how long a change can hide that moves no index, such as one of permissions.
	rereadPeriod = 2 * time.Minute
	// maxReadsPerSecond bounds what one restless service can cost Consul.
	maxReadsPerSecond = 20
)

var (
	serviceBackoff = doubling(100*time.Millisecond, 15*time.Second)

	errHidden      = &consul.Error{Reason: consul.ReasonInstancesHidden, Message: "it is listed, but shows no instance: the token lacks node:read"}
	errNameTooLong = &consul.Error{Reason: consul.ReasonUnreadable, Message: fmt.Sprintf("its name has over %d bytes", events.MaxNameBytes)}
)

// watcher keeps up with one service. All its reads pass through one goroutine, so none overtakes another.
type serviceWatcher struct {
	catalog *catalog
	name    string
	// watched means that it has a blocking query of its own. Otherwise the sweep has it refreshed.
	watched bool
	refresh signal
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

func (w *serviceWatcher) run(ctx context.Context) {
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	pace := rate.NewLimiter(maxReadsPerSecond, maxReadsPerSecond)
	for failures, backoff := 0, serviceBackoff; pace.Wait(ctx) == nil; {
		reply, err := readSurely(ctx, w, w.name, w.catalog.selection.Filter)
		if err == nil {
			err = w.confirmLosses(ctx, reply.Value)
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			failures++
			w.fail(ctx, err, failures)
		} else {
			failures, backoff = 0, serviceBackoff
			w.publish(ctx, reply)
		}
		if len(w.instances) == 0 && (err == nil || consul.ReasonOf(err) == consul.ReasonUnreadable) && w.catalog.retire(w) {
			return
		}
		if err != nil {
			sleep(ctx, backoff.Step())
			continue
		}
		for w.awaitChange(own) {
			if pace.Wait(ctx) != nil {
				return
			}
		}
	}
}

// awaitChange publishes what the blocking query brings. It is false where only a read from the leader will do:
// after a refresh, an error or an empty answer, and when the index stands still or goes back, as after a restore.
func (w *serviceWatcher) awaitChange(ctx context.Context) bool {
	var reread <-chan time.Time
	if !w.watched {
		reread = time.After(spread(rereadPeriod))
	} else if w.open == nil {
		w.openQuery(ctx)
	}
	select {
	case woke := <-w.open:
		w.open = nil
		if len(woke.Value) == 0 || woke.Index <= max(woke.after, w.index.Load()) || w.confirmLosses(ctx, woke.Value) != nil {
			return false
		}
		w.publish(ctx, woke.instancesReply)
		return len(w.instances) > 0
	case <-w.refresh:
	case <-reread:
	case <-ctx.Done():
	}
	return false
}

// openQuery starts a query that outlasts a refresh, since Consul would go on counting a cancelled one.
func (w *serviceWatcher) openQuery(ctx context.Context) {
	c, open := w.catalog, make(chan wakeUp, 1)
	w.open = open
	spelling, _ := c.spelling(w.name)
	query := consul.Query{After: w.index.Load(), Wait: c.wait(), Filter: c.selection.Filter}
	if !w.waited { // All first queries open together, and shouldn't end together.
		query.Wait, w.waited = time.Second+rand.N(query.Wait), true
	}
	c.work.Go(func() {
		reply, _ := c.conn.Instances(ctx, spelling, query) // A failure has no instances, and the read that follows names it.
		open <- wakeUp{instancesReply: reply, after: query.After}
	})
}

// serviceReader reads one service from the leader.
type serviceReader interface {
	read(ctx context.Context, filter string) (instancesReply, error)
	isStillListed(context.Context) (bool, error)
}

// readSurely gives no instances only where there really are none.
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
	if _, listed := w.catalog.spelling(w.name); !listed {
		return false, nil
	}
	err := w.catalog.reread(ctx, time.Now())
	_, listed := w.catalog.spelling(w.name)
	return listed, err
}

func (w *serviceWatcher) read(ctx context.Context, filter string) (reply instancesReply, err error) {
	c := w.catalog
	err = c.asReader(ctx, func() error {
		spelling, _ := c.spelling(w.name)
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

func (w *serviceWatcher) publish(ctx context.Context, reply instancesReply) {
	c := w.catalog
	w.index.Store(reply.Index)
	instances, oversized := c.selection.Instances(reply.Value)
	changes := events.Diff(w.instances, instances)
	if len(changes) > 0 {
		w.instances = instances
	}
	c.handler.Observe(w.name, w.instances, oversized)
	c.trackInstances(w.name, changes)
	w.recordSeen(oversized)
	c.locked(func() {
		logChange(ctx, events.Escape(w.name), c.serviceErrors[w.name], nil)
		delete(c.serviceErrors, w.name)
	})
}

// fail stops the service's resyncs. One failure may be a race with a registration, so status tells of the second.
func (w *serviceWatcher) fail(ctx context.Context, err error, failures int) {
	c := w.catalog
	c.handler.MarkUnreadable(w.name)
	if failures > 1 {
		c.locked(func() {
			logChange(ctx, events.Escape(w.name), c.serviceErrors[w.name], err)
			c.serviceErrors[w.name] = err
		})
	}
}
