package claimstatus

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Refuse sets the controller's part of a claim that changes nothing, and clears the pod's.
func Refuse(claim *sinks.ServiceClaim, why lease.Condition) {
	status := &claim.Status
	status.ClaimedService = sinks.ClaimedService{}
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c apis.Condition) bool { return c.Type == sinks.ConditionSinkCurrent })
	set(status, sinks.ConditionAccepted, corev1.ConditionFalse, why)
	for _, kind := range []apis.ConditionType{sinks.ConditionSinkReady, sinks.ConditionApplied} {
		set(status, kind, corev1.ConditionUnknown, lease.Condition{Reason: "NotAccepted", Message: "the claim isn't accepted: see its Accepted condition"})
	}
	markReady(status)
}

// AwaitMatch is for a claim that only a delegation's match can admit, until the sink has judged that.
func AwaitMatch(claim *sinks.ServiceClaim) {
	why := lease.Condition{Reason: sinks.ReasonAwaitingMatch, Message: "the IstioSink has yet to see whether the service has the tags or Meta of a delegation"}
	Refuse(claim, why)
	set(&claim.Status, sinks.ConditionAccepted, corev1.ConditionUnknown, why)
	markReady(&claim.Status)
}

// Accept sets the controller's part of a claim that its sink admits.
func Accept(claim *sinks.ServiceClaim, sink *sinks.IstioSink) {
	status := &claim.Status
	set(status, sinks.ConditionAccepted, corev1.ConditionTrue, lease.Condition{})
	if status.AppliedGeneration != claim.Generation {
		set(status, sinks.ConditionApplied, corev1.ConditionUnknown, lease.Condition{Reason: "AwaitingSink", Message: "the IstioSink hasn't picked up the claim yet"})
	}
	if down := whyDown(sink, claim.Namespace); down.Reason != "" {
		set(status, sinks.ConditionSinkReady, corev1.ConditionFalse, down)
	} else {
		set(status, sinks.ConditionSinkReady, corev1.ConditionTrue, down)
	}
	behind := whyBehind(sink)
	common.Warn(status.Manage(), sinks.ConditionSinkCurrent, behind.Reason, behind.Message)
	markReady(status)
}

// Postpone is for a claim whose sink has an invalid spec. The sink keeps its last valid one, so the claim keeps its verdict.
func Postpone(claim *sinks.ServiceClaim, sink *sinks.IstioSink) {
	why := lease.Condition{Reason: "InvalidSpec", Message: fmt.Sprintf("the spec of IstioSink %s/%s is invalid, so its claims can't be checked: ask its owner to fix it", sink.Namespace, sink.Name)}
	if claim.Status.GetCondition(sinks.ConditionAccepted).IsUnknown() {
		set(&claim.Status, sinks.ConditionAccepted, corev1.ConditionUnknown, why)
	}
	set(&claim.Status, sinks.ConditionSinkReady, corev1.ConditionFalse, why)
	markReady(&claim.Status)
}

func set(status *sinks.ServiceClaimStatus, kind apis.ConditionType, to corev1.ConditionStatus, why lease.Condition) {
	status.Manage().SetCondition(apis.Condition{Type: kind, Status: to, Reason: why.Reason, Message: why.Message})
}

// SinkState is all of a sink's status that its claims show. It has no message of the sink's, which may name other teams' services.
func SinkState(sink *sinks.IstioSink) string {
	return fmt.Sprint(whyDown(sink, ""), whyBehind(sink), sink.Status.MatchedServices, slices.DeleteFunc(slices.Clone(sink.Status.ClaimNamespaces), func(n sinks.ClaimNamespace) bool { return n.Failure == "" }))
}

// whyDown passes over the moment after each change of the sink's spec in which its Ready is Unknown.
func whyDown(sink *sinks.IstioSink, namespace string) lease.Condition {
	name := sink.Namespace + "/" + sink.Name
	for _, granted := range sink.Status.ClaimNamespaces {
		if granted.Name == namespace && granted.Failure != "" {
			return lease.Condition{Reason: "NamespaceUnusable", Message: fmt.Sprintf("IstioSink %s can't work in this namespace: %s", name, granted.Failure)}
		}
	}
	if ready := sink.Status.GetCondition(apis.ConditionReady); ready.IsFalse() || !sink.Status.GetCondition(common.ConditionDeployed).IsTrue() {
		return lease.Condition{Reason: "SinkNotReady", Message: fmt.Sprintf("IstioSink %s is not Ready (%s), so the service's entries and this status may be out of date", name, ready.GetReason())}
	}
	return lease.Condition{}
}

func whyBehind(sink *sinks.IstioSink) lease.Condition {
	for _, warning := range []struct {
		kind apis.ConditionType
		text string
	}{
		{sinks.ConditionChangesApplied, "is paused, so the mesh doesn't change, and this status shows what will apply when it resumes"},
		{sinks.ConditionSourcesHeard, "isn't receiving events from all of its ConsulSources, so the service's endpoints may be out of date"},
		{sinks.ConditionIstiodConnected, "has no istiod connected, or one that lags behind, so the mesh may lack the service's entries"},
		{sinks.ConditionRemovalsApplied, "is holding a mass removal, so some deregistered services are still in the mesh"},
	} {
		if c := sink.Status.GetCondition(warning.kind); c.IsFalse() {
			return lease.Condition{Reason: c.Reason, Message: fmt.Sprintf("IstioSink %s/%s %s", sink.Namespace, sink.Name, warning.text)}
		}
	}
	return lease.Condition{}
}
