package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
)

var passedHeaders = []string{"content-type", "traceparent", "tracestate", "baggage", "x-request-id"}

// event is a CloudEvent as it came, so that it is passed on byte for byte.
type event struct {
	header     http.Header
	body       []byte
	attributes map[string]string
}

func newEvent(header http.Header, body []byte) (event, error) {
	e := event{header: http.Header{}, body: body, attributes: map[string]string{}}
	for key, values := range header {
		name, isAttribute := strings.CutPrefix(strings.ToLower(key), "ce-")
		if isAttribute {
			e.attributes[name] = values[0]
		}
		if isAttribute || slices.Contains(passedHeaders, name) {
			e.header[key] = values
		}
	}
	if isStructured(header) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(body, &fields); err != nil {
			return e, err
		}
		for name, raw := range fields {
			text := string(raw)
			_ = json.Unmarshal(raw, &text) // Numbers and booleans keep their JSON form.
			e.attributes[name] = text
		}
	} else {
		e.attributes["datacontenttype"] = header.Get("Content-Type")
	}
	for _, name := range []string{"specversion", "id", "source", "type"} {
		if e.attributes[name] == "" {
			return e, fmt.Errorf("not a CloudEvent: it has no %s", name)
		}
	}
	return e, nil
}

func (e event) passes(filter eventfilter.Filter) bool {
	return filter.Apply(eventfilter.Event{Attribute: func(name string) string { return e.attributes[name] }}) == eventfilter.Passed
}

func isStructured(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "application/cloudevents+json")
}
