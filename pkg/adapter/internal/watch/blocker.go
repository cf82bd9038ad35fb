package watch

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

const (
	// shortestWait is the least that a query is asked to wait. One that ends sooner with no news was refused.
	shortestWait = 2 * time.Second
	// plainWait is the longest wait on HTTP/1.1, where Consul counts a cancelled query's connection until its wait is over.
	plainWait = 37 * time.Second
	// pollAfter is the number of refusals in a row at which a watch turns to polling.
	pollAfter = 3
)

var (
	refusalBackoff = clock.Doubling(200*time.Millisecond, time.Minute)

	errNotBlocking = errors.New("the query returns at once although nothing has changed")
)

// blocker times the blocking queries of one follower, and backs off while they are refused.
//
// After a few refusals in a row it is polling, and warns of that. It stops as soon as a query has stayed open.
type blocker struct {
	*env
	// name is what the warning calls the watch.
	name     string
	refusals int
	backoff  wait.Backoff
	// notBefore is when the next query may be opened.
	notBefore time.Time
	opened    bool
	// accepted takes the warning back once a query has stayed open.
	accepted *time.Timer
}

// query gives the next one to open. Its outcome must go to ended.
func (b *blocker) query(after uint64, longest time.Duration) consul.Query {
	if !b.client.Multiplexed() {
		longest = min(longest, plainWait)
	}
	query := consul.Query{After: after, Wait: b.waits.next(time.Now(), longest, !b.opened)}
	b.opened = true
	if b.isPolling() {
		b.accepted = time.AfterFunc(shortestWait, b.clearWarning)
	}
	return query
}

// ended gives the cause where the query was refused, and otherwise nil.
func (b *blocker) ended(query consul.Query, reply consul.Meta, err error) (refusal error) {
	if b.accepted != nil {
		b.accepted.Stop()
	}
	early := reply.Took < shortestWait
	switch {
	case errors.Is(err, consul.ErrInterrupted):
		return nil
	case err == nil && early && reply.Index <= query.After:
		err = errNotBlocking
	case err == nil || !early && reply.Took < query.Wait:
		b.waits.observe(time.Now(), reply.Took, err != nil)
		if b.isPolling() {
			b.clearWarning()
		}
		b.refusals = 0
		return nil
	}
	if b.refusals == 0 {
		b.backoff = refusalBackoff
	}
	b.refusals++
	b.notBefore = time.Now().Add(b.backoff.Step())
	if b.isPolling() {
		b.board.setWarning(b.name, consul.Errorf(consul.ReasonPolling, "a blocking query for %s fails, so Consul is polled instead: %v", b.name, err))
	}
	return err
}

func (b *blocker) isPolling() bool { return b.refusals >= pollAfter }

// pollsUntil is zero unless it is polling.
func (b *blocker) pollsUntil() time.Time {
	if b.isPolling() {
		return b.notBefore
	}
	return time.Time{}
}

func (b *blocker) clearWarning() { b.board.setWarning(b.name, nil) }
