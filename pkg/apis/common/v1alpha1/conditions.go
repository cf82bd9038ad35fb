package v1alpha1

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"knative.dev/pkg/apis"
)

// Conditions of each kind that has pods.
const (
	// ConditionDeployed is True when the current pods are available.
	ConditionDeployed apis.ConditionType = "Deployed"
)

// Warn sets a condition that doesn't count towards Ready. An empty reason means that all is well.
// Otherwise a True Ready condition takes on the reason, so that `kubectl get` shows it.
// Call it after the conditions that do count are set.
func Warn(conditions apis.ConditionManager, kind apis.ConditionType, reason, message string) {
	warning := apis.Condition{Type: kind, Status: corev1.ConditionTrue, Severity: apis.ConditionSeverityWarning}
	if reason != "" {
		warning.Status = corev1.ConditionFalse
		warning.Reason = reason
		warning.Message = message
		if ready := conditions.GetTopLevelCondition(); ready.IsTrue() {
			conditions.SetCondition(apis.Condition{Type: ready.Type, Status: ready.Status, Reason: reason, Message: message})
		}
	}
	conditions.SetCondition(warning)
}

// ShowProblems gives a True Ready condition that has no reason that of the worst problem, so that `kubectl get` shows it.
// The problems have the worst first, and may be only some of the count. Call it after the warnings.
func ShowProblems(conditions apis.ConditionManager, problems []Problem, count int) {
	ready := conditions.GetTopLevelCondition()
	if len(problems) == 0 || !ready.IsTrue() || ready.Reason != "" {
		return
	}
	worst := problems[0]
	message := worst.Service + ": " + worst.Message
	if count > 1 {
		message += fmt.Sprintf(" (the worst of %d problems: see status.problems)", count)
	}
	conditions.SetCondition(apis.Condition{Type: ready.Type, Status: ready.Status, Reason: worst.Reason, Message: message})
}
