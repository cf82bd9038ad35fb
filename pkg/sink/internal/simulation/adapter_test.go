//go:build simulation

package simulation

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// adapterPod drives a real outbox as the watcher and the send loop do.
type adapterPod struct {
	*datacenter
	// outbox is nil while the pod is down.
	outbox             *adapter.Outbox
	offset, wrongClock time.Duration
	floor              events.Sequence // on the Lease
	alarm              alarm
	// said holds the subjects of this outbox's repeats and listings.
	said sets.Set[string]
}

func (a *adapterPod) now() time.Time { return epoch.Add(a.elapsed + a.offset + a.wrongClock) }

func (a *adapterPod) newOutbox() *adapter.Outbox {
	box := adapter.NewOutbox(adapter.OutboxConfig{Filter: "without " + a.excluded, Resync: resync, Floor: a.floor, Random: a.random.Float64})
	box.SetOrigin(events.Origin{Datacenter: a.name})
	return box
}

func (a *adapterPod) start() { a.lead(a.newOutbox(), a.skew(adapterSkew)) }

// handOver has a standby read ahead, and take over with what it has read.
func (a *adapterPod) handOver() {
	leaving := a.outbox
	if leaving == nil || a.wrongClock != 0 || a.dark+a.hidden > 0 {
		return
	}
	standby := a.newOutbox()
	offset := a.skew(adapterSkew)
	standby.List(epoch.Add(a.elapsed+offset), a.listed(), epoch.Add(a.elapsed+offset))
	for _, service := range a.names() {
		standby.Observe(epoch.Add(a.elapsed+offset), service, adapter.State{Instances: a.instances(service)})
	}
	a.after(a.upTo(time.Second), func() {
		if a.outbox != leaving || a.dark+a.hidden > 0 {
			return
		}
		a.note("adapter handover", a.name)
		now := epoch.Add(a.elapsed + offset)
		standby.List(now, a.listed(), now)
		for _, service := range a.names() {
			standby.Observe(now, service, adapter.State{Instances: a.instances(service)})
		}
		standby.RaiseFloor(leaving.Reserve(a.now(), 0))
		standby.TakeOver(now)
		standby.List(now, a.listed(), now)
		a.lead(standby, offset)
	})
}

func (a *adapterPod) lead(box *adapter.Outbox, offset time.Duration) {
	a.outbox = box
	a.offset = offset
	a.said = sets.New[string]()
	renew := func() bool {
		if a.outbox == box {
			a.floor = box.Reserve(a.now(), leaseDuration)
		}
		return a.outbox == box
	}
	renew()
	a.every(leaseRenewal, renew)
	a.wakeAll()
}

func (a *adapterPod) stop() { a.outbox = nil }

func (a *adapterPod) restart() {
	if a.outbox != nil && a.wrongClock == 0 {
		a.note("adapter restart", a.name)
		a.stop()
		a.after(a.spell(), a.start)
	}
}

// runWithWrongClock moves the pod for a while to a node whose clock is an hour off. The floor is lost
// with that, so order then rests on the other clocks being right and on the spell outlasting the old floor.
func (a *adapterPod) runWithWrongClock() {
	if a.outbox == nil || a.wrongClock != 0 || a.skewed || a.faultsEnd-a.elapsed < longestSpell {
		return
	}
	a.note("wrong clock", a.name)
	a.wrongClock = pick(a.world, time.Hour, -time.Hour)
	a.start()
	a.after(longestSpell, func() {
		a.wrongClock = 0
		a.start()
	})
}

func (a *adapterPod) wakeAll() {
	for _, service := range a.names() {
		a.wake(service)
	}
}

func (a *adapterPod) wake(service string) {
	if a.outbox != nil {
		a.after(a.upTo(50*time.Millisecond), func() { a.read(service) })
	}
}

func (a *adapterPod) read(service string) {
	if a.outbox == nil {
		return
	}
	if a.dark > 0 {
		a.outbox.Suspend()
		return
	}
	listed := a.listed()
	if listed.Len() == 0 && a.seen["filter change"] > 0 {
		a.note("nothing selected", a.name)
	}
	a.outbox.List(a.now(), listed, a.now())
	if a.hidden > 0 && listed.Has(service) {
		a.outbox.MarkUnreadable(service)
	} else {
		a.outbox.Observe(a.now(), service, adapter.State{Instances: a.instances(service)})
	}
	a.sendDue()
}

func (a *adapterPod) sendDue() {
	if a.outbox == nil {
		return
	}
	for message, ok := a.outbox.Next(a.now()); ok; message, ok = a.outbox.Next(a.now()) {
		a.send(message)
	}
	if at, ok := a.outbox.NextAt(a.now()); ok {
		a.setAlarm(&a.alarm, at.Sub(a.now()), a.sendDue)
	}
}

func (a *adapterPod) send(message *adapter.Message) {
	box := a.outbox
	parts, err := message.Events(events.Source(namespace, a.name), a.keys())
	if err != nil {
		a.fail(wellFormed, "encoding an event: %v", err)
	}
	if message.IsRetry() {
		a.note("retry")
	}
	if a.isRepeat(message.Envelope) && a.sabotage == noRepeats {
		parts = nil
	}
	result, took := a.broker.post(a.datacenter, parts, message.Timeout(1))
	a.after(took, func() {
		if a.outbox == box {
			box.Done(a.now(), message, result)
			a.sendDue()
		}
	})
}

// isRepeat is false for changes, and for what an adapter says first of a service or of the catalog.
func (a *adapterPod) isRepeat(e wire.Envelope) bool {
	said := a.said.Has(e.Subject)
	a.said.Insert(e.Subject)
	return said && (e.Type == events.TypeServiceSynced || e.Type == events.TypeCatalogListed)
}
