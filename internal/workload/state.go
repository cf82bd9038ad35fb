package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/lease"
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

// LastReport gives what the pod that holds a workload's Lease sees, whatever its template. It is zero where none does.
func (r *Reconciler) LastReport(w Workload) (report lease.Report) {
	if held := r.cachedLease(w.Owner); holderOf(held) != "" {
		report, _ = lease.ReadReport(held.Annotations)
	}
	return report
}

// Stored gives an annotation that the pods of a resource have left on their Lease.
func (r *Reconciler) Stored(owner kmeta.OwnerRefable, annotation string) string {
	return r.cachedLease(owner).Annotations[annotation]
}

// cachedLease gives an empty one where there is none, which is a lister's only failure.
func (r *Reconciler) cachedLease(owner kmeta.OwnerRefable) *coordinationv1.Lease {
	found, err := r.Informers.Coordination().V1().Leases().Lister().Leases(owner.GetObjectMeta().GetNamespace()).Get(Workload{Owner: owner}.Name())
	if err != nil {
		return &coordinationv1.Lease{}
	}
	return found
}
