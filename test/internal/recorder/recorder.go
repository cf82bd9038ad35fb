// Package recorder is a subscriber that keeps the CloudEvents that it gets.
package recorder

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Event is a CloudEvent, with how and when it came.
type Event struct {
	event.Event
	Header  http.Header
	Arrived time.Time
}

// Match selects events.
type Match func(Event) bool

// Is matches events by the end of their type, such as "service.updated", and by subject. An empty
// argument matches anything.
func Is(typeSuffix, subject string) Match {
	return func(e Event) bool {
		return strings.HasSuffix(e.Type(), typeSuffix) && (subject == "" || e.Subject() == subject)
	}
}

// Since matches events that arrived after a time.
func Since(start time.Time) Match {
	return func(e Event) bool { return e.Arrived.After(start) }
}

// Recorder is an http.Handler. Its zero value is ready for use.
type Recorder struct {
	mu     sync.Mutex
	events []Event
}

func (r *Recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	received, err := cehttp.NewEventFromHTTPRequest(request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, Event{Event: *received, Header: request.Header, Arrived: time.Now()})
	w.WriteHeader(http.StatusAccepted)
}

// Events returns the events so far that pass every match, in order of arrival.
func (r *Recorder) Events(matches ...Match) []Event {
	r.mu.Lock()
	events := slices.Clone(r.events)
	r.mu.Unlock()
	for _, match := range matches {
		events = slices.DeleteFunc(events, func(e Event) bool { return !match(e) })
	}
	return events
}

// Wait returns the first event, past or future, that passes every match.
func (r *Recorder) Wait(ctx context.Context, matches ...Match) (first Event, err error) {
	err = poll.Until(ctx, func() error {
		events := r.Events(matches...)
		if len(events) == 0 {
			return fmt.Errorf("no such event among the %d that came", len(r.Events()))
		}
		first = events[0]
		return nil
	})
	return first, err
}
