package lease

import (
	"encoding/json"
	"fmt"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// ReportAnnotation is the key of the report on a Lease.
const ReportAnnotation = "consul.knative.dev/report"

// Report is how the leader tells the controller what it sees. It rides on the Lease, so it costs no write of its own
// and the pod needs no right to write a status.
type Report struct {
	// Revision is that of the pod's template, so that an old pod's report isn't taken for a new one's.
	Revision string `json:"revision"`
	// Generation is the IstioSink's, which a sink follows without a restart.
	Generation int64 `json:"generation,omitempty"`
	// Starting means that the pod knows of no failure, but isn't at work yet.
	Starting bool `json:"starting,omitempty"`
	// Failure is why the pod can't do its work.
	Failure Condition `json:"failure,omitzero"`
	// Delivery is why an adapter's events fail, or a sink's are refused.
	Delivery Condition `json:"delivery,omitzero"`
	// Warning is why an adapter or a registrar uses Consul in a slower or less safe way than usual.
	Warning Condition `json:"warning,omitzero"`

	Totals     common.Totals        `json:"totals"`
	Datacenter string               `json:"datacenter,omitempty"`
	Sources    []sinks.SourceStatus `json:"sources,omitempty"`
	MCP        *MCPReport           `json:"mcp,omitempty"`
	Registrar  *RegistrarReport     `json:"registrar,omitempty"`
	// Pause is set while a sink is paused.
	Pause  *sinks.PauseStatus `json:"pause,omitempty"`
	Claims ClaimsReport       `json:"claims,omitzero"`
}

// ClaimsReport tells of the namespaces in which a sink has rights for the sake of ServiceClaims.
type ClaimsReport struct {
	// Vacated are those that are being released, and in which it has nothing left.
	Vacated []string `json:"vacated,omitempty"`
	// Failures tell why it can't work in some, by namespace.
	Failures map[string]string `json:"failures,omitempty"`
	// Matched are its verdicts on delegations' matches, where they differ from those in its status.
	Matched []sinks.MatchedService `json:"matched,omitempty"`
}

// RegistrarReport is the part of a registrar.
type RegistrarReport struct {
	// Claims holds the status of each claim that it has dealt with, packed.
	Claims string `json:"claims"`
	// HasLeft means that it was told to deregister all of its instances, and that Consul has none left.
	HasLeft bool `json:"hasLeft,omitempty"`
}

// MCPReport is the part of a sink that serves MCP.
type MCPReport struct {
	// Istiods are those that are connected to any of its pods.
	Istiods []Istiod     `json:"istiods,omitempty"`
	Objects ObjectsState `json:"objects"`
	// Unused means that no istiod has been connected for so long that none can be about to reconnect.
	Unused bool `json:"unused,omitempty"`
}

// Istiod is one client of MCP.
type Istiod struct {
	Name  string      `json:"name"`
	State IstiodState `json:"state"`
	// Address is the IP address that it has connected from.
	Address string `json:"-"`
}

// IstiodState tells whether an istiod has the sink's entries.
type IstiodState string

// The states of an istiod.
const (
	IstiodWaiting IstiodState = "Waiting" // for its first answer
	IstiodSynced  IstiodState = "Synced"
	IstiodBehind  IstiodState = "Behind"
)

// ObjectsState tells what becomes of the objects in the cluster while a sink serves MCP.
type ObjectsState string

// The states of the objects.
const (
	ObjectsWriting  ObjectsState = "Writing"
	ObjectsWritten  ObjectsState = "Written" // all of them, and they are kept up to date
	ObjectsRemoving ObjectsState = "Removing"
	ObjectsNone     ObjectsState = "None"
)

// Condition is the reason and the message of a condition in a status. It is zero where all is well.
type Condition struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// NewCondition makes a condition of an error, cut to a length that suits a status.
func NewCondition(reason string, err error) Condition {
	return Condition{Reason: reason, Message: fmt.Sprintf("%.600s", err)}
}

// Encode gives the annotation's value.
func (r Report) Encode() string {
	encoded, err := json.Marshal(r)
	if err != nil {
		panic(err) // Only a field of a type that JSON lacks can cause this, and then it does so every time.
	}
	return string(encoded)
}

// ReadReport reads the report among a Lease's annotations. It is false where there is none to read.
func ReadReport(annotations map[string]string) (Report, bool) {
	var r Report
	err := json.Unmarshal([]byte(annotations[ReportAnnotation]), &r)
	return r, err == nil
}
