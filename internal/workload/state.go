package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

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
	held, err := r.Informers.Coordination().V1().Leases().Lister().Leases(w.Owner.GetObjectMeta().GetNamespace()).Get(w.Name())
	if err == nil && holderOf(held) != "" { // A lister fails only where there is none.
		report, _ = lease.ReadReport(held.Annotations)
	}
	return report
}
