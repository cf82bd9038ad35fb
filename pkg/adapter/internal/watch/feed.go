package watch

import (
	"context"
	"encoding/json"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// feedRereadPeriod is short, because nothing else shows that a feed has lost its permission.
const feedRereadPeriod = 8 * time.Second

// feed is the user of a table that tells of the differences between one reading and the next. Its first reading is
// only the base, so a restart sends nothing old. Its rows outlive an outage, so what changed meanwhile is told afterwards.
type feed[K comparable, V any] struct {
	*env
	handler Handler
	name    string
	// rows has no needs where a row that goes is no news.
	rows *rows[K, V]
	// confirm fails where a whole reading may be one of a token without the permission. It may be nil.
	confirm func(ctx context.Context, reply consul.Reply[map[K]V], anyLeft bool) error
	// diff gives the notifications, in order.
	diff func(origin events.Origin, before, after map[K]V) []outbox.Notification
}

func newFeed[K comparable, V any](e *env, handler Handler, name string, needs func(K, V) []consul.Permission) *feed[K, V] {
	e.board.expect(name)
	return &feed[K, V]{env: e, handler: handler, name: name, rows: newRows(e.permissions, needs)}
}

func (f *feed[K, V]) RereadPeriod() time.Duration { return feedRereadPeriod }

// Take tells of what can be seen, and keeps the rows that are hidden as they were.
func (f *feed[K, V]) Take(ctx context.Context, reply consul.Reply[map[K]V]) error {
	if f.confirm != nil {
		if err := f.confirm(ctx, reply, f.rows.anyLeft(reply.Value)); err != nil {
			return err
		}
	}
	before := f.rows.known
	if err := f.rows.take(ctx, reply.Value, reply.Meta, func(K, V) bool { return f.rows.needs != nil }); err != nil {
		return err
	}
	origin := f.client.Origin()
	if before != nil {
		f.handler.Notify(f.diff(origin, before, f.rows.known))
	}
	f.notebook.noteOrigin(origin)
	f.board.setWatchError(f.name, f.rows.doubt())
	f.board.markRead(f.name)
	return nil
}

func (f *feed[K, V]) Fail(err error) { f.board.setWatchError(f.name, err) }

// Idle is never called, since a feed always needs its table.
func (f *feed[K, V]) Idle() {}

func newNotification[T events.Key | events.NodeChange | events.CheckChange | events.UserEvent](eventType, subject string, payload T) outbox.Notification {
	data, _ := json.Marshal(payload) // These types always encode.
	return outbox.Notification{Type: eventType, Subject: subject, Data: data}
}
