package watch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func newKeyTable(e *env, handler Handler, spec sources.KeyWatch) *table[string, consul.Pair] {
	path := strings.TrimLeft(strings.TrimSpace(cmp.Or(spec.Key, spec.Prefix)), "/")
	name := fmt.Sprintf("the keys under %q", path)
	read := e.client.Keys
	if spec.Key != "" {
		name = fmt.Sprintf("the key %q", path)
		read = e.client.Key
	}
	f := newFeed(e, handler, name, func(key string, _ consul.Pair) []consul.Permission {
		return []consul.Permission{{Resource: consul.KeyResource, Name: key}}
	})
	f.rows.askLeader = func(ctx context.Context, key string, _ consul.Pair) (bool, error) {
		return e.client.IsKeyHidden(ctx, key)
	}
	f.confirm = func(ctx context.Context, reply consul.Reply[map[string]consul.Pair], anyLeft bool) error {
		if anyLeft || len(reply.Value) > 0 || path == "" || spec.Key != "" {
			return nil
		}
		hidden, err := e.client.IsKeyHidden(ctx, path)
		if hidden {
			return lacks(consul.Permission{Resource: consul.KeyResource, Name: path})
		}
		return err
	}
	f.diff = func(origin events.Origin, before, after map[string]consul.Pair) []outbox.Notification {
		return diffKeys(origin, before, after, spec.IncludeValues)
	}
	request := func(ctx context.Context, query consul.Query) (consul.Reply[map[string]consul.Pair], error) {
		return read(ctx, path, query)
	}
	t := newTable(e, name, request, func(a, b consul.Pair) bool { return a.ModifyIndex == b.ModifyIndex })
	t.serve(f)
	return t
}

func diffKeys(origin events.Origin, before, after map[string]consul.Pair, includeValues bool) (notifications []outbox.Notification) {
	for _, key := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		was := before[key]
		is, exists := after[key]
		switch {
		case !exists:
			notifications = append(notifications, newNotification(events.TypeKeyDeleted, key, events.Key{Key: key, Origin: origin, ModifyIndex: was.ModifyIndex}))
		case is.ModifyIndex != was.ModifyIndex:
			notifications = append(notifications, putNotification(origin, is, includeValues))
		}
	}
	return notifications
}

func putNotification(origin events.Origin, pair consul.Pair, includeValue bool) outbox.Notification {
	put := events.Key{Key: pair.Key, Origin: origin, ModifyIndex: pair.ModifyIndex, Flags: pair.Flags, Size: len(pair.Value)}
	if includeValue {
		withValue := put
		withValue.Value = pair.Value
		if notification := newNotification(events.TypeKeyPut, pair.Key, withValue); len(notification.Data) <= events.MaxDataBytes {
			return notification
		}
		put.ValueOmitted = events.TooLarge
	} else {
		put.ValueOmitted = events.NotRequested
	}
	return newNotification(events.TypeKeyPut, pair.Key, put)
}
