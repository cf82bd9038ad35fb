package workload

import (
	"context"
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/kmeta"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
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

// OnClaimChange passes over the counts that sinks write into a status.
func OnClaimChange(changed func(*sinks.ServiceClaim)) cache.ResourceEventHandler {
	tell := func(object any) {
		if claim, err := kmeta.DeletionHandlingAccessor(object); err == nil { // It fails only for what is no object.
			changed(claim.(*sinks.ServiceClaim))
		}
	}
	verdict := func(claim *sinks.ServiceClaim) string {
		accepted := claim.Status.GetCondition(sinks.ConditionAccepted)
		return fmt.Sprint(accepted.IsTrue(), accepted.GetReason(), claim.Status.AppliedGeneration, claim.Status.PodPort, claim.FirstPort())
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: tell, DeleteFunc: tell, UpdateFunc: func(before, after any) {
		was := before.(*sinks.ServiceClaim)
		is := after.(*sinks.ServiceClaim)
		if was.UID != is.UID {
			changed(was)
		}
		if was.UID != is.UID || was.Generation != is.Generation || verdict(was) != verdict(is) {
			changed(is)
		}
	}}
}
