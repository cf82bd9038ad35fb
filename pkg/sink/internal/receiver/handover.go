package receiver

import (
	"context"
	"net/http"
	"time"
)

const (
	// longestHold is below the adapter's shortest timeout, so that it gets an answer.
	longestHold = 2500 * time.Millisecond
	holdPoll    = 5 * time.Millisecond
)

// HoldDuringHandover keeps a request waiting while no pod is at work, where a refusal would cost it the sender's backoff.
// The function tells who holds the Lease, and whether there is a pod to give the request to.
func HoldDuringHandover(leaving context.Context, lookUp func() (holder string, atWork bool), next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if leaving.Err() != nil {
			w.Header().Set("Connection", "close") // The sender's next connection goes to a pod that stays.
		}
		first, atWork := lookUp()
		holder := first
		for began := time.Now(); !atWork && time.Since(began) < longestHold && r.Context().Err() == nil; holder, atWork = lookUp() {
			time.Sleep(holdPoll)
		}
		if holder != first {
			r.Header.Del(forwardedHeader) // It was passed to the last holder, so to pass it on is no loop.
		}
		next.ServeHTTP(w, r)
	}
}
