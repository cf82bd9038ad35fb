package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	cesql "github.com/cloudevents/sdk-go/sql/v2/parser"
	"github.com/cloudevents/sdk-go/v2/event"
)

// Filter is a filter of the CloudEvents Subscriptions API, as an EventPolicy has them. Exactly one field is set.
type Filter struct {
	Exact  map[string]string `json:"exact,omitempty"`
	Prefix map[string]string `json:"prefix,omitempty"`
	Suffix map[string]string `json:"suffix,omitempty"`
	All    []Filter          `json:"all,omitempty"`
	Any    []Filter          `json:"any,omitempty"`
	Not    *Filter           `json:"not,omitempty"`
	CESQL  string            `json:"cesql,omitempty"`
}

type predicate func(*event.Event) bool

// An empty filter is refused too: it is what the API server leaves of a dialect that the CRD doesn't know.
var errDialect = errors.New("a filter must have exactly one of exact, prefix, suffix, all, any, not and cesql")

func (f Filter) compile() (predicate, error) {
	dialects := 0
	for _, set := range []bool{len(f.Exact) > 0, len(f.Prefix) > 0, len(f.Suffix) > 0, len(f.All) > 0, len(f.Any) > 0, f.Not != nil, f.CESQL != ""} {
		if set {
			dialects++
		}
	}
	switch {
	case dialects != 1:
		return nil, errDialect
	case len(f.Exact) > 0:
		return compileAttributes(f.Exact, func(value, want string) bool { return value == want })
	case len(f.Prefix) > 0:
		return compileAttributes(f.Prefix, strings.HasPrefix)
	case len(f.Suffix) > 0:
		return compileAttributes(f.Suffix, strings.HasSuffix)
	case len(f.All) > 0:
		return compileAll(f.All)
	case len(f.Any) > 0:
		return compileAny(f.Any)
	case f.Not != nil:
		passes, err := f.Not.compile()
		return func(e *event.Event) bool { return !passes(e) }, err
	default:
		return compileCESQL(f.CESQL)
	}
}

func compileAll(filters []Filter) (predicate, error) {
	each, err := compileEach(filters)
	return func(e *event.Event) bool {
		return !slices.ContainsFunc(each, func(passes predicate) bool { return !passes(e) })
	}, err
}

func compileAny(filters []Filter) (predicate, error) {
	each, err := compileEach(filters)
	return func(e *event.Event) bool {
		return slices.ContainsFunc(each, func(passes predicate) bool { return passes(e) })
	}, err
}

func compileEach(filters []Filter) (each []predicate, err error) {
	each = make([]predicate, len(filters))
	for i, f := range filters {
		if each[i], err = f.compile(); err != nil {
			return nil, err
		}
	}
	return each, nil
}

func compileAttributes(wanted map[string]string, matches func(value, want string) bool) (predicate, error) {
	for name, want := range wanted {
		if name == "" || want == "" {
			return nil, errors.New("a filter has an empty attribute name or value")
		}
	}
	return func(e *event.Event) bool {
		for name, want := range wanted {
			if !matches(attribute(e, name), want) {
				return false
			}
		}
		return true
	}, nil
}

func compileCESQL(text string) (_ predicate, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The parser panics on some malformed expressions.
			err = fmt.Errorf("the CESQL expression %.100q is malformed: %v", text, cause)
		}
	}()
	expression, err := cesql.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the CESQL expression %.100q is malformed: %w", text, err)
	}
	return func(e *event.Event) bool {
		result, err := expression.Evaluate(*e)
		return err == nil && result == true // By CESQL's rules an error, such as a missing attribute, is no match.
	}, nil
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
