package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

const (
	// maxReadsPerSecond bounds what one restless subject can cost Consul.
	maxReadsPerSecond = 20
	// pollPeriod is how often the list or a table is read while it can't be watched.
	pollPeriod = 2 * time.Second
	// slowFailure is how long a single try must take for its failure to count as lasting.
	slowFailure = 5 * time.Second
)

// subject is what a follower keeps up with: the list of services, a service or a table. Only a blocking read is made
// from another goroutine than the follower's.
type subject[T any] interface {
	Read(context.Context, consul.Query) (consul.Reply[T], error)
	Compare(last, now T) difference
	// Take gets each reply that is believed, also one with nothing new. It must not change the value.
	Take(context.Context, consul.Reply[T]) error
	// Fail gets the error of a read or of Take. One that isn't lasting may be no more than a race.
	Fail(err error, lasting bool)
	// RereadAfter bounds how long a change can hide that wakes no query, such as one of permissions.
	RereadAfter() time.Duration
}

// follower is the loop that keeps up with a subject. All replies pass through it, so none overtakes another.
//
// It is either outdated or current. While it is outdated, it reads at once, with a backoff after each failure. While it
// is current, it waits on a blocking query. It becomes outdated when someone asks for a read, when its reread is due,
// and when that query ends with anything but a reply to believe. Any server may answer a read, unless the leader is
// needed: for the first, on request, and after a reply that wasn't believed. That need stays until the leader has answered.
//
// An open query outlasts the reads beside it, since Consul would go on counting one that was cancelled.
type follower[T any] struct {
	subject subject[T]
	blocker blocker
	backoff wait.Backoff
	// slot is a service's share of the blocking queries. With none, it may always open one, and polls while they are refused.
	slot *slot
	// leaderOnly has the leader answer every immediate read.
	leaderOnly bool

	// Other goroutines use these.
	wanted              clock.Signal
	needLeader, failing atomic.Bool
	// index is that of the last value, which is the last that was taken.
	index atomic.Uint64

	last     T
	outdated bool
	rereadAt time.Time
	// after is the index to wait for. One from a stream can stay above the leader's.
	after uint64
	// restUntil puts off the next query. The subject may set it in Take.
	restUntil time.Time
	// open delivers the answer of the blocking query, while there is one.
	open    chan answer[T]
	cancel  context.CancelFunc
	queries sync.WaitGroup
}

type answer[T any] struct {
	query consul.Query
	reply consul.Reply[T]
	err   error
}

// newFollower takes the name that a warning calls the subject by.
func newFollower[T any](e *env, name string, s subject[T]) *follower[T] {
	return &follower[T]{subject: s, blocker: blocker{env: e, name: name}, backoff: retryBackoff, wanted: clock.NewSignal()}
}

// review has the subject read from any server.
func (f *follower[T]) review() { f.wanted.Raise() }

// refresh has it read from the leader, where it is known to have changed and another server may lag.
func (f *follower[T]) refresh() {
	f.needLeader.Store(true)
	f.wanted.Raise()
}

// run follows the subject until the context ends. It can then be called again, and starts over.
func (f *follower[T]) run(ctx context.Context) {
	defer f.forget()
	f.outdated = true
	f.needLeader.Store(true)
	pace := rate.NewLimiter(maxReadsPerSecond, maxReadsPerSecond)
	failures := 0
	backoff := f.backoff
	for pace.Wait(ctx) == nil {
		if !f.outdated {
			f.await(ctx)
			continue
		}
		began := time.Now()
		err := f.read(ctx)
		if ctx.Err() != nil {
			return
		}
		f.failing.Store(err != nil)
		if err == nil {
			f.outdated = false
			failures = 0
			backoff = f.backoff
			continue
		}
		failures++
		f.subject.Fail(err, failures > 1 || time.Since(began) > slowFailure)
		clock.Await(ctx, f.wanted, time.Now().Add(backoff.Step()))
	}
}

// forget ends the query, and lets go of the last value.
func (f *follower[T]) forget() {
	f.closeQuery()
	f.queries.Wait()
	f.blocker.clearWarning()
	var none T
	f.last = none
	f.index.Store(0)
	f.after = 0
}

// read asks the leader only where it must.
func (f *follower[T]) read(ctx context.Context) error {
	f.wanted.Lower() // This read serves all who have asked so far.
	f.rereadAt = time.Time{}
	needLeader := f.needLeader.Swap(false)
	if !needLeader && !f.leaderOnly {
		reply, err := f.subject.Read(ctx, consul.Query{Stale: true})
		if err != nil || f.offer(ctx, reply) {
			return err
		}
	}
	err := f.readLeader(ctx)
	if err != nil {
		f.needLeader.Store(true)
	}
	return err
}

