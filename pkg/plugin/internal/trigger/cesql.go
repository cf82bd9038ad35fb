package trigger

import (
	"github.com/cloudevents/sdk-go/sql/v2/parser"
	"github.com/cloudevents/sdk-go/v2/event"
)

// sqlOutcome judges a CESQL expression.
type sqlOutcome func(expression string, sample attributes) outcome

func leaveOpen(string, attributes) outcome { return unknown }

// evaluate leaves open an expression that is invalid, or that needs an attribute which samples lack.
func evaluate(expression string, sample attributes) (result outcome) {
	defer func() {
		if recover() != nil { // The parser panics on some invalid expressions.
			result = unknown
		}
	}()
	parsed, err := parser.Parse(expression)
	if err != nil {
		return unknown
	}
	e := event.New()
	e.SetType(sample["type"])
	e.SetSource(sample["source"])
	e.SetSubject(sample["subject"])
	for name, value := range sample {
		e.SetExtension(name, value) // It refuses those above, and the other attributes that every event has.
	}
	switch holds, err := parsed.Evaluate(e); {
	case err != nil:
		return unknown
	case holds == true:
		return passed
	}
	return blocked
}
