package outbox

import (
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// ObserveQuery is Observe for the results of a prepared query, which go by its name with events.QuerySuffix.
func (o *Outbox) ObserveQuery(now time.Time, query string, instances []events.Instance, oversized int) {
	o.observe(now, query+events.QuerySuffix, query, instances, oversized)
}

// HoldListings stops listings alone, or lets them go again. One would remove the names that List has yet to be given.
func (o *Outbox) HoldListings(now time.Time, hold bool) {
	if o.listingsHeld && !hold {
		o.rounds.nextListing = now
	}
	o.listingsHeld = hold
}
