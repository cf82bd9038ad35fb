//go:build simulation

package simulation

import (
	"errors"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
)

const hop = 2 * time.Millisecond

var errBroker = errors.New("the Broker fails")

// broker loses, repeats and delays events. Its answer says little of what became of them.
type broker struct {
	*world
	outages int
}

func (b *broker) goDown() {
	b.note("broker down")
	b.outages++
	b.after(b.spell(), func() { b.outages-- })
}

func (b *broker) post(from *datacenter, parts []event.Event, timeout time.Duration) (result adapter.Result, took time.Duration) {
	switch {
	case b.outages == 0:
	case b.chance(0.5):
		return adapter.Result{Outcome: adapter.TimedOut, Err: errBroker}, timeout
	case b.chance(0.5):
		return adapter.Result{Outcome: adapter.Overloaded, Err: errBroker, RetryAfter: pick(b.world, 0, b.spell())}, hop
	default:
		return adapter.Result{Outcome: adapter.Failed, Err: errBroker}, hop
	}
	for i := range parts {
		part := &parts[i]
		if b.mishap(b.loss) {
			b.note("lost", part.ID(), part.Subject())
			continue
		}
		b.forward(from, part)
		if b.mishap(b.duplicates) {
			b.note("duplicated", part.ID(), part.Subject())
			b.forward(from, part)
		}
	}
	// Another Trigger's failure is the sender's too.
	switch {
	case !b.mishap(b.loss / 4):
		return adapter.Result{}, 2 * hop
	case b.chance(0.5):
		return adapter.Result{Outcome: adapter.TimedOut, Err: errBroker}, timeout
	}
	return adapter.Result{Outcome: adapter.Failed, Err: errBroker}, 2 * hop
}

func (b *broker) forward(from *datacenter, e *event.Event) {
	delay := hop
	if b.mishap(0.4) {
		delay += b.upTo(b.longestDelay)
	}
	b.after(delay, func() { b.sink.receive(from, e) })
}
