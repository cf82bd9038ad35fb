package consul

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// The rates are in requests a second. Below helpfulRate, refusals have some other cause than the rate.
	firstRate   = 16
	helpfulRate = 3
	lowestRate  = 1
	// throttleFor is how long the pace is kept after the last refusal.
	throttleFor = time.Minute
	// longestPause bounds what a Retry-After can ask for.
	longestPause = 30 * time.Second
)

// throttle paces all requests while Consul answers 429 or 503.
//
// It is off until two paths are refused within a few seconds, and then on until a minute has passed with no such refusal.
// While it is on, the rate falls with refusals and grows with successes. Refusals of one path alone, or of blocking
// queries alone, are not about the rate, and slow nothing else down. On or off, a Retry-After pauses all requests.
type throttle struct {
	turn *semaphore.Weighted
	// changed is called when the warning may have.
	changed func()

	mu               sync.Mutex
	rate             float64
	cause            error
	lastPath         string
	refusedAt        time.Time
	slowedAt         time.Time
	next, pausedTill time.Time
}

// wait returns when a request may be made. Requests go in the order in which they came.
func (t *throttle) wait(ctx context.Context, urgent bool) error {
	if !urgent {
		if err := t.turn.Acquire(ctx, 1); err != nil {
			return err
		}
		defer t.turn.Release(1)
	}
	for {
		delay := t.take(time.Now(), urgent)
		if delay <= 0 {
			return nil
		}
		if !clock.Sleep(ctx, delay) {
			return ctx.Err()
		}
	}
}

// take gives the time to wait, or else uses up a turn.
func (t *throttle) take(now time.Time, urgent bool) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case now.Before(t.pausedTill):
		return t.pausedTill.Sub(now)
	case !t.isOn(now):
		return 0
	case !urgent && now.Before(t.next):
		return t.next.Sub(now)
	}
	t.next = now.Add(time.Duration(float64(time.Second) / t.rate))
	return 0
}

func (t *throttle) isOn(now time.Time) bool { return now.Sub(t.slowedAt) < throttleFor }

func (t *throttle) observe(now time.Time, r request, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	failure, failed := errors.AsType[*Error](err)
	switch {
	case r.After > 0 && (err == nil || !t.isOn(now) || t.rate < helpfulRate):
	case err == nil && t.isOn(now):
		// It nears the last limit slowly, and leaves it behind quickly once that seems to be gone.
		t.rate += 0.05
		if now.Sub(t.slowedAt) > 5*time.Second {
			t.rate += 0.45
		}
	case failed && failure.Reason == ReasonRateLimited:
		t.refused(now, r.path, failure)
		t.changed()
	}
}

func (t *throttle) refused(now time.Time, path string, failure *Error) {
	general := path != t.lastPath && now.Sub(t.refusedAt) < 5*time.Second
	t.lastPath = path
	t.refusedAt = now
	if until := now.Add(min(failure.retryAfter, longestPause)); until.After(t.pausedTill) {
		t.pausedTill = until
		t.cause = failure
	}
	switch {
	case !general || now.Sub(t.slowedAt) < time.Second/2: // Those that were under way together count once.
		return
	case t.isOn(now):
		t.rate = max(min(t.rate*0.7, 4*firstRate), lowestRate)
	default:
		t.rate = firstRate
	}
	t.slowedAt = now
}

func (t *throttle) isHelping(now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.isOn(now) && t.rate >= helpfulRate
}

// warning also tells when it ends, unless more is refused.
func (t *throttle) warning(now time.Time) (until time.Time, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	until = clock.Latest(t.slowedAt.Add(throttleFor), t.pausedTill)
	if !now.Before(until) {
		return time.Time{}, nil
	}
	return until, Errorf(ReasonRateLimited, "requests are slowed down, so changes may be late: %v", t.cause)
}
