package access

import (
	"errors"
	"fmt"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
)

// An empty filter is refused too: it is what the API server leaves of a dialect that the CRD doesn't know.
var errDialect = errors.New("a filter must have exactly one of exact, prefix, suffix, all, any, not and cesql")

// filter is the filters of one rule, checked and with their CESQL parsed.
type filter struct {
	all     eventfilter.Filter
	queries map[string]eventfilter.Query
}

func newFilter(filters []eventfilter.Filter) (filter, error) {
	for _, given := range filters {
		for _, each := range given.Flatten() {
			if err := checkForm(each); err != nil {
				return filter{}, err
			}
		}
	}
	f := filter{all: eventfilter.Filter{All: filters}, queries: map[string]eventfilter.Query{}}
	for _, expression := range f.all.Expressions() {
		query, err := eventfilter.ParseQuery(expression)
		if err != nil {
			return filter{}, err
		}
		f.queries[expression] = query
	}
	return f, nil
}

func (f filter) passes(e *event.Event) bool {
	outcome := f.all.Apply(eventfilter.Event{
		Attribute: func(name string) string { return attribute(e, name) },
		Query: func(expression string) eventfilter.Outcome {
			if f.queries[expression].Apply(*e) == eventfilter.Passed {
				return eventfilter.Passed
			}
			return eventfilter.Blocked // By CESQL's rules an error, such as a missing attribute, is no match.
		},
	})
	return outcome == eventfilter.Passed
}

// checkForm refuses what could admit more than its author meant to. It doesn't look into nested filters.
func checkForm(f eventfilter.Filter) error {
	dialects := 0
	for _, set := range []bool{len(f.Exact) > 0, len(f.Prefix) > 0, len(f.Suffix) > 0, len(f.All) > 0, len(f.Any) > 0, f.Not != nil, f.CESQL != ""} {
		if set {
			dialects++
		}
	}
	if dialects != 1 {
		return errDialect
	}
	for _, wanted := range []map[string]string{f.Exact, f.Prefix, f.Suffix} {
		for name, want := range wanted {
			if name == "" || want == "" {
				return errors.New("a filter has an empty attribute name or value")
			}
		}
	}
	return nil
}

// attribute is empty where the event has none of that name.
func attribute(e *event.Event, name string) string {
	switch name {
	case "specversion":
		return e.SpecVersion()
	case "id":
		return e.ID()
	case "type":
		return e.Type()
	case "source":
		return e.Source()
	case "subject":
		return e.Subject()
	case "time":
		return e.Time().Format(time.RFC3339Nano)
	case "dataschema", "schemaurl":
		return e.DataSchema()
	case "datacontenttype":
		return e.DataContentType()
	case "datamediatype":
		return e.DataMediaType()
	}
	if value, found := e.Extensions()[name]; found {
		return fmt.Sprint(value)
	}
	return ""
}
