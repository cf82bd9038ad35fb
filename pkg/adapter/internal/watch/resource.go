package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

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
	follow(context.Context, *Watcher)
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
	read func(*consul.Client) reader[K, V]
	// confirm fails where a whole reading may be one of a token without the permission. It may be nil.
	confirm func(ctx context.Context, client *consul.Client, reply consul.Reply[map[K]V], someGone bool) error
	// needs and isHidden are those of losses. Without needs, a row that goes is no news.
	needs    func(K, V) []consul.Permission
	isHidden func(*consul.Client, context.Context, K) (bool, error)
	// diff gives the notifications, in order.
	diff func(origin events.Origin, before, after map[K]V) []outbox.Notification

	// known outlives an outage, so what changed meanwhile is told afterwards.
	known  map[K]V
	losses losses[K, V]

	mu sync.Mutex
	// suspects were taken for gone, and may only have been hidden.
	suspects map[K]V
}

func (t *tableWatch[K, V]) String() string { return t.name }

func (t *tableWatch[K, V]) follow(ctx context.Context, w *Watcher) {
	t.suspects, t.losses.needs = map[K]V{}, t.needs
	if t.isHidden != nil {
		t.losses.isHidden = func(ctx context.Context, key K) (bool, error) { return t.isHidden(w.client, ctx, key) }
	} else {
		t.losses.recheck = t.recheck
	}
	watched := table[K, V]{blocker: blocker{Watcher: w, name: t.name}, read: t.read(w.client), longestWait: resourceWait}
	watched.watch(ctx, func(reply consul.Reply[map[K]V], err error) error {
		if err == nil {
			err = t.take(ctx, w, reply)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if w.board.setWatchError(t.name, cmp.Or(err, t.losses.doubt())); err == nil {
			w.notebook.noteOrigin(w.client.Origin())
			w.board.markRead(t.name)
		}
		return err
	})
}

func (t *tableWatch[K, V]) recheck(rows map[K]V, denied bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if denied {
		maps.Copy(t.suspects, rows)
	}
}

// take tells of what can be seen, and keeps the rows that are hidden as they were.
func (t *tableWatch[K, V]) take(ctx context.Context, w *Watcher, reply consul.Reply[map[K]V]) error {
	t.mu.Lock()
	missing := maps.Clone(t.suspects)
	t.mu.Unlock()
	suspects := sets.KeySet(missing)
	maps.Copy(missing, t.known)
	someGone := false
	maps.DeleteFunc(missing, func(key K, _ V) bool {
		_, seen := reply.Value[key]
		someGone = someGone || !seen && t.losses.hidden[key] == nil
		return seen || t.needs == nil
	})
	if t.confirm != nil {
		if err := t.confirm(ctx, w.client, reply, someGone); err != nil {
			return err
		}
	}
	if err := t.losses.confirm(ctx, w.permissions, missing, reply.Meta); err != nil {
		return err
	}
	rows := maps.Clone(reply.Value)
	for key := range t.losses.hidden {
		rows[key] = missing[key]
	}
	if t.known != nil {
		w.handler.Notify(t.diff(w.client.Origin(), t.known, rows))
	}
	t.known = rows
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.suspects, func(key K, _ V) bool { return suspects.Has(key) })
	return nil
}

func newNotification[T events.Key | events.NodeChange | events.CheckChange | events.UserEvent](eventType, subject string, payload T) outbox.Notification {
	data, _ := json.Marshal(payload) // These types always encode.
	return outbox.Notification{Type: eventType, Subject: subject, Data: data}
}
