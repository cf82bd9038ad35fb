package watch

import (
	"cmp"
	"math"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

const (
	// crowd is the number of open watches from which they may be why Consul has no connection left.
	crowd = 16
	// A lowered limit is kept for a while. That grows where the same limit is met again, since to meet it hurts others too.
	firstKept         = 5 * time.Second
	longestKept       = 5 * time.Minute
	longestKeptAtZero = 30 * time.Second
	// trialWait bounds the wait of a query that is on trial.
	trialWait = 3 * time.Second

	budgetWatch = "watches"
)

// budget decides which services have a watch, that is, a blocking query of their own. The sweep looks after the rest.
//
// The connections and the user set the most that may have one. A load balancer may speak HTTP/2 to us and HTTP/1.1 to
// Consul, which then runs out of connections sooner. So the limit is lowered while requests are refused, kept for a
// while, and then raised step by step. No query is cancelled, since Consul would go on counting it: fewer are opened again.
type budget struct {
	*env
	// reserved is the number of requests that may be open for other ends.
	reserved int

	// mu also guards the slots' fields.
	mu    sync.Mutex
	slots sets.Set[*slot]
	// watched counts the slots that have a watch, and open their queries.
	watched, open int

	limit int
	cause error
	// These are about the last time that the limit was lowered.
	openThen  int
	loweredAt time.Time
	keptFor   time.Duration
	raiseAt   time.Time

	// refused holds the slots that were refused since the last adjustment, and refusedBefore those of the one before.
	refused, refusedBefore sets.Set[*slot]
	lastRefusal            error
}

func newBudget(e *env, reserved int) *budget {
	return &budget{env: e, reserved: reserved, slots: sets.New[*slot](), limit: math.MaxInt, refused: sets.New[*slot]()}
}

// newSlot gives a service a watch at once, if one is free. Unwatched is called if it must give that up.
func (b *budget) newSlot(name string, unwatched func()) *slot {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &slot{budget: b, name: name, granted: clock.NewSignal(), unwatched: unwatched}
	b.slots.Insert(s)
	s.setWatched(b.free() > 0)
	return s
}

// share adjusts the limit, and hands out the watches that are free. It is called once a second, and reports whether
// any service has been without one.
func (b *budget) share(now time.Time) (anyUnwatched bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.adjust(now)
	anyUnwatched = b.watched < len(b.slots)
	if anyUnwatched {
		b.grant(now)
	}
	b.board.setWarning(budgetWatch, b.warning())
	return anyUnwatched
}

// The caller of the methods below holds b.mu.

func (b *budget) grant(now time.Time) {
	free := b.free()
	for s := range b.slots {
		switch {
		case s.watched.Load() || now.Before(s.pollsUntil):
		case free > 0:
			free--
			s.setWatched(true)
			s.granted.Raise()
		case !s.pollsUntil.IsZero(): // It isn't for its refusals any more that it has no watch.
			s.pollsUntil = time.Time{}
			b.board.setWarning(s.name, nil)
		}
	}
}

func (b *budget) most() int {
	return min(b.client.Capacity()-b.reserved, cmp.Or(int(b.watches.Consul.MaxWatches), math.MaxInt))
}

// free is negative where too many have a watch.
func (b *budget) free() int { return min(b.limit, b.most()) - b.watched }

// isOnTrial reports whether the open queries are about as many as were too many before. The latest may then take
// Consul's last connection, and must give it back soon.
func (b *budget) isOnTrial() bool {
	return b.openThen >= crowd && b.limit < b.most() && b.open > b.openThen*3/4 && b.open < 2*b.openThen
}

// isCrowdedOut reports whether the open queries may be the cause of an error.
func (b *budget) isCrowdedOut(err error) bool { return consul.IsOverload(err) && b.open >= crowd }

// noteRefusal leaves a rate limit to the client, for as long as slowing down may meet it.
func (b *budget) noteRefusal(s *slot, err error) {
	if !b.client.IsPacedOut(err) {
		b.refused.Insert(s)
		b.lastRefusal = err
	}
}

func (b *budget) adjust(now time.Time) {
	lasting := b.refused.Len() > 0 && b.refusedBefore.Len() > 0
	refused := b.refused.Union(b.refusedBefore).Len()
	switch {
	case b.open > b.limit:
		b.raiseAt = now.Add(b.keptFor)
	case lasting && refused >= 3 && (refused > b.open || b.isCrowdedOut(b.lastRefusal)):
		b.lower(now)
	case b.refused.Len() == 0 && now.After(b.raiseAt) && b.limit < b.most():
		b.limit = b.limit*5/4 + 4
	}
	b.refusedBefore = b.refused
	b.refused = sets.New[*slot]()
}

func (b *budget) lower(now time.Time) {
	b.limit = b.open * 3 / 4
	b.cause = b.lastRefusal
	metAgain := now.Sub(b.loweredAt) < 2*longestKept && b.open <= b.openThen*5/4+4
	switch {
	case !metAgain:
		b.keptFor = firstKept
	case b.limit == 0:
		b.keptFor = min(4*b.keptFor, longestKeptAtZero)
	default:
		b.keptFor = min(4*b.keptFor, longestKept)
	}
	b.openThen = b.open
	b.loweredAt = now
	b.raiseAt = now.Add(b.keptFor)
	b.refused.Clear()
}

// warning tells why services are without a watch, where that is for the lowered limit.
func (b *budget) warning() error {
	switch {
	case b.watched == len(b.slots) || b.limit >= b.most() || b.watched < b.limit:
		return nil
	case b.openThen < crowd:
		return consul.Errorf(consul.ReasonPolling, "blocking queries fail, so Consul is polled instead: %v", b.cause)
	}
	return consul.Errorf(consul.ReasonWatchesLimited,
		"requests failed while %d watches were open, so some services now share watches (set consul.maxWatches to stay below that): %v", b.openThen, b.cause)
}
