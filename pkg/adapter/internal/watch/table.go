package watch

import (
	"context"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

// tableUser is one use of a table. Its methods are called from the table's goroutine.
type tableUser[K comparable, V any] interface {
	// RereadPeriod is about how old a reading may get if no query wakes. It is 0 while the user doesn't need the table.
	RereadPeriod() time.Duration
	// Take must not change the rows.
	Take(context.Context, consul.Reply[map[K]V]) error
	Fail(error)
	// Idle is called in place of those two while it doesn't need the table.
	Idle()
}

// table is a table of Consul's, such as its nodes, as a follower's subject. It is read once for all its users, and only
// while some user needs it. A reading that one of them can't take has failed for all.
type table[K comparable, V any] struct {
	request  func(context.Context, consul.Query) (consul.Reply[map[K]V], error)
	equal    func(a, b V) bool
	follower *follower[map[K]V]
	users    []tableUser[K, V]
	woken    clock.Signal
	// stop ends the follower's present run.
	stop context.CancelFunc
}

func newTable[K comparable, V any](e *env, name string, request func(context.Context, consul.Query) (consul.Reply[map[K]V], error), equal func(a, b V) bool) *table[K, V] {
	t := &table[K, V]{request: request, equal: equal, woken: clock.NewSignal()}
	t.follower = newFollower(e, name, t)
	return t
}

// serve adds a user, before run.
func (t *table[K, V]) serve(user tableUser[K, V]) { t.users = append(t.users, user) }

// wake is for a user whose need has changed. One that needs the table gets a reading soon.
func (t *table[K, V]) wake() {
	t.woken.Raise()
	t.follower.review()
}

func (t *table[K, V]) run(ctx context.Context) {
	for {
		if len(t.activeUsers()) > 0 {
			var needed context.Context
			needed, t.stop = context.WithCancel(ctx)
			t.follower.run(needed)
			t.stop()
		}
		if !clock.Await(ctx, t.woken, time.Time{}) {
			return
		}
	}
}

func (t *table[K, V]) Read(ctx context.Context, query consul.Query) (consul.Reply[map[K]V], error) {
	return t.request(ctx, query)
}

func (t *table[K, V]) Compare(last, now map[K]V) difference { return compareRows(last, now, t.equal) }

func (t *table[K, V]) RereadAfter() time.Duration {
	shortest := rereadPeriod
	for _, user := range t.users {
		if period := user.RereadPeriod(); period > 0 {
			shortest = min(shortest, period)
		}
	}
	return clock.Spread(shortest)
}

func (t *table[K, V]) Take(ctx context.Context, reply consul.Reply[map[K]V]) error {
	for _, user := range t.activeUsers() {
		if err := user.Take(ctx, reply); err != nil {
			return err
		}
	}
	return nil
}

// Fail has the leader asked next. Only services are too many for that.
func (t *table[K, V]) Fail(err error, lasting bool) {
	t.follower.needLeader.Store(true)
	for _, user := range t.activeUsers() {
		if lasting || t.follower.index.Load() == 0 {
			user.Fail(err)
		}
	}
}

// activeUsers gives those that need the table, and tells the others that they are idle. With none, the follower stops.
func (t *table[K, V]) activeUsers() (active []tableUser[K, V]) {
	for _, user := range t.users {
		if user.RereadPeriod() > 0 {
			active = append(active, user)
		} else {
			user.Idle()
		}
	}
	if len(active) == 0 && t.stop != nil {
		t.stop()
	}
	return active
}
