// Package changeover is the output of a sink that serves MCP. It also keeps the sink's objects in the cluster up to date
// for as long as some istiod may depend on them, so that a change of output drops no endpoint.
package changeover

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// forgetAfter is how long istiod gets to learn of the last delete. Until then it may prefer a deleted ServiceEntry to
// the served one of the same name, and needs the WorkloadEntries that it selects.
const forgetAfter = 10 * time.Second

// phase tells what becomes of the objects in the cluster. It is pure.
//
// They are Writing until none is missing, and then Written. Once the user has retired them and every istiod has the
// entries by MCP, they are Removing, and None when istiod has had the time to see the last one go. A spec that chooses
// the objects again leads back to Writing. So at every moment each istiod has a source with all of the entries.
type phase struct {
	objects lease.ObjectsState
	// lastSeen is when there last was an object to remove.
	lastSeen time.Time
}

// facts are what decides the phase.
type facts struct {
	output, retired sinks.Output
	istiods         []lease.Istiod
	// hasPending means that some object is yet to be written, if only because its service is yet to be heard of.
	hasObjects, hasPending bool
}

func firstPhase(now time.Time, output sinks.Output, last lease.ObjectsState, hasObjects bool) phase {
	switch {
	case !output.Is(sinks.OutputMCP):
	case last == lease.ObjectsRemoving:
		return phase{objects: last, lastSeen: now}
	case last == lease.ObjectsNone || !hasObjects:
		return phase{objects: lease.ObjectsNone}
	}
	return phase{objects: lease.ObjectsWriting}
}

func (p phase) writes() bool {
	return p.objects == lease.ObjectsWriting || p.objects == lease.ObjectsWritten
}

func (p phase) next(now time.Time, f facts) phase {
	isMCP := f.output.Is(sinks.OutputMCP)
	switch {
	case !isMCP && !p.writes():
		return phase{objects: lease.ObjectsWriting}
	case isMCP && p.writes() && f.retired.Is(sinks.OutputKubernetes) && allSynced(f.istiods):
		return phase{objects: lease.ObjectsRemoving, lastSeen: now}
	case p.objects == lease.ObjectsWriting && !f.hasPending:
		return phase{objects: lease.ObjectsWritten}
	case p.objects == lease.ObjectsRemoving && f.hasObjects:
		return phase{objects: lease.ObjectsRemoving, lastSeen: now}
	case p.objects == lease.ObjectsRemoving && now.Sub(p.lastSeen) >= forgetAfter:
		return phase{objects: lease.ObjectsNone}
	}
	return p
}

func allSynced(istiods []lease.Istiod) bool {
	return len(istiods) > 0 && !slices.ContainsFunc(istiods, func(istiod lease.Istiod) bool { return istiod.State != lease.IstiodSynced })
}
