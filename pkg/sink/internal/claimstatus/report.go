// Package claimstatus works out a ServiceClaim's status. The controller and the sink's pod each write a part. It is pure.
package claimstatus

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/desired"
)

// Seen is what the sink's pod knows of a claimed service.
type Seen struct {
	desired.Summary
	Problems            []common.Problem
	IsWritten, IsPaused bool
}

// Report gives a status with the pod's part replaced.
func Report(was sinks.ServiceClaimStatus, seen Seen) sinks.ServiceClaimStatus {
	status := sinks.ServiceClaimStatus{Status: *was.Status.DeepCopy(), ClaimedService: seen.ClaimedService}
	status.Problems = problem.Totals(0, 0, seen.Problems).Problems
	// An ordinary change of an instance is on its way for a moment too.
	wasApplied := was.AppliedGeneration == seen.AppliedGeneration && was.GetCondition(sinks.ConditionApplied).IsTrue()
	applied := apis.Condition{Type: sinks.ConditionApplied, Status: corev1.ConditionFalse}
	var gravest common.Problem
	if len(status.Problems) > 0 {
		gravest = status.Problems[0]
	}
	switch {
	case gravest.Reason == problem.WriteRefused || gravest.Reason == problem.WriteFailed || gravest.Reason != "" && len(seen.Hosts) == 0:
		applied.Reason = gravest.Reason
		applied.Message = gravest.Message
	case seen.Excluded:
		applied.Reason = "Excluded"
		applied.Message = "the IstioSink's settings exclude the service from the mesh: ask its owner to include it"
	case len(seen.Hosts) == 0:
		applied.Reason = problem.ServiceNotFound
		applied.Message = "the IstioSink has no instance of the service to route to: check its name in Consul, or set podSelector and port"
	case !seen.Moving && (seen.IsWritten || wasApplied):
		applied.Status = corev1.ConditionTrue
	case seen.IsPaused:
		applied.Status = corev1.ConditionUnknown
		applied.Reason = "Paused"
		applied.Message = "the IstioSink is paused, and will apply the claim when it resumes"
	case seen.Moving:
		applied.Status = corev1.ConditionUnknown
		applied.Reason = "Moving"
		applied.Message = "the service's entries are moving to this namespace"
	default:
		applied.Status = corev1.ConditionUnknown
		applied.Reason = "Writing"
		applied.Message = "the service's entries are being written"
	}
	status.Manage().SetCondition(applied)
	markReady(&status)
	return status
}

// markReady goes by the first condition that isn't True, so that both writers come to the same.
func markReady(status *sinks.ServiceClaimStatus) {
	ready := apis.Condition{Type: apis.ConditionReady, Status: corev1.ConditionTrue}
	if len(status.Hosts) > 0 && ptr.Deref(status.ReadyPods, 0) == 0 && status.Instances == 0 {
		ready.Reason = "NoEndpoints"
		ready.Message = "no pod is Ready and no instance in Consul is healthy, so calls to the service fail"
	}
	if current := status.GetCondition(sinks.ConditionSinkCurrent); current.IsFalse() {
		ready.Reason = current.Reason
		ready.Message = current.Message
	}
	for _, kind := range []apis.ConditionType{sinks.ConditionAccepted, sinks.ConditionSinkReady, sinks.ConditionApplied, sinks.ConditionRegistered} {
		if c := status.GetCondition(kind); c != nil && !c.IsTrue() {
			ready.Status = c.Status
			ready.Reason = c.Reason
			ready.Message = c.Message
			break
		}
	}
	status.Manage().SetCondition(ready)
	common.ShowProblems(status.Manage(), status.Problems, len(status.Problems))
}
