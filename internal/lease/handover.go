package lease

import "time"

const (
	// StoppedAnnotation is set by the controller on the Lease of a workload with no replicas, whose holder will have no successor.
	StoppedAnnotation  = "consul.knative.dev/stopped"
	handoverAnnotation = "consul.knative.dev/handover"

	// successorWait leaves half of a pod's 30 s of grace for stopping.
	successorWait = 15 * time.Second
)

// handover is how a holder that is leaving finds its successor. It is an annotation that both pods watch.
//
// It has three states. The holder asks, by writing From. One standby offers, by writing To, and prepares. That one then writes
// Ready, and the holder stops its work and releases the Lease. A standby that is leaving too takes its offer back, so that
// another can offer. A holder that gets no answer within successorWait stops anyway, and the next session clears the annotation.
//
// Each write names the version of the Lease that it was based on, so only one offer can win. A handover only picks the moment
// of the release: who may work is still up to the election.
type handover struct {
	From  string `json:"from"`
	To    string `json:"to,omitempty"`
	Ready bool   `json:"ready,omitempty"`
}
