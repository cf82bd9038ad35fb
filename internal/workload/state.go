package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// State is a workload's Deployment and Lease as they are.
type State struct {
	deployment *appsv1.Deployment
	lease      *coordinationv1.Lease
}

// Report gives what the working pod sees. It is false unless that pod runs the current template.
func (s State) Report() (lease.Report, bool) {
	r, ok := lease.ReadReport(s.lease.Annotations)
	return r, ok && holderOf(s.lease) != "" && r.Revision == s.deployment.Annotations[annotationRevision]
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

// Mark sets Deployed, and the condition that tells how the work goes. It reports whether the work has begun.
func (s State) Mark(conditions apis.ConditionManager, work apis.ConditionType, r lease.Report, current bool) (begun bool) {
	available := s.markDeployed(conditions)
	switch {
	case current && r.Failure.Reason != "":
		conditions.MarkFalse(work, r.Failure.Reason, "%s", r.Failure.Message)
	case current && available && !r.Starting:
		conditions.MarkTrue(work)
	case available:
		conditions.MarkUnknown(work, "Starting", "the pod is running, but is still starting up")
	default:
		deployed := conditions.GetCondition(common.ConditionDeployed)
		conditions.MarkUnknown(work, deployed.Reason, "%s", deployed.Message)
	}
	return current && !r.Starting
}

func (s State) markDeployed(conditions apis.ConditionManager) (available bool) {
	d := s.deployment
	stuck := slices.IndexFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue ||
			c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse
	})
	switch {
	case *d.Spec.Replicas == 0:
		conditions.MarkFalse(common.ConditionDeployed, "ScaledToZero", "no pod runs, because spec.pods.replicas is 0")
	case stuck >= 0 && (d.Status.AvailableReplicas == 0 || d.Status.UpdatedReplicas == 0 || d.Status.Replicas > d.Status.UpdatedReplicas):
		conditions.MarkFalse(common.ConditionDeployed, "DeploymentFailed", "the Deployment %s can't roll out: %s", d.Name, d.Status.Conditions[stuck].Message)
	case d.Status.AvailableReplicas == 0:
		conditions.MarkUnknown(common.ConditionDeployed, "PodsUnavailable", "the Deployment %s has no available pod: if this lasts, check its pods' events and logs", d.Name)
	default:
		conditions.MarkTrue(common.ConditionDeployed)
		return true
	}
	return false
}
