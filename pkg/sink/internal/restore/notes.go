package restore

import (
	"encoding/json"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

const (
	checkpointAnnotation = "consul.knative.dev/checkpoint"
	backlogAnnotation    = "consul.knative.dev/waiting"
)

// Notes are what a leader leaves on the Lease, because no object can tell it. Later releases must be able to read them.
type Notes struct {
	// Checkpoint has each source's sequence, and the clocks of held removals.
	Checkpoint catalog.Checkpoint
	// ValidSpec is the last valid spec, packed.
	ValidSpec string
	// Backlog has the objects that wait for the end of a pause, encoded.
	Backlog string
	// Objects is what became of those in the cluster. It is empty after a leader that didn't serve MCP. It is part of
	// the leader's report.
	Objects lease.ObjectsState
}

// ReadNotes gives what it can read of them, and tells what it can't.
func ReadNotes(annotations map[string]string) (Notes, error) {
	notes := Notes{ValidSpec: annotations[validspec.Annotation], Backlog: annotations[backlogAnnotation]}
	if report, _ := lease.ReadReport(annotations); report.MCP != nil {
		notes.Objects = report.MCP.Objects
	}
	if text := annotations[checkpointAnnotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &notes.Checkpoint); err != nil {
			notes.Checkpoint = catalog.Checkpoint{}
			return notes, err
		}
	}
	return notes, nil
}

// Annotations gives them with a report, which tells what the last leader did with the objects until this one knows better.
func (n Notes) Annotations(report lease.Report) map[string]string {
	if report.MCP == nil && n.Objects != "" {
		report.MCP = &lease.MCPReport{Objects: n.Objects}
	}
	if len(n.ValidSpec) > validspec.MaxBytes {
		n.ValidSpec = ""
	}
	checkpoint, err := json.Marshal(n.Checkpoint)
	utilruntime.Must(err) // Plain data always encodes.
	return map[string]string{
		lease.ReportAnnotation: report.Encode(),
		checkpointAnnotation:   string(checkpoint),
		validspec.Annotation:   n.ValidSpec,
		backlogAnnotation:      n.Backlog,
	}
}
