package delivery

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)
	date := func(offset time.Duration) string { return now.Add(offset).Format(http.TimeFormat) }
	for _, c := range []struct {
		code             int
		retryAfter, date string
		want             time.Duration
	}{
		{429, "7", "", 7 * time.Second},
		{503, date(9 * time.Second), "", 9 * time.Second},
		{503, date(-time.Hour + 9*time.Second), date(-time.Hour), 9 * time.Second},
		{503, date(-time.Second), "", 0},
		{429, "99999999999999999999999", "", (1<<31 - 1) * time.Second},
		{429, "-1", "", 0},
		{429, "soon", "", 0},
		{429, "", "", 0},
		{500, "7", "", 0},
	} {
		if got := newStatusError("Broker default", c.code, http.Header{"Retry-After": {c.retryAfter}, "Date": {c.date}}, now).RetryAfter; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
