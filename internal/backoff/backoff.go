// Package backoff spaces retries out.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy doubles a delay with each failure, from First up to Longest.
type Policy struct{ First, Longest time.Duration }

// After gives the delay after so many failures in a row.
func (p Policy) After(failures int) time.Duration {
	return min(p.First<<min(max(failures-1, 0), 20), p.Longest)
}

// Jittered shortens the delay by up to half, by a random fraction from 0 to 1.
func (p Policy) Jittered(failures int, fraction float64) time.Duration {
	return time.Duration(float64(p.After(failures)) * (1 - fraction/2))
}

// Wait sleeps for a jittered delay, and reports whether the context is still alive.
func (p Policy) Wait(ctx context.Context, failures int) bool {
	return Sleep(ctx, p.Jittered(failures, rand.Float64()))
}

// Sleep waits, and reports whether the context is still alive.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
