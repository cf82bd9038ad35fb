package plugin

import (
	"slices"
	"strings"

	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
)

// part is one object of a bridge.
type part struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Ready is True, False, Missing, or Unknown for one that can't be read.
	Ready string `json:"ready"`

	why    string
	status duckv1.Status
	// err is why it can't be read.
	err error
}

// troubles gives why it isn't Ready, and then its warnings, with each reason once. Its problems are not among them.
func (p part) troubles() (troubles []apis.Condition) {
	if p.Ready == "False" {
		reason := p.status.GetCondition(apis.ConditionReady).GetReason()
		troubles = append(troubles, apis.Condition{Reason: reason, Message: strings.TrimPrefix(p.why, reason+": ")})
	}
	for _, c := range p.status.Conditions {
		isTold := slices.ContainsFunc(troubles, func(told apis.Condition) bool { return told.Reason == c.Reason })
		if c.IsFalse() && c.Severity == apis.ConditionSeverityWarning && !isTold {
			troubles = append(troubles, c)
		}
	}
	return troubles
}
