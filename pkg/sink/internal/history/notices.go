package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
)

// The reasons of the Events.
const (
	ReasonNoEndpoints   = "NoEndpoints"
	ReasonEndpointsBack = "EndpointsBack"
)

// A host that flaps, or a datacenter that fails, must not flood the API server. What is over these limits waits,
// for longestWait at most. The log has every change.
const (
	hostBurst   = 4
	hostPeriod  = 30 * time.Second
	allBurst    = 100
	allPeriod   = 500 * time.Millisecond
	longestWait = time.Minute
	// jobLife is the age under which a service that is deregistered is taken for a job that has ended.
	jobLife = 10 * time.Minute
	// lossKept is how long Kubernetes keeps an Event by default.
	lossKept = time.Hour
)

// Notice is a Kubernetes Event about a service's host.
type Notice struct {
	Service, Type, Reason, Message string
	at                             time.Time
}

// noticeQueue has the notices that wait for their turn. It is pure.
type noticeQueue struct {
	hosts map[string]*hostNotices
	// born has when each service got its first host, for as long as it may be a job.
	born map[string]time.Time
	// dropped counts the notices that have waited too long.
	dropped int
	room    *rate.Limiter
}

type hostNotices struct {
	service string
	// waiting alternates between the two reasons, and has two at most.
	waiting []Notice
	room    *rate.Limiter
	// lostAt is set while the host's last transition is a loss.
	lostAt time.Time
}

func newNoticeQueue() noticeQueue {
	return noticeQueue{hosts: map[string]*hostNotices{}, born: map[string]time.Time{}, room: rate.NewLimiter(rate.Every(allPeriod), allBurst)}
}

func (q *noticeQueue) add(now time.Time, update Update, paused bool) {
	if update.IsNew && len(update.Changes) > 0 {
		q.born[update.Service] = now
	}
	if born, isYoung := q.born[update.Service]; update.HasEnded && isYoung && now.Sub(born) < jobLife {
		maps.DeleteFunc(q.hosts, func(_ string, host *hostNotices) bool { return host.service == update.Service })
		return
	}
	for _, transition := range update.Transitions {
		host := q.hosts[transition.Host]
		isLost := host != nil && !host.lostAt.IsZero()
		if transition.IsNew && !isLost {
			continue
		}
		if host == nil {
			host = &hostNotices{service: update.Service, room: rate.NewLimiter(rate.Every(hostPeriod), hostBurst)}
			q.hosts[transition.Host] = host
		}
		host.lostAt = now
		if transition.HasEndpoints {
			host.lostAt = time.Time{}
		}
		// This undoes the last one. In a pause, the mesh has seen neither.
		if last := len(host.waiting) - 1; last == 1 || last == 0 && paused {
			host.waiting = host.waiting[:last]
		} else {
			host.waiting = append(host.waiting, noticeOf(now, update, transition))
		}
	}
}

func noticeOf(now time.Time, update Update, transition Transition) Notice {
	notice := Notice{Service: update.Service, at: now}
	var kind string
	if transition.HasEndpoints {
		kind = Added
		notice.Type = corev1.EventTypeNormal
		notice.Reason = ReasonEndpointsBack
		notice.Message = fmt.Sprintf("The host %s of the service %.128q has an endpoint now", transition.Host, update.Service)
	} else {
		kind = Removed
		notice.Type = corev1.EventTypeWarning
		notice.Reason = ReasonNoEndpoints
		notice.Message = fmt.Sprintf("The host %s of the service %.128q has lost its last endpoint", transition.Host, update.Service)
	}
	if at := slices.IndexFunc(update.Changes, func(c Change) bool { return c.Kind == kind && c.Host == "" }); at >= 0 {
		notice.Message += ": " + update.Changes[at].Cause
	}
	return notice
}

// take gives the notices whose turn it is. Those of the oldest services go first, so that jobs can't crowd them out.
func (q *noticeQueue) take(now time.Time) (notices []Notice) {
	if q.room.TokensAt(now) < 1 {
		return nil
	}
	maps.DeleteFunc(q.born, func(_ string, born time.Time) bool { return now.Sub(born) >= jobLife })
	var ready []*hostNotices
	for name, host := range q.hosts {
		if tokens := host.room.TokensAt(now); len(host.waiting) > 0 && tokens >= 1 {
			ready = append(ready, host)
		} else if len(host.waiting) == 0 && tokens >= hostBurst && now.Sub(host.lostAt) > lossKept {
			delete(q.hosts, name)
		}
	}
	slices.SortFunc(ready, func(a, b *hostNotices) int {
		if order := q.born[a.service].Compare(q.born[b.service]); order != 0 {
			return order
		}
		if order := a.waiting[0].at.Compare(b.waiting[0].at); order != 0 {
			return order
		}
		return cmp.Compare(a.waiting[0].Message, b.waiting[0].Message)
	})
	for _, host := range ready {
		hasRoom := q.room.AllowN(now, 1)
		switch {
		case hasRoom:
			host.room.AllowN(now, 1)
			notices = append(notices, host.waiting[0])
			host.waiting = host.waiting[1:]
		case now.Sub(host.waiting[0].at) > longestWait:
			q.dropped += len(host.waiting)
			host.waiting = nil
		}
	}
	return notices
}
