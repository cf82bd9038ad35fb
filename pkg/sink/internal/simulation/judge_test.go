//go:build simulation

package simulation

import (
	"fmt"
	"maps"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

type promise string

const (
	converges    promise = "Istio ends up equal to Consul"
	keepsHealthy promise = "no endpoint that stayed healthy is removed"
	keepsOrder   promise = "no older state replaces a newer one"
	isPushed     promise = "istiod can tell that an entry is gone"
	staysIdle    promise = "an idle restart writes nothing"
	doesNoHarm   promise = "others' objects are left alone"
	hotLoop      promise = "nothing spins"
	wellFormed   promise = "the sink can read what the adapter sends"
)

type violation struct {
	broken promise
	detail string
}

func (v *violation) String() string { return fmt.Sprintf("broke %q %s", v.broken, v.detail) }

type subject struct{ source, service string }

type endpoint struct {
	subject
	id string
}

// judge compares the writes that reach the API server with Consul's history.
type judge struct {
	*world
	// down holds the revisions at which an endpoint was gone, unhealthy or filtered out.
	down map[endpoint][]int
	// written is the revision that the sink's last write of an endpoint stood for.
	written map[endpoint]int
	idle    bool
	// deletedByHand holds entries by the version at which they went.
	deletedByHand map[int]*istio.WorkloadEntry

	// A crash forgets what was obeyed after the checkpoint. Only an event from that stretch is excused
	// for setting a service back, and only until a newer one has been obeyed and written.
	// These are each source's highest sequence: that any sink obeyed, that this one knows of, and that is saved.
	obeyed, known, saved   map[string]events.Sequence
	excused, superseded    sets.Set[subject]
	resumedFrom, forgotten map[string]events.Sequence
}

func newJudge(w *world) judge {
	return judge{
		world: w, down: map[endpoint][]int{}, written: map[endpoint]int{}, deletedByHand: map[int]*istio.WorkloadEntry{},
		obeyed: map[string]events.Sequence{}, known: map[string]events.Sequence{},
		excused: sets.New[subject](), superseded: sets.New[subject](),
	}
}

func (j *judge) noteDown(e endpoint, revision int) { j.down[e] = append(j.down[e], revision) }

func (j *judge) noteDeletedByHand(object output.Object, version int) {
	if entry, ok := object.(*istio.WorkloadEntry); ok {
		j.deletedByHand[version] = entry
	}
}

func (j *judge) noteCheckpoint() { j.saved = maps.Clone(j.known) }

func (j *judge) noteSinkStopped() {
	j.resumedFrom, j.forgotten = j.saved, maps.Clone(j.obeyed)
	clear(j.known)
	maps.Copy(j.known, j.saved)
	clear(j.superseded)
}

func (j *judge) noteObeyed(dc *datacenter, update events.Update) {
	source := dc.source()
	j.obeyed[source] = max(j.obeyed[source], update.Sequence)
	j.known[source] = max(j.known[source], update.Sequence)
	for _, service := range dc.names() {
		if update.Service != nil && update.Service.Name != service || update.Listing != nil && slices.Contains(update.Listing.Services, service) {
			continue
		}
		switch s := (subject{source, service}); {
		case update.Sequence > j.forgotten[source]:
			j.superseded.Insert(s)
		case update.Sequence > j.resumedFrom[source]:
			j.excused.Insert(s)
		}
	}
}

// noteSettled is called when the sink has nothing left to write.
func (j *judge) noteSettled() {
	for s := range j.superseded {
		j.excused.Delete(s)
	}
}

func (j *judge) checkRequest(write kubernetes.Write) {
	if isForeign(write.Key) {
		j.fail(doesNoHarm, "%s of %v", write.Verb, write.Key)
	} else if j.idle {
		j.fail(staysIdle, "%s of %v", write.Verb, write.Key)
	}
}

// checkWrite judges a write that is about to land. Before is nil for a create, and after for a delete.
// Told is how far the sink knew of WorkloadEntries when it sent the write.
func (j *judge) checkWrite(before, after output.Object, told int) {
	for e, revision := range revisions(after, statedBy(after)) {
		if revision < j.written[e] && !j.isExcused(e.subject) {
			j.fail(keepsOrder, "%v went from revision %d to %d", e, j.written[e], revision)
		}
		j.written[e] = revision
	}
	switch before := before.(type) {
	case *istio.WorkloadEntry:
		if after == nil {
			j.checkEntryRemoval(before)
		}
	case *istio.ServiceEntry:
		if after, remains := after.(*istio.ServiceEntry); remains {
			routed := append(j.routedBy(after), j.deletedUnheard(after, told)...)
			j.checkRemovals(revisions(before, j.routedBy(before)), revisions(after, routed))
		} else {
			j.checkHostRemoval(subjectOf(before))
		}
	}
}

func (j *judge) checkEntryRemoval(entry *istio.WorkloadEntry) {
	name := entry.Labels[translate.LabelWorkloadName]
	for _, other := range own[*istio.WorkloadEntry](&j.api, kubernetes.WorkloadEntry) {
		if other.Name == entry.Name || other.Spec.Address != entry.Spec.Address || subjectOf(other) != subjectOf(entry) {
			continue
		}
		j.note("shared address", entry.Name)
		if name != "" && other.Labels[translate.LabelWorkloadName] == name {
			j.fail(isPushed, "%s was deleted beside %s, which has its address and its workload name", entry.Name, other.Name)
		}
	}
	if j.switches && !j.isSelected(entry) {
		j.note("handed over", entry.Name)
	} else {
		j.checkRemovals(revisions(entry, statedBy(entry)), nil)
	}
}

// deletedUnheard gives what a host would select, but for deletions that the sink can't have known of.
// Their loss is the doing of whoever deleted them.
func (j *judge) deletedUnheard(host *istio.ServiceEntry, told int) (specs []*networking.WorkloadEntry) {
	for version, entry := range j.deletedByHand {
		if version > told && selects(host, entry) {
			specs = append(specs, &entry.Spec)
		}
	}
	return specs
}

func (j *judge) checkRemovals(before, after map[endpoint]int) {
	for e, revision := range before {
		if _, stays := after[e]; stays {
			continue
		}
		if at := slices.IndexFunc(j.down[e], func(down int) bool { return down > revision }); at >= 0 && !j.excused.Has(e.subject) {
			j.written[e] = j.down[e][at]
		} else if !j.isExcused(e.subject) {
			j.fail(keepsHealthy, "%v has been healthy since revision %d", e, revision)
		} else {
			j.written[e] = 0
		}
	}
}

func (j *judge) checkHostRemoval(s subject) {
	for slot := range slots {
		if e := (endpoint{s, fmt.Sprint("i", slot)}); j.written[e] > 0 && len(j.down[e]) == 0 && !j.isExcused(s) {
			j.fail(keepsHealthy, "the host of %v, which was never down, was removed", e)
		}
	}
}

func subjectOf(object output.Object) subject {
	a := object.GetAnnotations()
	return subject{a[translate.AnnotationSource], a[translate.AnnotationService]}
}

// revisions tells how old an object's endpoints are. It leaves out those that were added by hand.
func revisions(object output.Object, specs []*networking.WorkloadEntry) map[endpoint]int {
	found := map[endpoint]int{}
	for _, spec := range specs {
		if id := spec.Labels[idLabel]; id != "" {
			found[endpoint{subjectOf(object), id}] = int(spec.Weight)
		}
	}
	return found
}

func (j *judge) isExcused(s subject) bool {
	if j.excused.Has(s) {
		j.note("write in the crash window", s)
	}
	return j.excused.Has(s)
}
