package watch

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// signal wakes a loop. It holds one wake-up at most, so any number of them cost the loop one pass.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) isRaised() bool { return len(s) > 0 }

// after is time.After, but never due at once. Under testing/synctest, Go's race detector can crash where several
// goroutines select on such timers together.
func after(delay time.Duration) <-chan time.Time { return time.After(max(delay, time.Nanosecond)) }

// sleep reports whether the context is still alive afterwards.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-after(delay):
		return true
	}
}

// doubling gives delays from about first to longest at most.
func doubling(first, longest time.Duration) wait.Backoff {
	return wait.Backoff{Duration: first / 2, Factor: 2, Jitter: 1, Steps: math.MaxInt, Cap: longest / 2}
}

// spread keeps thousands of timers from firing together.
func spread(period time.Duration) time.Duration { return wait.Jitter(period*3/4, 2.0/3) }
