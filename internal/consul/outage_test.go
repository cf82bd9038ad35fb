package consul

import (
	"net/http"
	"testing"
	"time"
)

func TestOnlyAnImmediateReadShowsThat503IsARateLimit(t *testing.T) {
	for after, want := range map[uint64]string{0: ReasonRateLimited, 7: ReasonConsulError} {
		var o outage
		now := time.Now()
		readList := func() string {
			err := o.noteRequest(now, request{}, &Error{Reason: ReasonRateLimited, status: http.StatusServiceUnavailable})
			o.noteList(now, err)
			return ReasonOf(err)
		}
		if got := readList(); got != ReasonRateLimited {
			t.Errorf("the first refusal has the reason %q", got)
		}
		now = now.Add(2 * outageAfter)
		if err := o.noteRequest(now, request{Query: Query{After: after}}, nil); err != nil {
			t.Fatal(err)
		}
		if got := readList(); got != want {
			t.Errorf("after a success that waited for the index %d, the reason is %q, want %q", after, got, want)
		}
		if got := o.isOn(now); got != (want == ReasonConsulError) {
			t.Errorf("with the reason %q, it is an outage: %t", want, got)
		}
	}
}
