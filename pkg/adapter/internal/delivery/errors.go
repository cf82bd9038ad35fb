package delivery

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/retryafter"
)

// ErrTimeout is in the error of a send that got no answer in time.
var ErrTimeout = errors.New("doesn't answer")

// StatusError is an answer other than 2xx.
type StatusError struct {
	Destination string
	Code        int
	// RetryAfter is how long the sink asks to be left alone, or zero.
	RetryAfter time.Duration
}

func newStatusError(destination string, code int, header http.Header, now time.Time) *StatusError {
	e := &StatusError{Destination: destination, Code: code}
	if e.IsOverload() {
		e.RetryAfter = retryafter.Parse(header, now)
	}
	return e
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answers %d %s", e.Destination, e.Code, http.StatusText(e.Code))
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
