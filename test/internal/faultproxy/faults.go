package faultproxy

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Fault handles a request. To let it through, it calls next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Fail answers the matching requests at once with a status.
func Fail(match Match, status int) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if match(describe(r)) {
			http.Error(w, http.StatusText(status), status)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// FailOnce is Fail for the first matching request only.
func FailOnce(match Match, status int) Fault {
	var spent atomic.Bool
	return Fail(func(r Request) bool { return match(r) && !spent.Swap(true) }, status)
}

// RateLimit answers with a status the requests beyond so many a second. A second's worth may come at once.
func RateLimit(perSecond, status int) Fault {
	limiter := rate.NewLimiter(rate.Limit(perSecond), perSecond)
	return Fail(func(Request) bool { return !limiter.Allow() }, status)
}

// Drop ends the matching requests with no answer.
func Drop(match Match) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if match(describe(r)) {
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	}
}

// Truncate ends the replies to the matching requests half way through their bodies.
func Truncate(match Match) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !match(describe(r)) {
			next.ServeHTTP(w, r)
			return
		}
		reply := fetch(next, r)
		reply.Body.Truncate(reply.Body.Len() / 2)
		reply.Header().Del("Content-Length")
		relay(w, r, reply)
	}
}

// Delay holds the matching requests back before Consul gets them.
func Delay(match Match, delay time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if match(describe(r)) {
			select {
			case <-time.After(delay):
			case <-r.Context().Done():
				return
			}
		}
		next.ServeHTTP(w, r)
	}
}

// CutIdle answers 504 to a request that Consul hasn't answered in time, as a load balancer does.
func CutIdle(timeout time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		reply := fetch(next, r.WithContext(ctx))
		if ctx.Err() != nil && r.Context().Err() == nil {
			http.Error(w, "Gateway Timeout", http.StatusGatewayTimeout)
			return
		}
		relay(w, r, reply)
	}
}
