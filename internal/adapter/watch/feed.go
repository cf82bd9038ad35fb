package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// feedWait is short, because nothing else shows that a feed has lost its permission.
const feedWait = 10 * time.Second

// feed is a watch of keys, nodes, checks or user events.
type feed interface {
	fmt.Stringer
	follow(context.Context, session) error
}

func newFeeds(watches sources.Watches) []feed {
	var feeds []feed
	for _, spec := range watches.Keys {
		feeds = append(feeds, keyFeed(spec))
	}
	if watches.Nodes != nil {
		feeds = append(feeds, nodeFeed(*watches.Nodes))
	}
	if watches.Checks != nil {
		feeds = append(feeds, checkFeed(*watches.Checks))
	}
	if watches.Events != nil {
		feeds = append(feeds, userEventFeed(*watches.Events))
	}
	return feeds
}

// tableFeed tells of the differences between one reading of a table and the next.
// Its first reading is only the base, so a restart sends nothing old.
type tableFeed[K comparable, V any] struct {
	name string
	read func(*consul.Conn) reader[K, V]
	// confirm fails where rows may only seem to be gone.
	confirm func(ctx context.Context, conn *consul.Conn, gone map[K]V, remaining int) error
	// diff gives the notices, in order.
	diff func(origin events.Origin, before, after map[K]V) []outbox.Notice

	// known outlives a session, so what changed while Consul was out of sight is told afterwards.
	known map[K]V
}

func (f *tableFeed[K, V]) String() string { return f.name }

func (f *tableFeed[K, V]) follow(ctx context.Context, s session) error {
	watchTable(ctx, func() time.Duration { return feedWait }, f.read(s.conn), func(reply consul.Reply[map[K]V], err error) error {
		if err == nil {
			err = f.take(ctx, s, reply.Value)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.note(func() {
			logChange(ctx, f.name, s.feedFaults[f.name], err)
			if s.feedFaults[f.name] = err; err == nil {
				delete(s.feedFaults, f.name)
				s.unread.Delete(f.name)
				s.lastRead = time.Now()
			}
		})
		return err
	})
	return ctx.Err()
}

func (f *tableFeed[K, V]) take(ctx context.Context, s session, rows map[K]V) error {
	gone := map[K]V{}
	for key, row := range f.known {
		if _, ok := rows[key]; !ok {
			gone[key] = row
		}
	}
	doubt := f.confirm(ctx, s.conn, gone, len(rows))
	if doubt != nil {
		if f.known == nil {
			return doubt
		}
		// What can still be seen is still told.
		maps.Copy(rows, gone)
	}
	if f.known != nil {
		notices := f.diff(s.conn.Origin, f.known, rows)
		s.tell(func(o *outbox.Outbox, now time.Time) {
			for _, notice := range notices {
				o.Notify(now, notice)
			}
		})
	}
	f.known = rows
	return doubt
}

func newNotice[T events.Key | events.NodeChange | events.CheckChange | events.UserEvent](eventType, subject string, payload T) outbox.Notice {
	data, _ := json.Marshal(payload) // These types always encode.
	return outbox.Notice{Type: eventType, Subject: subject, Data: data}
}
