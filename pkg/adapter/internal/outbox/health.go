package outbox

import (
	"cmp"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// No repeat says that a service's health has changed, and a newer change replaces an undelivered one. So a change takes
// over that news from the one that it replaces.

func healthOf(instances []events.Instance) events.Health {
	return events.Service{Instances: instances}.Health()
}

// healthToTell gives the previous health for a new change, or "" where subscribers know the present one.
func (s *service) healthToTell(previous []events.Instance) events.Health {
	was, is := healthOf(previous), healthOf(s.instances)
	// A change that has failed may have reached some subscribers, and those must hear that it is undone.
	if last := s.change; last != nil && !last.inFlight && (last.failures == 0 || was == is) {
		was = cmp.Or(last.Envelope.PreviousHealth, was)
	}
	if was == is {
		return ""
	}
	return was
}

// retellHealth takes a change that was replaced while it was under way, and has then failed.
func (o *Outbox) retellHealth(now time.Time, failed *Message) {
	s := failed.of
	if s.healthChange != failed.Envelope.Sequence || o.services[s.name] != s {
		return
	}
	o.queueChange(now, s, s.instances)
	s.change.Envelope.PreviousHealth, s.healthChange = failed.Envelope.PreviousHealth, s.change.Envelope.Sequence
}
