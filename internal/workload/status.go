package workload

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Resync is what a reconciler returns. It brings new counts, and looks again for what no watch tells of,
// such as a kind of sink that isn't installed yet.
var Resync = controller.NewRequeueAfter(10 * time.Second)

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

// MarkFailed tells in the status why a workload can't be reconciled. It returns the error for the work queue,
// which logs it and backs off.
func MarkFailed(conditions apis.ConditionManager, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return err // The cache lags, which says nothing of the pods.
	}
	reason := "DeploymentFailed"
	if errors.Is(err, ErrNotOwned) {
		reason = "NameTaken"
	}
	conditions.MarkFalse(common.ConditionDeployed, reason, "%v", err)
	return err
}

// LogFailures notes a status's conditions. The function that it gives logs those that have failed since, or fail anew.
func LogFailures(ctx context.Context, status *duckv1.Status) func() {
	before := status.DeepCopy()
	return func() {
		for _, c := range status.Conditions {
			if was := before.GetCondition(c.Type); c.IsFalse() && c.Type != apis.ConditionReady && (!was.IsFalse() || was.Reason != c.Reason) {
				logging.FromContext(ctx).Warnw("A condition is False", "condition", c.Type, "reason", c.Reason, "cause", c.Message)
			}
		}
	}
}

// SetTotals takes new totals into a status, and records a Kubernetes event for each problem that is new.
func SetTotals(ctx context.Context, owner runtime.Object, totals *common.Totals, next common.Totals) {
	for _, p := range next.Problems {
		if !slices.ContainsFunc(totals.Problems, func(known common.Problem) bool { return known.Service == p.Service && known.Reason == p.Reason }) {
			controller.GetEventRecorder(ctx).Eventf(owner, corev1.EventTypeWarning, p.Reason, "%s: %s", p.Service, p.Message)
		}
	}
	*totals = next
}
