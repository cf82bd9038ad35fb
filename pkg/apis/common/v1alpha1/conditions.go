package v1alpha1

import (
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
