package lease

import (
	"encoding/json"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

// observation is the Lease as last seen, by the watch or in an answer.
type observation struct {
	// lease is nil where there is none. It is never changed.
	lease *coordinationv1.Lease
	// releases counts the times that it has come free for this pod.
	releases int
	// replaced is closed when there is a newer observation.
	replaced chan struct{}
}

func (o observation) holder() string {
	if o.lease == nil {
		return ""
	}
	return ptr.Deref(o.lease.Spec.HolderIdentity, "")
}

// handover is zero unless the holder is leaving, or has just left.
func (o observation) handover() handover {
	var h handover
	if o.lease == nil {
		return handover{}
	}
	if err := json.Unmarshal([]byte(o.lease.Annotations[handoverAnnotation]), &h); err != nil { // It is absent most of the time.
		return handover{}
	}
	if o.holder() != "" && o.holder() != h.From { // It is left over from an earlier holder.
		return handover{}
	}
	return h
}

// isFreeFor is false for a Lease that was released for another pod. Should that one not come, the next poll takes it.
func (o observation) isFreeFor(identity string) bool {
	successor := o.handover().To
	return o.holder() == "" && (successor == "" || successor == identity)
}

// expectsPods is false where the workload is being deleted or stopped.
func (o observation) expectsPods() bool {
	return o.lease != nil && o.lease.DeletionTimestamp == nil && o.lease.Annotations[StoppedAnnotation] == ""
}
