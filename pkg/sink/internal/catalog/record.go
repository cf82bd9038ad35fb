package catalog

import (
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

type phase int

const (
	forgotten phase = iota // only its watermark is left
	hostOnly               // restored from a ServiceEntry with no endpoints
	present
	held    // gone from Consul, but kept in the mesh
	leaving // gone, and within its grace period
)

// record is what a source last said of one service.
//
// It begins as forgotten, or after a restart as hostOnly or present, going by its objects. An event with instances
// makes it present from any phase. When Consul no longer has it, a present record becomes held if the guard takes it,
// and otherwise leaving. A held one keeps its instances until its hold ends, and is then leaving too, or present if the
// newest listing names it. A leaving one has a host with no endpoints, and is forgotten after the grace period. One that
// a new selection leaves out is forgotten in place of leaving. The watermark never falls, and a forgotten record is kept
// until CheckTime refuses every event below it. So no late event can bring back what a newer one has removed.
type record struct {
	phase phase
	// watermark is the sequence up to which its events are stale.
	watermark events.Sequence
	filter    string
	origin    events.Origin
	query     string
	instances []events.Instance
	oversized int
	// restored means that only its objects are known, and no event has told of it.
	restored bool
	// left is when its grace period began.
	left time.Time
	// hold keeps it, in the phase held.
	hold *hold
	// known means that it has had objects.
	known bool
	// arrived is the sequence of the event that last brought it into the mesh, or 0 if it was restored.
	arrived events.Sequence
}

// move is the only place where a record's phase changes, so that the counts of holds stay true.
func (r *record) move(to phase, in *hold) {
	if r.hold != nil {
		r.hold.kept--
	}
	r.phase = to
	r.hold = in
	if in != nil {
		in.kept++
		in.most = max(in.most, in.kept)
	}
}

// update takes the state of a service that exists, and reports whether that changes its view.
func (r *record) update(service *events.Service) bool {
	r.filter = service.Catalog.Filter
	isSame := !r.restored && r.origin == service.Origin && r.query == service.Query && r.oversized == service.Oversized &&
		slices.EqualFunc(r.instances, service.Instances, events.Instance.Equal)
	if isSame {
		return false
	}
	r.origin = service.Origin
	r.query = service.Query
	r.instances = slices.Clone(service.Instances) // Decoding leaves up to as much room again.
	r.oversized = service.Oversized
	r.restored = false
	return true
}
