package workload

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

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
		r.Totals.Services = min(r.Totals.Services, 1)
		r.Totals.Instances = min(r.Totals.Instances, 1)
		if r.Pause != nil {
			r.Pause.WaitingServices = min(r.Pause.WaitingServices, 1)
			r.Pause.WaitingChanges = 0
		}
		return holderOf(object) + r.Encode()
	}
	return summary(before) != summary(after)
}
