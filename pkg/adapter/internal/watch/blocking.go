package watch

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

const (
	// shortestWait is the least that a query is asked to wait. One that ends sooner with no news was refused.
	shortestWait = 2 * time.Second
	// plainWait is the longest wait on HTTP/1.1, where Consul counts a cancelled query's connection until its wait is over.
	plainWait = 37 * time.Second
	// pollAfter is the number of refusals in a row at which a watch turns to polling.
	pollAfter = 3
	// pollPeriod is how often a table is read while it can't be watched.
	pollPeriod = 2 * time.Second
)

var (
	refusalBackoff = doubling(200*time.Millisecond, time.Minute)

	errNotBlocking = errors.New("the query returns at once although nothing has changed")
)

// blocker times the blocking queries of one watch, and backs off while they are refused.
type blocker struct {
	*Watcher
	// name is what the warning calls the watch.
	name     string
	refusals int
	backoff  wait.Backoff
	// notBefore is when the next query may be opened.
	notBefore time.Time
	opened    bool
	// accepted takes the warning back once a query has stayed open.
	accepted *time.Timer
}

// query gives the next one to open. Its outcome must go to ended.
func (b *blocker) query(after uint64, longest time.Duration) consul.Query {
	if !b.client.Multiplexed() {
		longest = min(longest, plainWait)
	}
	query := consul.Query{After: after, Wait: b.waits.next(time.Now(), longest, !b.opened)}
	if b.opened = true; b.isPolling() {
		b.accepted = time.AfterFunc(shortestWait, b.clearWarning)
	}
	return query
}

// ended gives the cause where the query was refused, and otherwise nil.
func (b *blocker) ended(query consul.Query, reply consul.Meta, err error) (refusal error) {
	if b.accepted != nil {
		b.accepted.Stop()
	}
	early := reply.Took < shortestWait
	switch {
	case errors.Is(err, consul.ErrInterrupted):
		return nil
	case err == nil && early && reply.Index <= query.After:
		err = errNotBlocking
	case err == nil || !early && reply.Took < query.Wait:
		b.waits.observe(time.Now(), reply.Took, err != nil)
		if b.isPolling() {
			b.clearWarning()
		}
		b.refusals = 0
		return nil
	}
	if b.refusals++; b.refusals == 1 {
		b.backoff = refusalBackoff
	}
	b.notBefore = time.Now().Add(b.backoff.Step())
	if b.isPolling() {
		b.board.setWarning(b.name, consul.Errorf(consul.ReasonPolling, "a blocking query for %s fails, so Consul is polled instead: %v", b.name, err))
	}
	return err
}

func (b *blocker) isPolling() bool { return b.refusals >= pollAfter }

func (b *blocker) clearWarning() { b.board.setWarning(b.name, nil) }

// waits chooses how long queries block. Load balancers cut idle requests, and each query that is cut keeps its
// connection to Consul until its wait is over. So it learns such a timeout, and stays under it.
type waits struct {
	// bound is the user's.
	bound time.Duration

	mu sync.Mutex
	// timeout is the age at which queries are cut, or 0 where none is known.
	timeout time.Duration
	// oldestCut is the greatest age of the latest cuts. A restart cuts queries of all ages, and a timeout only the oldest.
	oldestCut   time.Duration
	oldestCutAt time.Time
	// trialAt is when one query may wait longer, to see whether the timeout is still there.
	trialAt time.Time
}

const (
	// trialEvery is the time between trials, in timeouts. A short timeout is costly, and a restart can feign one.
	trialEvery = 6
	// cutsTogether is how near in time cuts are compared.
	cutsTogether = consul.LongestWait
)

func newWaits(bound *metav1.Duration) *waits {
	if bound == nil {
		return &waits{bound: consul.LongestWait}
	}
	return &waits{bound: min(bound.Duration*9/10, consul.LongestWait)} // Consul adds up to a sixteenth.
}

// next spreads the waits, so that thousands don't end together. First queries open together, so theirs are spread more.
func (w *waits) next(now time.Time, longest time.Duration, first bool) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	longest = min(longest, w.bound)
	if trial := w.timeout * 5 / 4; w.timeout > 0 && trial <= longest && now.After(w.trialAt) {
		w.trialAt = now.Add(trialEvery * w.timeout)
		return trial
	} else if w.timeout > 0 {
		longest = min(longest, w.timeout*3/4)
	}
	shortest := longest * 3 / 5
	if first {
		shortest = 0
	}
	shortest = max(shortest, shortestWait)
	return shortest + rand.N(max(longest-shortest, 1))
}

// observe takes the age at which a query was answered, or cut.
func (w *waits) observe(now time.Time, age time.Duration, cut bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	outlives := func(other time.Duration) bool { return age > other*11/10 }
	if outlives(w.timeout) {
		w.timeout = 0
	}
	switch {
	case !cut:
		if outlives(w.oldestCut) {
			w.oldestCut = 0
		}
	case outlives(w.oldestCut) || now.Sub(w.oldestCutAt) > cutsTogether:
		w.oldestCut, w.oldestCutAt = age, now
	case age > w.oldestCut*9/10:
		w.timeout, w.oldestCutAt = min(age, w.oldestCut), now
		w.trialAt = now.Add(trialEvery * w.timeout)
	}
}
