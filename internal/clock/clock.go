// Package clock has the ways to wait: for a time, or for word from another goroutine. A zero time means never.
package clock

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Earliest gives the earlier of two times.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Latest gives the later of two times. Here a zero time is long ago.
func Latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// After is time.After, but never due at once. Under testing/synctest, Go's race detector can crash where several
// goroutines select on such timers together.
func After(delay time.Duration) <-chan time.Time { return time.After(max(delay, time.Nanosecond)) }

// At is After for a time.
func At(moment time.Time) <-chan time.Time {
	if moment.IsZero() {
		return nil
	}
	return After(time.Until(moment))
}

// Sleep reports whether the context is still alive afterwards.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-After(delay):
		return true
	}
}

// Await waits for word or for a time, and reports whether the context is still alive afterwards.
func Await(ctx context.Context, word <-chan struct{}, until time.Time) bool {
	select {
	case <-ctx.Done():
	case <-word:
	case <-At(until):
	}
	return ctx.Err() == nil
}

// Doubling gives delays from about first to longest at most.
func Doubling(first, longest time.Duration) wait.Backoff {
	return wait.Backoff{Duration: first / 2, Factor: 2, Jitter: 1, Steps: math.MaxInt, Cap: longest / 2}
}

// Spread gives from three to five quarters of a period, which keeps thousands of timers from firing together.
func Spread(period time.Duration) time.Duration { return wait.Jitter(period*3/4, 2.0/3) }

// Signal wakes one loop. It holds one wake-up at most, so any number of them cost the loop one pass.
type Signal chan struct{}

// NewSignal makes one that isn't raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Lower takes a wake-up back, if there is one.
func (s Signal) Lower() {
	select {
	case <-s:
	default:
	}
}

// IsRaised reports whether a wake-up waits.
func (s Signal) IsRaised() bool { return len(s) > 0 }

// Deadlines compares times with one moment, and remembers the first that is still to come. Whoever waits for a change
// of what was worked out from them needn't look again before that.
type Deadlines struct{ Now, Next time.Time }

// Passed reports whether a deadline is over.
func (d *Deadlines) Passed(deadline time.Time) bool {
	if d.Now.After(deadline) {
		return true
	}
	d.Next = Earliest(d.Next, deadline)
	return false
}
