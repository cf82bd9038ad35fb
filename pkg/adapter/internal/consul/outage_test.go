package consul

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAnImmediateReadShowsThat503IsARateLimit(t *testing.T) {
	for after, want := range map[uint64]string{0: ReasonRateLimited, 7: ReasonConsulError} {
		synctest.Test(t, func(t *testing.T) {
			var c Client
			readList := func() string {
				return ReasonOf(c.tellOutage(request{urgent: true}, &Error{Reason: ReasonRateLimited, status: http.StatusServiceUnavailable}))
			}
			if got := readList(); got != ReasonRateLimited {
				t.Errorf("the first refusal has the reason %q", got)
			}
			time.Sleep(2 * unavailableAfter)
			if err := c.tellOutage(request{Query: Query{After: after}}, nil); err != nil {
				t.Fatal(err)
			}
			if got := readList(); got != want {
				t.Errorf("after a success that waited for the index %d, the reason is %q, want %q", after, got, want)
			}
		})
	}
}
