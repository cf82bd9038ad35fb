package reconciler

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"knative.dev/pkg/controller"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	registrarlisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/consul/v1alpha1"
)

// generated is what Knative's generated reconciler can do.
type generated interface {
	controller.Reconciler
	knative.LeaderAware
	IsLeaderFor(types.NamespacedName) bool
}

// deletionReconciler keeps a registrar that is being deleted at work, until it has deregistered its instances.
//
// The generated reconciler shows such a resource only to FinalizeKind. That brings a finalizer under Retain too, with
// which no registrar could be deleted once the controller has been uninstalled.
type deletionReconciler struct {
	generated
	kind       *reconciler
	registrars registrarlisters.ConsulRegistrarLister
}

// Reconcile implements controller.Reconciler.
func (r *deletionReconciler) Reconcile(ctx context.Context, key string) error {
	name, err := cache.ParseObjectName(key)
	if err != nil {
		return controller.NewPermanentError(err)
	}
	registrar, err := r.registrars.ConsulRegistrars(name.Namespace).Get(name.Name)
	if err != nil || registrar.DeletionTimestamp == nil || !slices.Contains(registrar.Finalizers, finalizer) || !r.IsLeaderFor(name.AsNamespacedName()) {
		return r.generated.Reconcile(ctx, key) // It deals with a registrar that is gone, too.
	}
	report := r.kind.workloads.LastReport(workload.Workload{Owner: registrar})
	hasLeft := report.Registrar != nil && report.Registrar.HasLeft
	isBeginning := report.Starting && report.Failure.Reason == ""
	hasNeverWorked := registrar.Status.Datacenter == "" && report.Registrar == nil && !isBeginning
	switch {
	case hasLeft, hasNeverWorked, registrar.Spec.Retains():
		return r.kind.setFinalizer(ctx, registrar, false)
	case r.kind.isEnding(registrar.Namespace): // Its pods have had their chance, and no new one can start.
		return r.kind.setFinalizer(ctx, registrar, false)
	case slices.Contains(registrar.Finalizers, metav1.FinalizerDeleteDependents): // Its pods come back after that.
		return nil
	}
	next := registrar.DeepCopy()
	next.Status.ObservedGeneration = next.Generation
	result := r.kind.ReconcileKind(controller.WithEventRecorder(ctx, &record.FakeRecorder{}), next) // Its Events would go with it.
	if equality.Semantic.DeepEqual(next.Status, registrar.Status) {
		return result
	}
	if _, err := r.kind.client.ConsulV1alpha1().ConsulRegistrars(next.Namespace).UpdateStatus(ctx, next, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("writing the status of a deleted registrar: %w", err)
	}
	return result
}
