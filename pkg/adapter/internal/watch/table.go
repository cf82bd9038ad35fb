package watch

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

// reader reads a table of Consul's, such as its nodes.
type reader[K comparable, V any] func(context.Context, consul.Query) (consul.Reply[map[K]V], error)

// watchTable hands each reading or error to take, until the context ends. It backs off where take fails.
// An answer whose index hasn't grown may be old, so the leader is asked in its place.
func watchTable[K comparable, V any](ctx context.Context, wait func() time.Duration, read reader[K, V], take func(consul.Reply[map[K]V], error) error) {
	pace := rate.NewLimiter(10, 10)
	var query consul.Query
	for backoff := retryBackoff; pace.Wait(ctx) == nil; {
		reply, err := read(ctx, query)
		if ctx.Err() != nil {
			return
		}
		if query.After > 0 && (err != nil || reply.Index <= query.After) {
			query = consul.Query{}
			continue
		}
		if take(reply, err) != nil {
			query = consul.Query{}
			sleep(ctx, backoff.Step())
			continue
		}
		backoff, query = retryBackoff, consul.Query{After: reply.Index, Wait: wait()}
	}
}
