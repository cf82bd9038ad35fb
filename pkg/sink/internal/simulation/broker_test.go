//go:build simulation

package simulation

import (
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
)

const (
	hop         = 2 * time.Millisecond
	sendTimeout = 3 * time.Second
)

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

func (b *broker) post(from *datacenter, parts []event.Event) (acknowledged bool, took time.Duration) {
	if b.outages > 0 {
		return false, pick(b.world, hop, sendTimeout)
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
	return !b.mishap(b.loss / 4), 2 * hop
}

func (b *broker) forward(from *datacenter, e *event.Event) {
	delay := hop
	if b.mishap(0.4) {
		delay += b.upTo(b.longestDelay)
	}
	b.after(delay, func() { b.sink.receive(from, e) })
}
