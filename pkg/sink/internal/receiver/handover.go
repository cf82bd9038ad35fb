package receiver

import (
	"context"
	"net/http"
	"time"
)

// longestWait is below the adapter's shortest timeout, so that it gets an answer.
const longestWait = 2500 * time.Millisecond

// WaitOutHandover keeps a request waiting while no pod is at work, where a refusal would cost it the sender's backoff.
// holder tells who holds the Lease. awaitLeader returns when there is a pod to give the request to, or its context ends.
func WaitOutHandover(leaving context.Context, holder func() string, awaitLeader func(context.Context), next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if leaving.Err() != nil {
			w.Header().Set("Connection", "close") // The sender's next connection goes to a pod that stays.
		}
		first := holder()
		waiting, cancel := context.WithTimeout(r.Context(), longestWait)
		awaitLeader(waiting)
		cancel()
		if holder() != first {
			r.Header.Del(forwardedHeader) // It was passed to the last holder, so to pass it on is no loop.
		}
		next.ServeHTTP(w, r)
	}
}
