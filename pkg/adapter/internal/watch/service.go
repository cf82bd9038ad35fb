package watch

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// rereadPeriod bounds how long a change can hide that moves no index, such as one of permissions.
	rereadPeriod = 2 * time.Minute
	// hiddenRereadPeriod is how often a service with hidden instances is read, to see whether they show again.
	hiddenRereadPeriod = 10 * time.Second
	// maxReadsPerSecond bounds what one restless service can cost Consul.
	maxReadsPerSecond = 20
)

var serviceBackoff = doubling(100*time.Millisecond, 15*time.Second)

// serviceWatcher keeps up with one service. All its reads pass through one goroutine, so none overtakes another.
type serviceWatcher struct {
	catalog *catalog
	name    string
	// atStart means that the first list had it. The status then shows its first read as part of the start.
	atStart bool

	// The catalog's lock guards these. Watched means that it has a blocking query of its own, and otherwise the sweep
	// looks after it. Suspects are instances that were removed, and may only have been hidden.
	spelling     string
	watched      bool
	watchAgainAt time.Time
	suspects     []instancesByNode

	// wanted asks for a read, and granted tells that it has been given a watch.
	wanted, granted     signal
	needLeader, failing atomic.Bool
	// index is that of the last reading which was believed.
	index atomic.Uint64

	// last is that reading, and instances adds to it those that are hidden.
	last      reading
	instances []events.Instance
	// unseen are the nodes on which the last adapter saw instances, until each has shown or is known to have none.
	unseen   []string
	losses   losses[string, []events.Instance]
	rereadAt time.Time

	blocker blocker
	// after is the index to wait for. One from a stream can stay above the leader's.
	after uint64
	// open delivers the answer of the blocking query, while there is one.
	open chan answer
}

type answer struct {
	query consul.Query
	reply instancesReply
	err   error
}

func newServiceWatcher(ctx context.Context, c *catalog, name, spelling string, atStart bool) *serviceWatcher {
	w := &serviceWatcher{
		catalog: c, name: name, atStart: atStart, spelling: spelling, wanted: newSignal(), granted: newSignal(),
		blocker: blocker{Watcher: c.Watcher, name: fmt.Sprintf("the service %.64q", name)},
	}
	w.needLeader.Store(true)
	w.losses.needs = w.needs
	if seen, isInherited := c.inherited.Services[name]; isInherited && atStart && c.client.HasToken() {
		w.inherit(seen)
	}
	w.losses.recheck = func(removed instancesByNode, denied bool) { c.recheck(ctx, w, removed, denied) }
	return w
}

// anyNode stands for the nodes of a service where the memory lacks them.
const anyNode = ""

// inherit needs the catalog's lock.
func (w *serviceWatcher) inherit(seen Seen) {
	w.unseen = slices.Clone(seen.Nodes)
	if _, listed := w.catalog.listed[w.name]; !listed && len(w.unseen) == 0 {
		w.unseen = []string{anyNode}
	}
	if seen.InDoubt {
		w.losses.hidden = map[string]error{}
		for _, node := range w.unseen {
			w.losses.hidden[node] = errFiltered
		}
	}
}

// refresh has the service read from the leader, since it is known to have changed and a follower may lag.
func (w *serviceWatcher) refresh() {
	w.needLeader.Store(true)
	w.wanted.raise()
}

// review has it read from any server.
func (w *serviceWatcher) review() { w.wanted.raise() }

