package watch

import (
	"math/rand/v2"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/consul"
)

// waits chooses how long queries block. Load balancers cut idle requests, and each query that is cut keeps its
// connection to Consul until its wait is over. So it learns such a timeout, and stays under it.
//
// A timeout is known once two queries have been cut at about the same age. It is forgotten when any query outlives it.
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
	if w.timeout > 0 {
		trial := w.timeout * 5 / 4
		if trial <= longest && now.After(w.trialAt) {
			w.trialAt = now.Add(trialEvery * w.timeout)
			return trial
		}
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
		w.oldestCut = age
		w.oldestCutAt = now
	case age > w.oldestCut*9/10:
		w.timeout = min(age, w.oldestCut)
		w.oldestCutAt = now
		w.trialAt = now.Add(trialEvery * w.timeout)
	}
}
