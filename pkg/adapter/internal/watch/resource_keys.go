package watch

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func keyWatch(spec sources.KeyWatch) resourceWatch {
	path, read, name := spec.Prefix, (*consul.Client).Keys, "the keys under %q"
	if spec.Key != "" {
		path, read, name = spec.Key, (*consul.Client).Key, "the key %q"
	}
	path = strings.TrimLeft(strings.TrimSpace(path), "/")
	return &tableWatch[string, consul.Pair]{
		name: fmt.Sprintf(name, path),
		read: func(client *consul.Client) reader[string, consul.Pair] {
			return func(ctx context.Context, query consul.Query) (consul.Reply[map[string]consul.Pair], error) {
				return read(client, ctx, path, query)
			}
		},
		confirm: func(ctx context.Context, client *consul.Client, reply consul.Reply[map[string]consul.Pair], someGone bool) error {
			if someGone || len(reply.Value) > 0 || path == "" || spec.Key != "" {
				return nil
			}
			hidden, err := client.IsKeyHidden(ctx, path)
			if hidden {
				return lacks(consul.Permission{Resource: consul.KeyResource, Name: path})
			}
			return err
		},
		needs: func(key string, _ consul.Pair) []consul.Permission {
			return []consul.Permission{{Resource: consul.KeyResource, Name: key}}
		},
		isHidden: (*consul.Client).IsKeyHidden,
		diff: func(origin events.Origin, before, after map[string]consul.Pair) []outbox.Notification {
			return diffKeys(origin, before, after, spec.IncludeValues)
		},
	}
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