func (w *serviceWatcher) run(ctx context.Context) {
	// Only the blocking query ends with this watcher. Its reads of the list start other watchers, which must go on.
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	pace := rate.NewLimiter(maxReadsPerSecond, maxReadsPerSecond)
	for failures, backoff := 0, serviceBackoff; pace.Wait(ctx) == nil; {
		err := w.try(ctx)
		if ctx.Err() != nil {
			return
		}
		if len(w.instances) == 0 && (err == nil || consul.ReasonOf(err) == consul.ReasonUnreadable) && w.catalog.retire(w) {
			return
		}
		if err == nil {
			failures, backoff = 0, serviceBackoff
			for w.awaitChange(own) {
				if pace.Wait(ctx) != nil {
					return
				}
			}
			continue
		}
		failures++
		w.fail(err, failures)
		select {
		case <-ctx.Done():
		case <-w.wanted:
		case <-time.After(backoff.Step()):
		}
	}
}

func (w *serviceWatcher) try(ctx context.Context) error {
	if w.index.Load() > 0 || !w.atStart {
		w.catalog.board.markDue(w.name, nil)
	}
	if w.failing.Load() {
		return w.catalog.asRetry(ctx, func() error { return w.readAndPublish(ctx) })
	}
	return w.readAndPublish(ctx)
}

// fail stops the service's resyncs. One failure may be a race with a registration, so status tells of the second.
// A rate limit is told of only where it keeps the service waiting for long.
func (w *serviceWatcher) fail(err error, failures int) {
	c := w.catalog
	w.failing.Store(true)
	c.handler.MarkUnreadable(w.name)
	c.noteRefusal(w, err, false)
	if failures > 1 && consul.ReasonOf(err) != consul.ReasonRateLimited {
		c.board.setServiceError(w.name, err)
	} else {
		c.board.markDue(w.name, err)
	}
}

// awaitChange follows the blocking query. It is false where the service has to be read.
func (w *serviceWatcher) awaitChange(ctx context.Context) bool {
	wakeAt := w.rereadAt
	if w.open == nil && time.Now().Before(w.blocker.notBefore) {
		wakeAt = earliest(wakeAt, w.blocker.notBefore)
	} else if w.open == nil && w.catalog.mayOpen(w) {
		w.openQuery(ctx)
	}
	select {
	case got := <-w.open:
		w.open = nil
		return ctx.Err() == nil && w.take(ctx, got)
	case <-w.granted:
		return true
	case <-after(time.Until(wakeAt)):
		return time.Now().Before(w.rereadAt)
	case <-w.wanted:
	case <-ctx.Done():
	}
	return false
}

// openQuery starts a query that outlasts a read, since Consul would go on counting a cancelled one.
func (w *serviceWatcher) openQuery(ctx context.Context) {
	c, open := w.catalog, make(chan answer, 1)
	w.open = open
	spelling, _ := c.spellingOf(w)
	query := w.blocker.query(w.after, c.longestWait())
	query.Filter = c.selection.Filter
	c.work.Go(func() {
		defer c.queryClosed()
		reply, err := c.client.Instances(ctx, spelling, query)
		open <- answer{query, reply, err}
	})
}

// take publishes what a blocking query has brought. It is false where that can't be believed.
func (w *serviceWatcher) take(ctx context.Context, got answer) bool {
	if refusal := w.blocker.ended(got.query, got.reply.Meta, got.err); refusal != nil {
		w.catalog.noteRefusal(w, refusal, true)
	}
	now := w.catalog.selection.reading(got.reply)
	switch {
	// After an error, a wipe or a restore the index may be one that Consul won't reach for long.
	// A restore ends open queries early, with the old index.
	case got.err != nil || now.Index < got.query.After || now.Index == got.query.After && now.Took < got.query.Wait:
		w.after = 0
		return false
	case now.Lagging:
		return false
	case now.Index <= w.index.Load(): // A read has overtaken it, or nothing has happened.
		return now.Index < w.index.Load() || now.equals(w.last)
	}
	w.after = max(w.after, now.Index)
	if now.Index == got.query.After && now.equals(w.last) {
		return true
	}
	w.catalog.board.markDue(w.name, nil)
	if now.Index == got.query.After || !w.canBelieve(now) || w.publish(ctx, now) != nil {
		w.needLeader.Store(true)
		return false
	}
	return true
}
