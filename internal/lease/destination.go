package lease

import (
	"errors"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// Destination is what an adapter's messages call the place that it sends to. An adapter knows only a URL, and the
// controller knows the object behind it.
const Destination = "the destination"

// WithDestination gives an adapter's report with a name, such as "Broker default", in the place of Destination.
func (r Report) WithDestination(name string) Report {
	named := func(message string) string { return strings.Replace(message, Destination, name, 1) }
	r.Delivery = NewCondition(r.Delivery.Reason, errors.New(named(r.Delivery.Message)))
	r.Totals.Problems = slices.Clone(r.Totals.Problems)
	for i, p := range r.Totals.Problems {
		if p.Reason == problem.Undeliverable {
			r.Totals.Problems[i].Message = problem.Shorten(named(p.Message))
		}
	}
	return r
}