func (f *follower[T]) readLeader(ctx context.Context) error {
	reply, err := f.subject.Read(ctx, consul.Query{})
	if err != nil {
		return err
	}
	if reply.Index < f.index.Load() {
		// A snapshot was restored, or Consul was wiped. A query with an old index would sleep through changes.
		f.closeQuery()
		f.after = 0
	}
	return f.take(ctx, reply, f.subject.Compare(f.last, reply.Value))
}

// offer takes a reply from any server. It is false where the leader must be asked instead. That goes for a reply which
// can't be taken too, so an error that lasts comes up again there.
func (f *follower[T]) offer(ctx context.Context, reply consul.Reply[T]) bool {
	how := f.subject.Compare(f.last, reply.Value)
	return believe(f.index.Load(), reply.Meta, how) && f.take(ctx, reply, how) == nil
}

func (f *follower[T]) take(ctx context.Context, reply consul.Reply[T], how difference) error {
	if how == same && f.index.Load() > 0 {
		reply.Value = f.last // Others hold on to that, so the copy can go.
	}
	if err := f.subject.Take(ctx, reply); err != nil {
		return err
	}
	f.last = reply.Value
	f.after = max(f.after, reply.Index)
	if how != same || !reply.Streamed {
		f.index.Store(reply.Index)
	}
	f.rereadAt = clock.Earliest(f.rereadAt, time.Now().Add(f.subject.RereadAfter()))
	return nil
}

// await waits for the next thing that happens to a current follower.
func (f *follower[T]) await(ctx context.Context) {
	var tryAgainAt time.Time
	if f.open == nil {
		tryAgainAt = f.tryToOpen(ctx)
	}
	var granted clock.Signal
	if f.slot != nil {
		granted = f.slot.granted
	}
	select {
	case got := <-f.open:
		f.closeQuery()
		f.outdated = ctx.Err() != nil || !f.settle(ctx, got)
	case <-clock.At(clock.Earliest(f.rereadAt, tryAgainAt)):
		f.outdated = !time.Now().Before(f.rereadAt)
	case <-f.wanted:
		f.outdated = true
	case <-granted:
	case <-ctx.Done():
	}
}

// tryToOpen opens a blocking query if it may. Where only time is in the way, it tells until when.
func (f *follower[T]) tryToOpen(ctx context.Context) (tryAgainAt time.Time) {
	now := time.Now()
	switch {
	case now.Before(f.blocker.notBefore):
		if f.slot == nil {
			f.rereadAt = clock.Earliest(f.rereadAt, now.Add(pollPeriod))
		}
		return f.blocker.notBefore
	case now.Before(f.restUntil):
		return f.restUntil
	case f.slot == nil:
		f.openQuery(ctx, consul.LongestWait)
	default:
		if longestWait, ok := f.slot.open(); ok {
			f.openQuery(ctx, longestWait)
		}
	}
	return time.Time{}
}

func (f *follower[T]) openQuery(ctx context.Context, longestWait time.Duration) {
	ctx, f.cancel = context.WithCancel(ctx)
	open := make(chan answer[T], 1)
	f.open = open
	query := f.blocker.query(f.after, longestWait)
	f.queries.Go(func() {
		reply, err := f.subject.Read(ctx, query)
		if f.slot != nil {
			f.slot.closed()
		}
		open <- answer[T]{query, reply, err}
	})
}

func (f *follower[T]) closeQuery() {
	if f.open != nil {
		f.cancel()
		f.open = nil
	}
}

// settle takes what a blocking query has brought, and reports whether the follower is still current.
func (f *follower[T]) settle(ctx context.Context, got answer[T]) bool {
	refusal := f.blocker.ended(got.query, got.reply.Meta, got.err)
	if refusal != nil && f.slot != nil {
		f.slot.queryRefused(refusal, f.blocker.pollsUntil())
	}
	reply := got.reply
	timedOut := reply.Index == got.query.After
	// After an error, a wipe or a restore the index may be one that Consul won't reach for long.
	// A restore ends open queries early, with the old index.
	if got.err != nil || reply.Index < got.query.After || timedOut && reply.Took < got.query.Wait {
		f.after = 0
		return false
	}
	f.after = max(f.after, reply.Index)
	known := f.index.Load()
	var current bool
	switch {
	case reply.Lagging:
	case reply.Index < known: // A read has overtaken it.
		current = true
	case reply.Index == known || timedOut: // A query that times out gives what it read before it began to wait.
		current = f.subject.Compare(f.last, reply.Value) == same
	default:
		current = f.offer(ctx, reply)
	}
	if !current {
		f.needLeader.Store(true)
	}
	return current
}
