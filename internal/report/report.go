// Package report is how a working pod tells the controller what it sees. The report rides on the
// pod's Lease, so it costs no write of its own and the pod needs no right to write a status.
package report

import (
	"encoding/json"
	"fmt"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Annotation is the key of the report on a Lease.
const Annotation = "consul.knative.dev/report"

// Report is what the holder of a Lease sees.
type Report struct {
	// Revision is that of the pod's template, so that an old pod's report isn't taken for a new one's.
	Revision string `json:"revision"`
	// Generation is the IstioSink's, which a sink follows without a restart.
	Generation int64 `json:"generation,omitempty"`
	// Starting means that the pod knows of no failure, but isn't at work yet.
	Starting bool `json:"starting,omitempty"`
	// Failure is why the pod can't do its work.
	Failure Fault `json:"failure,omitzero"`
	// Delivery is why an adapter's events fail, or a sink's are refused.
	Delivery Fault `json:"delivery,omitzero"`

	Totals     common.Totals        `json:"totals"`
	Datacenter string               `json:"datacenter,omitempty"`
	Sources    []sinks.SourceStatus `json:"sources,omitempty"`
}

// Fault is a condition's reason and message. It is zero where all is well.
type Fault struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// NewFault makes a fault of an error, cut to a length that suits a status.
func NewFault(reason string, err error) Fault {
	return Fault{Reason: reason, Message: fmt.Sprintf("%.600s", err)}
}

// Encode gives the annotation's value.
func (r Report) Encode() string {
	encoded, _ := json.Marshal(r) // Plain data always encodes.
	return string(encoded)
}

// From reads the report among a Lease's annotations. It is false where there is none to read.
func From(annotations map[string]string) (Report, bool) {
	var r Report
	err := json.Unmarshal([]byte(annotations[Annotation]), &r)
	return r, err == nil
}
