package delivery

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

// ErrTimeout is in the error of a send that got no answer in time.
var ErrTimeout = errors.New("the sink doesn't answer")

// StatusError is an answer other than 2xx.
type StatusError struct {
	Code int
	// RetryAfter is how long the sink asks to be left alone, or zero.
	RetryAfter time.Duration
}

func newStatusError(code int, header http.Header, now time.Time) *StatusError {
	e := &StatusError{Code: code}
	if e.IsOverload() {
		e.RetryAfter = retryAfter(header, now)
	}
	return e
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the sink answers %d %s", e.Code, http.StatusText(e.Code))
}

// IsOverload reports whether the sink asks for fewer requests.
func (e *StatusError) IsOverload() bool {
	return e.Code == http.StatusTooManyRequests || e.Code == http.StatusServiceUnavailable
}

// IsTimeout reports whether something on the way has given up waiting.
func (e *StatusError) IsTimeout() bool {
	return e.Code == http.StatusRequestTimeout || e.Code == http.StatusGatewayTimeout
}

// IsAboutEvent reports whether the same event would be refused again. A 401, 403 or 404 is usually about all events.
func (e *StatusError) IsAboutEvent() bool {
	switch e.Code {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType,
		http.StatusUnprocessableEntity, http.StatusRequestHeaderFieldsTooLarge:
		return true
	}
	return false
}

// retryAfter reads seconds or a date. What is neither counts as no header.
func retryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	// The date is by the sink's clock, which may be minutes from ours.
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return max(until.Sub(now), 0)
}
