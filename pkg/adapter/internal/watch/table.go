package watch

import (
	"context"
	"reflect"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

// reader reads a table of Consul's, such as its nodes.
type reader[K comparable, V any] func(context.Context, consul.Query) (consul.Reply[map[K]V], error)

// table follows one by blocking queries, or by polling while those are refused.
type table[K comparable, V any] struct {
	blocker
	read        reader[K, V]
	longestWait time.Duration
}

// watch hands each reading or error to take, until the context ends. It backs off where take fails.
// Take must not change the rows.
func (t *table[K, V]) watch(ctx context.Context, take func(consul.Reply[map[K]V], error) error) {
	defer t.clearWarning()
	pace := rate.NewLimiter(10, 10)
	var last consul.Reply[map[K]V]
	for backoff := retryBackoff; pace.Wait(ctx) == nil; {
		reply, err := t.next(ctx, last)
		if ctx.Err() != nil {
			return
		}
		if take(reply, err) != nil {
			last = consul.Reply[map[K]V]{}
			sleep(ctx, backoff.Step())
			continue
		}
		last, backoff = reply, retryBackoff
	}
}

// next gives the reading that follows the last, which is zero where there is none to go by.
// It asks the leader only where another server's answer may be older than the last.
func (t *table[K, V]) next(ctx context.Context, last consul.Reply[map[K]V]) (consul.Reply[map[K]V], error) {
	if last.Index == 0 {
		return t.read(ctx, consul.Query{})
	}
	if pause := time.Until(t.notBefore); pause > 0 {
		sleep(ctx, min(pause, pollPeriod))
	} else {
		query := t.query(last.Index, t.longestWait)
		reply, err := t.read(ctx, query)
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		if t.ended(query, reply.Meta, err) == nil && err == nil && !reply.Lagging && reply.Index > last.Index {
			return reply, nil
		}
	}
	// A query that times out gives what it read before it began to wait.
	reply, err := t.read(ctx, consul.Query{Stale: true})
	if err == nil && !reply.Lagging && (reply.Index > last.Index || reply.Index == last.Index && reflect.DeepEqual(reply.Value, last.Value)) {
		return reply, nil
	}
	return t.read(ctx, consul.Query{})
}
