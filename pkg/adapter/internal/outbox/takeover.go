package outbox

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// listLag is how far this adapter's list of services may be behind the last one's. A listing that came sooner could
// remove a service that the last adapter has only just told of.
const listLag = 2 * time.Second

// RaiseFloor is Config.Floor, for an outbox that was made while the last adapter was still at work.
func (o *Outbox) RaiseFloor(floor events.Sequence) { o.sequence = max(o.sequence, floor) }

// TakeOver readies such an outbox, which has sent nothing, for its first Next. The last adapter has told of most of
// what is queued, so none of it is told as news. But it may have missed the latest changes, whose services are resynced first.
func (o *Outbox) TakeOver(now time.Time) {
	changes, resyncs := o.queues[changeQueue].waiting, o.queues[resyncQueue].waiting
	o.queues, o.notifications, o.dropped = [queueCount]queue{}, notificationLoad{}, 0
	slices.SortStableFunc(changes, func(a, b *Message) int { return b.Envelope.Time.Compare(a.Envelope.Time) })
	queued := slices.Concat(changes, resyncs)
	for _, message := range queued {
		message.of.change, message.of.before, message.of.resyncQueued = nil, nil, false
	}
	for _, message := range queued {
		o.queueResync(now, message.of)
	}
	o.rounds = newRounds(now, o.config.Resync)
	o.rounds.nextListing = now.Add(listLag)
}
