package outbox

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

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
	// Queries are polled, so the last adapter's results may be newer by seconds. These count as unread until the next poll.
	for _, s := range o.services {
		if s.query != "" && s.listed {
			o.recount(s, func() { s.instances, s.oversized, s.read, s.preexisting = nil, 0, false, true })
		}
	}
	o.rounds, o.behind = newRounds(now, o.config.Resync), true
}

// CatchUp says that the names have been listed again since TakeOver. A listing that came sooner could remove a service
// that the last adapter has only just told of.
func (o *Outbox) CatchUp(now time.Time) { o.rounds.nextListing, o.behind = now, false }
