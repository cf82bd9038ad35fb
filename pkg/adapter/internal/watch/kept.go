package watch

import (
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// newKeptTable makes a table that tells of nothing. After each take, known holds the rows to be seen and the hidden ones.
func newKeptTable[K comparable, V any](needs func(K, V) []consul.Permission) *tableWatch[K, V] {
	t := &tableWatch[K, V]{
		needs: needs, suspects: map[K]V{},
		diff: func(events.Origin, map[K]V, map[K]V) []outbox.Notification { return nil },
	}
	t.losses.needs, t.losses.recheck = needs, t.recheck
	return t
}
