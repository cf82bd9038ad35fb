package watch

import (
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

const (
	// crowd is the number of open watches from which they may be why Consul has no connection left.
	crowd = 16
	// A lowered limit is held for a while. That grows where the same limit is met again, since to meet it hurts others too.
	firstHold, longestHold, longestHoldAtZero = 5 * time.Second, 5 * time.Minute, 30 * time.Second
	// trialWait bounds the wait of a query that is on trial.
	trialWait = 3 * time.Second
)

// budget bounds how many services have a blocking query of their own. A load balancer may speak HTTP/2 to us and
// HTTP/1.1 to Consul, which then runs out of connections, so the bound is lowered while requests are refused.
// It takes the time as an argument, and isn't safe for concurrent use.
type budget struct {
	// most is the bound that the connections and the user set.
	most func() int
	// held counts the services that may open a query, and open the queries.
	held, open int

	limit int
	cause error
	// These are about the last time that the limit was lowered.
	openThen  int
	loweredAt time.Time
	hold      time.Duration
	raiseAt   time.Time

	// refused holds the services that were refused since the last adjustment, and refusedBefore those of the one before.
	refused, refusedBefore sets.Set[string]
	lastRefusal            error
}

func newBudget(most func() int) budget {
	return budget{most: most, limit: math.MaxInt, refused: sets.New[string]()}
}

// free is negative where too many are held.
func (b *budget) free() int { return min(b.limit, b.most()) - b.held }

func (b *budget) take() bool {
	if b.free() <= 0 {
		return false
	}
	b.held++
	return true
}

// isOnTrial reports whether the open queries are about as many as were too many before. The latest may then take
// Consul's last connection, and must give it back soon.
func (b *budget) isOnTrial() bool {
	return b.openThen >= crowd && b.limit < b.most() && b.open > b.openThen*3/4 && b.open < 2*b.openThen
}

// noteRefusal takes a failure of a service's request.
func (b *budget) noteRefusal(service string, err error, blocking bool) {
	if blocking || consul.IsOverload(err) && b.open >= crowd {
		b.refused.Insert(service)
		b.lastRefusal = err
	}
}

// adjust is called once a second. No query is cancelled, since Consul would go on counting it: fewer are opened again.
func (b *budget) adjust(now time.Time) {
	lasting := b.refused.Len() > 0 && b.refusedBefore.Len() > 0
	refused := b.refused.Union(b.refusedBefore).Len()
	switch {
	case b.open > b.limit:
		b.raiseAt = now.Add(b.hold)
	case lasting && refused >= 3 && (refused > b.open || consul.IsOverload(b.lastRefusal) && b.open >= crowd):
		b.lower(now)
	case b.refused.Len() == 0 && now.After(b.raiseAt) && b.limit < b.most():
		b.limit = b.limit*5/4 + 4
	}
	b.refused, b.refusedBefore = sets.New[string](), b.refused
}

func (b *budget) lower(now time.Time) {
	b.limit, b.cause = b.open*3/4, b.lastRefusal
	switch again := now.Sub(b.loweredAt) < 2*longestHold && b.open <= b.openThen*5/4+4; {
	case !again:
		b.hold = firstHold
	case b.limit == 0:
		b.hold = min(4*b.hold, longestHoldAtZero)
	default:
		b.hold = min(4*b.hold, longestHold)
	}
	b.openThen, b.loweredAt, b.raiseAt = b.open, now, now.Add(b.hold)
	b.refused.Clear()
}

// warning tells why services are without a watch, where that is for the lowered limit.
func (b *budget) warning(unwatched int) error {
	switch {
	case unwatched == 0 || b.limit >= b.most() || b.held < b.limit:
		return nil
	case b.openThen < crowd:
		return consul.Errorf(consul.ReasonPolling, "blocking queries fail, so Consul is polled instead: %v", b.cause)
	}
	return consul.Errorf(consul.ReasonWatchesLimited,
		"requests failed while %d watches were open, so some services now share watches (set consul.maxWatches to stay below that): %v", b.openThen, b.cause)
}
