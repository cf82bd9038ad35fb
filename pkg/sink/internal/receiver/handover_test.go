package receiver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestIsHeldUntilAPodIsAtWork(t *testing.T) {
	for name, c := range map[string]struct {
		// After the gap, the holder is at work. Before it, the pod "old" holds the Lease and isn't.
		gap, held time.Duration
		holder    string
		forwarded bool
	}{
		"no handover":    {0, 0, "old", true},
		"a restore":      {time.Second, time.Second, "old", true},
		"a handover":     {time.Second, time.Second, "new", false},
		"nobody arrives": {time.Hour, longestHold, "new", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, passed := time.Now(), false
			request := httptest.NewRequest(http.MethodPost, "/", nil)
			request.Header.Set(forwardedHeader, "true")
			HoldDuringHandover(t.Context(), func() (string, bool) {
				if time.Since(began) < c.gap {
					return "old", false
				}
				return c.holder, true
			}, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { passed = true }))(httptest.NewRecorder(), request)
			if held, forwarded := time.Since(began), request.Header.Get(forwardedHeader) != ""; !passed || held != c.held || forwarded != c.forwarded {
				t.Errorf("%s: passed on: %t, after %s, as forwarded: %t", name, passed, held, forwarded)
			}
		})
	}
}

func TestATerminatingPodKeepsNoConnection(t *testing.T) {
	leaving, leave := context.WithCancel(t.Context())
	defer leave()
	handler := HoldDuringHandover(leaving, func() (string, bool) { return "a", true }, http.NotFoundHandler())
	for _, want := range []string{"", "close"} {
		answer := httptest.NewRecorder()
		handler(answer, httptest.NewRequest(http.MethodPost, "/", nil))
		if got := answer.Header().Get("Connection"); got != want {
			t.Errorf("Connection is %q, want %q", got, want)
		}
		leave()
	}
}
