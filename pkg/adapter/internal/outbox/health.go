package outbox

import (
	"cmp"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// No repeat says that a service's health has changed, and a newer change replaces an undelivered one. So a change takes
// over that news from the one that it replaces. Going down and recovering matter most: no lesser news makes up for those.

// healthNews holds the sequences of the newest changes that were sent with a previous health.
type healthNews struct{ latest, downOrUp events.Sequence }

func healthOf(instances []events.Instance) events.Health {
	return events.Service{Instances: instances}.Health()
}

func (m *Message) isDownOrUp() bool {
	previous := m.Envelope.PreviousHealth
	return previous == events.Critical || previous != "" && m.service.Health() == events.Critical
}

func (m *Message) noteHealthSent() {
	if m.Envelope.PreviousHealth != "" {
		m.of.healthNews.latest = m.Envelope.Sequence
	}
	if m.isDownOrUp() {
		m.of.healthNews.downOrUp = m.Envelope.Sequence
	}
}

// healthToTell gives the previous health for a new change, or "" where subscribers know the present one.
func (s *service) healthToTell(previous []events.Instance) events.Health {
	was, is := healthOf(previous), healthOf(s.instances)
	if last := s.change; last != nil && !last.inFlight {
		// A change that has failed may have reached some subscribers, and those must hear that it is undone.
		stillHolds := was == is || last.Envelope.PreviousHealth == events.Critical && is != events.Critical
		if last.failures == 0 || stillHolds {
			was = cmp.Or(last.Envelope.PreviousHealth, was)
		}
	}
	if was == is {
		return ""
	}
	return was
}

// retellHealth takes a change that was replaced while it was under way, and has then failed.
func (o *Outbox) retellHealth(now time.Time, failed *Message) {
	s, previous := failed.of, failed.Envelope.PreviousHealth
	if previous == "" || previous == healthOf(s.instances) || o.services[s.name] != s {
		return
	}
	isOvertaken := s.healthNews.latest > failed.Envelope.Sequence || s.change != nil && s.change.Envelope.PreviousHealth != ""
	if failed.isDownOrUp() {
		isOvertaken = s.healthNews.downOrUp > failed.Envelope.Sequence || s.change != nil && s.change.isDownOrUp()
	}
	if !isOvertaken {
		o.queueChange(now, s, s.instances)
		s.change.Envelope.PreviousHealth = previous
	}
}
