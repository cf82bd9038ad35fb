package outbox

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// service is what is known of one service, and what has yet to be said of it.
//
// No resync says that a service's health has changed, and a newer change replaces an undelivered one. So a change takes
// over that news from the one that it replaces. Going down and recovering matter most: no lesser news makes up for those.
type service struct {
	name string
	State
	listed     bool // in Consul's catalog
	read       bool // at least once
	unreadable bool // since it was last read
	// preexisting means that it was there at the start, so its first state is no news.
	preexisting bool
	// inherited means that an earlier adapter has told of it, and this one hasn't observed it yet.
	inherited bool

	// change is the newest change, until it is delivered. It was found by comparing with before.
	change       *Message
	before       []events.Instance
	resyncQueued bool
	// delivered is the sequence of the newest state that the sink has taken.
	delivered events.Sequence
	// These are the sequences of the newest changes that were sent with a previous health.
	healthSent, downOrUpSent events.Sequence
}

// mayExist is true of the services that a listing names.
func (s *service) mayExist() bool { return s.Exists() || s.inherited || s.listed && !s.read }

// isDone is true where nothing is left to say of it.
func (s *service) isDone() bool {
	return !s.listed && !s.inherited && !s.Exists() && s.change == nil && !s.resyncQueued
}

func (s *service) differsFrom(state State) bool {
	return state.Oversized != s.Oversized ||
		state.Query != s.Query && s.Exists() ||
		!slices.EqualFunc(s.Instances, state.Instances, events.Instance.Equal)
}

func (s *service) changeType() string {
	switch {
	case !s.Exists():
		return events.TypeServiceDeregistered
	case len(s.before) == 0:
		return events.TypeServiceRegistered
	}
	return events.TypeServiceUpdated
}

func (s *service) forgetChange() {
	s.change = nil
	s.before = nil
}

func (s *service) noteSent(m *Message) {
	if m.Envelope.PreviousHealth != "" {
		s.healthSent = m.Envelope.Sequence
	}
	if m.isDownOrUp() {
		s.downOrUpSent = m.Envelope.Sequence
	}
}

// healthToTell gives the previous health for a new change, or "" where subscribers know the present one.
func (s *service) healthToTell(previous []events.Instance) events.Health {
	was := healthOf(previous)
	is := healthOf(s.Instances)
	if last := s.change; last != nil && !last.inFlight && last.Envelope.PreviousHealth != "" {
		// A change that has failed may have reached some subscribers, and those must hear that it is undone.
		stillHolds := was == is || last.Envelope.PreviousHealth == events.Critical && is != events.Critical
		if last.failures == 0 || stillHolds {
			was = last.Envelope.PreviousHealth
		}
	}
	if was == is {
		return ""
	}
	return was
}

// lacksHealthOf takes a change that was replaced while it was in flight, and has then failed. It reports whether its news
// of health still holds, and is in no later change.
func (s *service) lacksHealthOf(failed *Message) bool {
	previous := failed.Envelope.PreviousHealth
	switch {
	case previous == "" || previous == healthOf(s.Instances):
		return false
	case failed.isDownOrUp():
		return s.downOrUpSent <= failed.Envelope.Sequence && (s.change == nil || !s.change.isDownOrUp())
	}
	return s.healthSent <= failed.Envelope.Sequence && (s.change == nil || s.change.Envelope.PreviousHealth == "")
}

func healthOf(instances []events.Instance) events.Health {
	return events.Service{Instances: instances}.Health()
}

// counts are sums over the services, which every event needs.
type counts struct {
	// selected counts the listed services that have instances or may have, and unread those that have yet to be read.
	selected, unread int
	// untried counts the services of the start that have been neither read nor failed.
	untried int
}

func (c *counts) add(s *service, sign int) {
	if s.listed && (!s.read || s.Exists()) {
		c.selected += sign
	}
	if s.listed && !s.read {
		c.unread += sign
	}
	if s.preexisting && (s.listed || s.inherited) && !s.read && !s.unreadable {
		c.untried += sign
	}
}
