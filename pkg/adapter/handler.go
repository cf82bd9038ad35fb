package adapter

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// handler implements watch.Handler: it gives the outbox its lock and its clock.
type handler struct{ *Adapter }

func (h handler) SetOrigin(origin events.Origin) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.SetOrigin(origin)
}

func (h handler) List(names sets.Set[string]) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.List(time.Now(), names)
}

func (h handler) Observe(name string, instances []events.Instance, oversized int) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.Observe(time.Now(), name, instances, oversized)
}

func (h handler) ObserveQuery(query string, instances []events.Instance, oversized int) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.ObserveQuery(time.Now(), query, instances, oversized)
}

func (h handler) HoldListings(hold bool) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.HoldListings(time.Now(), hold)
}

func (h handler) MarkUnreadable(name string) {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.MarkUnreadable(name)
}

func (h handler) Suspend() {
	h.mu.Lock()
	defer h.unlockAndWake()
	h.outbox.Suspend()
}

func (h handler) Notify(notifications []outbox.Notification) {
	h.mu.Lock()
	defer h.unlockAndWake()
	for _, notification := range notifications {
		h.outbox.Notify(time.Now(), notification)
	}
}
