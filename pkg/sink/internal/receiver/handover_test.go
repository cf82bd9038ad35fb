package receiver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestWaitsUntilAPodIsAtWork(t *testing.T) {
	for name, c := range map[string]struct {
		// After the gap, the holder is at work. Before it, the pod "old" holds the Lease and isn't.
		gap, waits time.Duration
		holder     string
		forwarded  bool
	}{
		"no handover":    {0, 0, "old", true},
		"a restore":      {time.Second, time.Second, "old", true},
		"a handover":     {time.Second, time.Second, "new", false},
		"nobody arrives": {time.Hour, longestWait, "new", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			holder := func() string {
				if time.Since(began) < c.gap {
					return "old"
				}
				return c.holder
			}
			awaitLeader := func(ctx context.Context) {
				select {
				case <-time.After(c.gap):
				case <-ctx.Done():
				}
			}
			passed := false
			next := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { passed = true })
			request := httptest.NewRequest(http.MethodPost, "/", nil)
			request.Header.Set(forwardedHeader, "true")
			WaitOutHandover(t.Context(), holder, awaitLeader, next)(httptest.NewRecorder(), request)
			waited := time.Since(began)
			forwarded := request.Header.Get(forwardedHeader) != ""
			if !passed || waited != c.waits || forwarded != c.forwarded {
				t.Errorf("%s: passed on: %t, after %s, as forwarded: %t", name, passed, waited, forwarded)
			}
		})
	}
}

func TestATerminatingPodKeepsNoConnection(t *testing.T) {
	leaving, leave := context.WithCancel(t.Context())
	defer leave()
	handler := WaitOutHandover(leaving, func() string { return "a" }, func(context.Context) {}, http.NotFoundHandler())
	for _, want := range []string{"", "close"} {
		answer := httptest.NewRecorder()
		handler(answer, httptest.NewRequest(http.MethodPost, "/", nil))
		if got := answer.Header().Get("Connection"); got != want {
			t.Errorf("Connection is %q, want %q", got, want)
		}
		leave()
	}
}
