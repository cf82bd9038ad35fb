package watch

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

const (
	// auditPeriod is how soon a lost token or permission shows. Neither wakes an open query.
	auditPeriod = 5 * time.Second
	// outageAfter is how long the list must fail before all that was read is in doubt, and is read again afterwards.
	outageAfter = 3 * time.Second
	// limitedAfter is the same for a list that is refused for a rate limit.
	limitedAfter = 10 * time.Second
)

// listReads is the state of the reads of the list from the leader. They go one at a time.
type listReads struct {
	// turn is the lock on the rest. It is held during a read, so waiting for it must end with the context.
	turn  chan struct{}
	began time.Time
	err   error
	// failingSince is when the first read began of those that have failed since the last success.
	failingSince time.Time
	suspended    bool
}

func (c *catalog) watchList(ctx context.Context) {
	watch := blocker{Watcher: c.Watcher, name: "the list of services"}
	for ; ctx.Err() == nil; sleep(ctx, c.listPause()) {
		if pause := time.Until(watch.notBefore); pause > 0 {
			sleep(ctx, min(pause, pollPeriod))
			c.rereadList(ctx)
			continue
		}
		query := watch.query(c.listIndex(), consul.LongestWait)
		reply, err := c.client.Services(ctx, query)
		if ctx.Err() != nil {
			return
		}
		if watch.ended(query, reply.Meta, err) == nil && err == nil && !reply.Lagging && reply.Index > query.After {
			c.apply(ctx, reply, false)
		} else {
			c.rereadList(ctx)
		}
	}
}

// rereadList tries until the leader has confirmed the list. It is false where the context ends first.
func (c *catalog) rereadList(ctx context.Context) bool {
	backoff := retryBackoff
	for since := time.Now(); c.confirmList(ctx, since) != nil; {
		since = time.Now() // A try that another caller begins during the pause will do.
		if !sleep(ctx, backoff.Step()) {
			return false
		}
	}
	return true
}

// confirmList has the leader confirm the list as of some moment after the given one.
func (c *catalog) confirmList(ctx context.Context, since time.Time) error {
	l := &c.list
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if l.began.After(since) {
		return l.err
	}
	l.began = time.Now()
	before := c.listIndex()
	reply, err := c.client.Services(ctx, consul.Query{})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		c.listFailed(err, before == 0)
		return err
	}
	c.notebook.noteOrigin(c.client.Origin())
	wentBack := reply.Index < before
	if wentBack {
		// A snapshot was restored, or Consul was wiped. A query with an old index would sleep through changes.
		logging.FromContext(ctx).Infow("Consul's index went back, so all is read again", "from", before, "to", reply.Index)
		if err := c.client.Interrupt(); err != nil {
			logging.FromContext(ctx).Warnw("Open queries can't be ended", zap.Error(err))
		}
	}
	c.apply(ctx, reply, before == 0 || wentBack || l.suspended)
	l.err, l.failingSince, l.suspended = nil, time.Time{}, false
	c.board.markListed(servicesWatch, l.began)
	c.board.setError(nil)
	return nil
}

// listFailed lets a single failure pass, and bears a rate limit for longer. The caller has the turn.
func (c *catalog) listFailed(err error, neverRead bool) {
	l := &c.list
	again := l.err != nil
	l.err, l.failingSince = err, cmp.Or(l.failingSince, l.began)
	lasted, limited := time.Since(l.failingSince), consul.ReasonOf(err) == consul.ReasonRateLimited
	if lasted > limitedAfter || !limited && lasted > outageAfter {
		c.handler.Suspend()
		l.suspended = true
	}
	if neverRead || l.suspended || again && !limited {
		c.board.setError(err)
	}
}

// listPause keeps steady registrations from having the whole list sent for each of them. It grows with the list's cost.
func (c *catalog) listPause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return min(100*time.Millisecond+time.Duration(len(c.listed))*500*time.Microsecond, time.Second)
}

func (c *catalog) listIndex() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.index
}
