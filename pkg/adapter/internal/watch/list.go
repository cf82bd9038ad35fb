package watch

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	servicesWatch = "services"
	// auditPeriod is how soon a lost token or permission shows. Neither wakes an open query.
	auditPeriod = 5 * time.Second
)

// listedServices holds the selected services, by lower-cased name.
type listedServices = map[string]consul.Listed

// serviceList is the list of services, as a follower's subject. It hands each list to the catalog.
//
// Its reads are also the test of Consul as a whole, so the leader answers all but its blocking queries. While they fail
// for long enough to be an outage, it is suspended: nothing is vouched for, and all is read again afterwards.
type serviceList struct {
	*env
	catalog  *catalog
	follower *follower[listedServices]

	suspended bool
	// confirmedAt is when the leader's last answer was asked for.
	confirmedAt time.Time

	mu sync.Mutex
	// These count the leader's reads. The last that has ended gave err.
	begun, ended int
	err          error
	readEnded    broadcast.Signal
}

func newServiceList(e *env, c *catalog) *serviceList {
	l := &serviceList{env: e, catalog: c}
	l.follower = newFollower(e, "the list of services", l)
	l.follower.leaderOnly = true
	e.board.expect(servicesWatch)
	return l
}

// confirm returns once the catalog has the leader's list as of some moment after the call.
func (l *serviceList) confirm(ctx context.Context) error {
	l.mu.Lock()
	wanted := l.begun + 1
	l.mu.Unlock()
	l.follower.refresh()
	for {
		next := l.readEnded.Next()
		l.mu.Lock()
		done := l.ended >= wanted
		err := l.err
		l.mu.Unlock()
		if done {
			return err
		}
		if !clock.Await(ctx, next, time.Time{}) {
			return ctx.Err()
		}
	}
}

func (l *serviceList) Read(ctx context.Context, query consul.Query) (consul.Reply[listedServices], error) {
	if query.ToLeader() {
		l.mu.Lock()
		l.begun++
		l.mu.Unlock()
	}
	reply, err := l.client.Services(ctx, query)
	maps.DeleteFunc(reply.Value, func(name string, listed consul.Listed) bool { return !l.catalog.selection.hasService(name, listed) })
	return reply, err
}

func (l *serviceList) Compare(last, now listedServices) difference {
	return compareRows(last, now, consul.Listed.Equal)
}

func (l *serviceList) RereadAfter() time.Duration { return auditPeriod }

func (l *serviceList) Take(ctx context.Context, reply consul.Reply[listedServices]) error {
	before := l.follower.index.Load()
	if reply.FromLeader {
		l.confirmedAt = reply.Began
		l.notebook.noteOrigin(l.client.Origin())
	} else {
		// Steady registrations mustn't have the whole list sent for each of them. The rest grows with the list's cost.
		rest := 100*time.Millisecond + time.Duration(len(reply.Value))*500*time.Microsecond
		l.follower.restUntil = time.Now().Add(min(rest, time.Second))
	}
	wentBack := reply.Index < before
	if wentBack {
		logging.FromContext(ctx).Infow("Consul's index went back, so all is read again", "from", before, "to", reply.Index)
		l.catalog.sweep.wakeTables() // Their queries would sleep through changes too.
	}
	if reply.Index != before {
		l.catalog.sweep.want(behindAfter)
	}
	if reply.FromLeader || l.Compare(l.follower.last, reply.Value) != same {
		names := sets.KeySet(reply.Value)
		maps.DeleteFunc(names, func(name string, _ sets.Empty) bool { return len(name) > events.MaxNameBytes })
		l.ledger.listServices(names, l.confirmedAt)
		l.catalog.apply(ctx, reply.Value, wentBack || l.suspended)
	}
	if reply.FromLeader {
		l.suspended = false
		l.board.markRead(servicesWatch)
		l.board.setError(nil)
		l.endRead(nil)
	}
	return nil
}

// Fail lets a single failure pass, and bears a rate limit until it is an outage.
func (l *serviceList) Fail(err error, lasting bool) {
	if l.client.InOutage() {
		l.ledger.suspend()
		l.suspended = true
	}
	if l.confirmedAt.IsZero() || l.suspended || lasting && consul.ReasonOf(err) != consul.ReasonRateLimited {
		l.board.setError(err)
	}
	l.endRead(err)
}

func (l *serviceList) endRead(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = l.begun
	l.err = err
	l.readEnded.Notify()
}
