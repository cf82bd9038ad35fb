package workload

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/logging"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// Start has a resource reconciled when one of its objects changes, of the usual kinds or the further ones,
// and all of them resynced when the telemetry settings do. It returns when the caches are filled.
func (r *Reconciler) Start(ctx context.Context, impl *controller.Impl, configMaps configmap.Watcher, resync func(), further ...cache.SharedIndexInformer) {
	r.telemetry.watch(logging.FromContext(ctx), configMaps, resync)
	for _, informer := range append(further,
		r.Informers.Apps().V1().Deployments().Informer(), r.Informers.Core().V1().ServiceAccounts().Informer(),
		r.Informers.Rbac().V1().Roles().Informer(), r.Informers.Rbac().V1().RoleBindings().Informer(),
	) {
		Handle(ctx, informer, controller.HandleAll(impl.EnqueueControllerOf))
	}
	Handle(ctx, r.Informers.Coordination().V1().Leases().Informer(), cache.ResourceEventHandlerFuncs{
		AddFunc:    impl.EnqueueControllerOf,
		DeleteFunc: impl.EnqueueControllerOf,
		UpdateFunc: func(before, after any) {
			if isUrgent(before.(*coordinationv1.Lease), after.(*coordinationv1.Lease)) {
				impl.EnqueueControllerOf(after)
			}
		},
	})
	Handle(ctx, r.budgets, cache.FilteringResourceEventHandler{
		FilterFunc: knative.LabelFilterFunc(labelApp, app, false), Handler: controller.HandleAll(impl.EnqueueControllerOf),
	})
	go r.budgets.RunWithContext(ctx)
	r.Informers.Start(ctx.Done())
	r.Informers.WaitForCacheSync(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), r.budgets.HasSynced)
}

// Handle adds an event handler, which fails only when the controller is stopping.
func Handle(ctx context.Context, informer cache.SharedInformer, handler cache.ResourceEventHandler) {
	if _, err := informer.AddEventHandler(handler); err != nil {
		logging.FromContext(ctx).Warnw("An informer has stopped", "error", err)
	}
}

// isUrgent passes over renewals and new counts. Those wait for the next resync, so that churn in Consul
// doesn't turn into churn of statuses.
func isUrgent(before, after *coordinationv1.Lease) bool {
	summary := func(object *coordinationv1.Lease) string {
		r, _ := lease.ReadReport(object.Annotations)
		r.Totals.Services, r.Totals.Instances = min(r.Totals.Services, 1), min(r.Totals.Instances, 1)
		if r.Pause != nil {
			r.Pause.WaitingServices, r.Pause.WaitingChanges = min(r.Pause.WaitingServices, 1), 0
		}
		return holderOf(object) + r.Encode()
	}
	return summary(before) != summary(after)
}
