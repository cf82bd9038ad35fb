// Package eventfilter applies the filters of the CloudEvents Subscriptions API, as Triggers and EventPolicies have them. It is pure.
package eventfilter

import (
	"slices"
	"strings"
)

// Filter passes an event that passes each of its fields. The zero value passes all.
type Filter struct {
	Exact  map[string]string `json:"exact,omitempty"`
	Prefix map[string]string `json:"prefix,omitempty"`
	Suffix map[string]string `json:"suffix,omitempty"`
	All    []Filter          `json:"all,omitempty"`
	Any    []Filter          `json:"any,omitempty"`
	Not    *Filter           `json:"not,omitempty"`
	CESQL  string            `json:"cesql,omitempty"`
}

// Outcome is what a filter does with an event. It is ordered so that min is "and" and max is "or".
type Outcome int

// The outcomes. Only a CESQL expression can make one Unknown.
const (
	Blocked Outcome = iota
	Unknown
	Passed
)

// Event is what a filter asks of one.
type Event struct {
	// Attribute is empty where the event has none of that name.
	Attribute func(name string) string
	// Query judges a CESQL expression. Without it, the outcome of each is Unknown.
	Query func(expression string) Outcome
}

// OfTrigger gives the filter of a Trigger. Where that has filters, Knative ignores its filter.attributes.
// Among those, an empty value matches any.
func OfTrigger(filters []Filter, attributes map[string]string) Filter {
	if len(filters) > 0 {
		return Filter{All: filters}
	}
	f := Filter{Exact: map[string]string{}, Prefix: map[string]string{}}
	for name, value := range attributes {
		if value == "" {
			f.Prefix[name] = ""
		} else {
			f.Exact[name] = value
		}
	}
	return f
}

// Apply gives the outcome for an event.
func (f Filter) Apply(e Event) Outcome {
	outcome := min(
		e.match(f.Exact, func(value, want string) bool { return value == want }),
		e.match(f.Prefix, strings.HasPrefix),
		e.match(f.Suffix, strings.HasSuffix),
	)
	for _, each := range f.All {
		outcome = min(outcome, each.Apply(e))
	}
	if len(f.Any) > 0 {
		best := Blocked
		for _, each := range f.Any {
			best = max(best, each.Apply(e))
		}
		outcome = min(outcome, best)
	}
	if f.Not != nil {
		outcome = min(outcome, Passed-f.Not.Apply(e))
	}
	if f.CESQL != "" {
		outcome = min(outcome, e.query(f.CESQL))
	}
	return outcome
}

// Flatten gives the filter and all that are nested in it.
func (f Filter) Flatten() []Filter {
	all := []Filter{f}
	for _, nested := range slices.Concat(f.All, f.Any) {
		all = append(all, nested.Flatten()...)
	}
	if f.Not != nil {
		all = append(all, f.Not.Flatten()...)
	}
	return all
}

// Expressions gives the CESQL in the filter, however deep.
func (f Filter) Expressions() (expressions []string) {
	for _, each := range f.Flatten() {
		if each.CESQL != "" {
			expressions = append(expressions, each.CESQL)
		}
	}
	return expressions
}

func (e Event) match(wanted map[string]string, matches func(value, want string) bool) Outcome {
	for name, want := range wanted {
		if value := e.Attribute(name); value == "" || !matches(value, want) {
			return Blocked
		}
	}
	return Passed
}

func (e Event) query(expression string) Outcome {
	if e.Query == nil {
		return Unknown
	}
	return e.Query(expression)
}
