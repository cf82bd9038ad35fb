// Package wire makes the events that pkg/events reads. Only a source needs it, so it is no part of that contract. It is pure.
package wire

import (
	"fmt"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Envelope holds the attributes of an event, or of the events that are its parts.
type Envelope struct {
	Type       string
	Source     string
	Sequence   events.Sequence
	Datacenter string
	// Time is when the source saw the change, or made the repeat.
	Time time.Time
	// Subject is text from Consul, not yet escaped. A listing has none.
	Subject string
	// Health is set for services and checks.
	Health events.Health
	// PreviousHealth is set where a service's health has changed. Only the first part has it, so that a filter passes one event.
	PreviousHealth events.Health
}

// Wrap makes one signed event of each part's JSON data. The same input gives the same IDs,
// so subscribers can tell a retry from news.
func (e Envelope) Wrap(keys events.Keys, parts ...[]byte) []event.Event {
	wrapped := make([]event.Event, len(parts))
	for i, data := range parts {
		out := event.New()
		out.SetID(fmt.Sprintf("%s-%d", e.Sequence, i+1))
		out.SetType(e.Type)
		out.SetSource(e.Source)
		out.SetTime(e.Time)
		out.SetDataContentType(event.ApplicationJSON)
		out.SetExtension(events.ExtensionSequence, e.Sequence.String())
		out.SetExtension(events.ExtensionDatacenter, events.Escape(e.Datacenter))
		out.SetExtension(events.ExtensionPartitionKey, e.Source)
		if subject := events.Escape(e.Subject); subject != "" {
			out.SetSubject(subject)
			out.SetExtension(events.ExtensionPartitionKey, subject)
		}
		if e.Health != "" {
			out.SetExtension(events.ExtensionHealth, string(e.Health))
		}
		if e.PreviousHealth != "" && i == 0 {
			out.SetExtension(events.ExtensionPreviousHealth, string(e.PreviousHealth))
		}
		out.DataEncoded = data
		keys.Sign(&out)
		wrapped[i] = out
	}
	return wrapped
}
