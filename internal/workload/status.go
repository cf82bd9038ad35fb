package workload

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/logging"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Resync is what a reconciler returns. It brings new counts, and looks again for what no watch tells of,
// such as a kind of sink that isn't installed yet.
var Resync = controller.NewRequeueAfter(10 * time.Second)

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
