package access

import (
	"slices"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"
)

// Policy is a list of rules, ready to be applied. Its zero value allows nothing.
type Policy struct{ rules []compiledRule }

type compiledRule struct {
	subjects []string
	filter   filter
}

// NewPolicy fails where a filter can't be understood.
func NewPolicy(rules ...Rule) (Policy, error) {
	var p Policy
	for _, rule := range rules {
		f, err := newFilter(rule.Filters)
		if err != nil {
			return Policy{}, err
		}
		p.rules = append(p.rules, compiledRule{rule.Subjects, f})
	}
	return p, nil
}

// Allows reports whether some rule lets the subject send the event.
func (p Policy) Allows(subject string, e *event.Event) bool {
	return slices.ContainsFunc(p.rules, func(rule compiledRule) bool { return rule.names(subject) && rule.filter.passes(e) })
}

func (r compiledRule) names(subject string) bool {
	return slices.ContainsFunc(r.subjects, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return isPrefix && strings.HasPrefix(subject, prefix) || strings.EqualFold(pattern, subject)
	})
}
