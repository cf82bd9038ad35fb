package watch

import (
	"context"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
)

// hints is the sweep's use of a table: each row that comes, goes or changes points to services that must be read.
// It removes nothing by itself, so it needn't ask whether a row is only hidden.
type hints[K comparable, V any] struct {
	sweep   *sweep
	name    string
	equal   func(a, b V) bool
	changed func(K, V)

	// last has no index before the first reading.
	last consul.Reply[map[K]V]
}

func (h *hints[K, V]) RereadPeriod() time.Duration {
	if h.sweep.isNeeded() {
		return rereadPeriod
	}
	return 0
}

func (h *hints[K, V]) Take(_ context.Context, reply consul.Reply[map[K]V]) error {
	last := h.last
	h.last = reply
	wasBlind := h.sweep.setBlind(h.name, nil)
	if last.Index == 0 || wasBlind {
		h.sweep.want(behindAfter) // for what changed between a service's last read and this one
	}
	if last.Index == 0 {
		return nil
	}
	for key, was := range last.Value {
		if is, ok := reply.Value[key]; !ok || !h.equal(was, is) {
			h.changed(key, was)
		}
	}
	for key, is := range reply.Value {
		if _, ok := last.Value[key]; !ok {
			h.changed(key, is)
		}
	}
	h.sweep.lookAgainIfReadBetween(last.Index, reply.Index)
	return nil
}

func (h *hints[K, V]) Fail(err error) {
	isNews := h.sweep.setBlind(h.name, err)
	if isNews {
		h.sweep.want(blindDeadline)
	}
}

func (h *hints[K, V]) Idle() {
	h.last = consul.Reply[map[K]V]{}
	h.sweep.setBlind(h.name, nil)
}
