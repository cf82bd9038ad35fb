package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// resourceWait is short, because nothing else shows that such a watch has lost its permission.
const resourceWait = 10 * time.Second

// resourceWatch is a watch of keys, nodes, checks or user events.
type resourceWatch interface {
	fmt.Stringer
	follow(context.Context, session) error
}

func newResourceWatches(watches sources.Watches) []resourceWatch {
	var resources []resourceWatch
	for _, spec := range watches.Keys {
		resources = append(resources, keyWatch(spec))
	}
	if watches.Nodes != nil {
		resources = append(resources, nodeWatch(*watches.Nodes))
	}
	if watches.Checks != nil {
		resources = append(resources, checkWatch(*watches.Checks))
	}
	if watches.Events != nil {
		resources = append(resources, userEventWatch(*watches.Events))
	}
	return resources
}

// tableWatch tells of the differences between one reading of a table and the next.
// Its first reading is only the base, so a restart sends nothing old.
type tableWatch[K comparable, V any] struct {
	name string
	read func(*consul.Conn) reader[K, V]
	// confirm fails where rows may only seem to be gone.
	confirm func(ctx context.Context, conn *consul.Conn, gone map[K]V, remaining int) error
	// diff gives the notifications, in order.
	diff func(origin events.Origin, before, after map[K]V) []outbox.Notification

	// known outlives a session, so what changed while Consul was unreadable is told afterwards.
	known map[K]V
}

func (f *tableWatch[K, V]) String() string { return f.name }

func (f *tableWatch[K, V]) follow(ctx context.Context, s session) error {
	watchTable(ctx, func() time.Duration { return resourceWait }, f.read(s.conn), func(reply consul.Reply[map[K]V], err error) error {
		if err == nil {
			err = f.take(ctx, s, reply.Value)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.locked(func() {
			logChange(ctx, f.name, s.resourceErrors[f.name], err)
			if s.resourceErrors[f.name] = err; err == nil {
				delete(s.resourceErrors, f.name)
				s.unread.Delete(f.name)
				s.lastRead = time.Now()
			}
		})
		return err
	})
	return ctx.Err()
}

func (f *tableWatch[K, V]) take(ctx context.Context, s session, rows map[K]V) error {
	gone := map[K]V{}
	for key, row := range f.known {
		if _, ok := rows[key]; !ok {
			gone[key] = row
		}
	}
	hidden := f.confirm(ctx, s.conn, gone, len(rows))
	if hidden != nil {
		if f.known == nil {
			return hidden
		}
		// What can still be seen is still told.
		maps.Copy(rows, gone)
	}
	if f.known != nil {
		s.handler.Notify(f.diff(s.conn.Origin, f.known, rows))
	}
	f.known = rows
	return hidden
}

func newNotification[T events.Key | events.NodeChange | events.CheckChange | events.UserEvent](eventType, subject string, payload T) outbox.Notification {
	data, _ := json.Marshal(payload) // These types always encode.
	return outbox.Notification{Type: eventType, Subject: subject, Data: data}
}
