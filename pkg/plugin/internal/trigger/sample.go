package trigger

import (
	"cmp"
	"maps"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sample has the attributes that all of a source's events of one type, subject and health share.
type sample map[string]string

func newSample(source *sources.ConsulSource, eventType, subject string, health events.Health) sample {
	s := sample{}
	if overrides := source.Spec.CloudEventOverrides; overrides != nil {
		maps.Copy(s, overrides.Extensions)
	}
	from := events.Source(source.Namespace, source.Name)
	subject = events.Escape(subject)
	maps.Copy(s, sample{
		"specversion": event.CloudEventsVersionV1, "datacontenttype": event.ApplicationJSON,
		"type": eventType, "source": from, "subject": subject,
		events.ExtensionPartitionKey: cmp.Or(subject, from),
		events.ExtensionDatacenter:   cmp.Or(source.Status.Datacenter, source.Spec.Consul.Datacenter),
		events.ExtensionHealth:       string(health),
	})
	return s
}

func (s sample) attribute(name string) string { return s[name] }

func (s sample) withoutCESQL() eventfilter.Event { return eventfilter.Event{Attribute: s.attribute} }

func (s sample) withCESQL() eventfilter.Event {
	return eventfilter.Event{Attribute: s.attribute, Query: s.query}
}

// query leaves open an expression that is invalid, or that needs an attribute which samples lack.
func (s sample) query(expression string) eventfilter.Outcome {
	query, err := eventfilter.ParseQuery(expression)
	if err != nil {
		return eventfilter.Unknown
	}
	e := event.New()
	e.SetType(s["type"])
	e.SetSource(s["source"])
	e.SetSubject(s["subject"])
	for name, value := range s {
		e.SetExtension(name, value) // It refuses those above, and the other attributes that every event has.
	}
	return query.Apply(e)
}
