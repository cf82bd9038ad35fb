package eventfilter

import (
	"fmt"

	cesql "github.com/cloudevents/sdk-go/sql/v2"
	"github.com/cloudevents/sdk-go/sql/v2/parser"
	"github.com/cloudevents/sdk-go/v2/event"
)

// Query is a CESQL expression, ready to be applied.
type Query struct{ expression cesql.Expression }

// ParseQuery fails for a malformed expression.
func ParseQuery(text string) (_ Query, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The parser panics on some malformed expressions.
			err = fmt.Errorf("the CESQL expression %.100q is malformed: %v", text, cause)
		}
	}()
	expression, err := parser.Parse(text)
	if err != nil {
		return Query{}, fmt.Errorf("the CESQL expression %.100q is malformed: %w", text, err)
	}
	return Query{expression}, nil
}

// Apply is Unknown where the expression can't be evaluated, as for an attribute that the event lacks.
func (q Query) Apply(e event.Event) Outcome {
	holds, err := q.expression.Evaluate(e)
	switch {
	case err != nil:
		return Unknown
	case holds == true:
		return Passed
	}
	return Blocked
}
