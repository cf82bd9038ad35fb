package source

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/controller"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned"
	sourcelisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sources/v1alpha1"
)

type leaderAwareReconciler interface {
	controller.Reconciler
	knative.LeaderAware
}

// deletionReconciler takes ceAttributes out of the status of a source that is being deleted. Knative's controller
// keeps an EventType for each of them whatever the source's state, and a foreground deletion waits until there is none.
//
// The generated reconciler shows such a source only to FinalizeKind. That brings a finalizer, with which
// no source could be deleted once the controller has been uninstalled.
type deletionReconciler struct {
	leaderAwareReconciler
	sources sourcelisters.ConsulSourceLister
	client  versioned.Interface
}

// Reconcile implements controller.Reconciler. Any replica may make this write, so it doesn't wait for an election.
func (r *deletionReconciler) Reconcile(ctx context.Context, key string) error {
	name, err := cache.ParseObjectName(key)
	if err != nil {
		return controller.NewPermanentError(err)
	}
	source, err := r.sources.ConsulSources(name.Namespace).Get(name.Name)
	if err != nil || source.DeletionTimestamp == nil || len(source.Status.CloudEventAttributes) == 0 {
		return r.leaderAwareReconciler.Reconcile(ctx, key) // It deals with a source that is gone, too.
	}
	source = source.DeepCopy()
	source.Status.CloudEventAttributes = nil
	_, err = r.client.SourcesV1alpha1().ConsulSources(name.Namespace).UpdateStatus(ctx, source, metav1.UpdateOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("withdrawing the event types of a deleted source: %w", err)
	}
	return nil
}
