//go:build simulation

package simulation

import (
	"fmt"
	"maps"
	"slices"
	"time"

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
	isUnseen     promise = "a host that has moved is deleted only when no proxy can be given it"
	staysPaused  promise = "a paused sink changes nothing"
	staysIdle    promise = "an idle restart writes nothing"
	doesNoHarm   promise = "others' objects are left alone"
	hotLoop      promise = "nothing spins"
	wellFormed   promise = "the sink can read what the adapter sends"
)

// istiodsDebounce is the longest that istiod answers from an old view of the hosts.
const istiodsDebounce = 10 * time.Second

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

// placed is an endpoint in one namespace, or in what is served for that.
type placed struct {
	endpoint
	namespace string
}

// judge compares the writes that reach the API server with Consul's history.
type judge struct {
	*world
	// down holds the revisions at which an endpoint was gone, unhealthy or filtered out.
	down map[endpoint][]int
	// written is the revision that the sink's last write of an endpoint stood for.
	written map[placed]int
	idle    bool
	// hadEndpoints holds the endpoints that were written when each host's deletion was last asked for.
	hadEndpoints map[output.Key]map[placed]int
	// unexported holds since when each host has been exported to nobody.
	unexported map[output.Key]time.Duration
	// isConnected means that istiod has the sink among its configSources, and served is what it last got from there.
	isConnected bool
	served      output.Stored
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
		world: w, down: map[endpoint][]int{}, written: map[placed]int{}, unexported: map[output.Key]time.Duration{},
		hadEndpoints: map[output.Key]map[placed]int{}, deletedByHand: map[int]*istio.WorkloadEntry{},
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
	if write.Verb == kubernetes.Delete && write.Key.Kind == output.ServiceEntry {
		j.hadEndpoints[write.Key] = maps.Clone(j.written)
	}
	if isForeign(write.Key) {
		j.fail(doesNoHarm, "%s of %v", write.Verb, write.Key)
	} else if j.sink.paused {
		j.fail(staysPaused, "%s of %v", write.Verb, write.Key)
	} else if j.idle {
		j.fail(staysIdle, "%s of %v", write.Verb, write.Key)
	}
}

// checkWrite judges a write that is about to land. Before is nil for a create, and after for a delete.
// Told is how far the sink knew of WorkloadEntries when it sent the write.
func (j *judge) checkWrite(before, after output.Object, told int) {
	for e, revision := range revisions(after, j.givenBy(after)) {
		at := placed{e, after.GetNamespace()}
		if revision < j.written[at] && !j.isExcused(e.subject) {
			j.fail(keepsOrder, "%v went from revision %d to %d", at, j.written[at], revision)
		}
		j.written[at] = revision
	}
	if host, isHost := after.(*istio.ServiceEntry); isHost {
		j.noteExport(host)
	}
	if before == nil || after == nil && j.isServed(before) {
		return
	}
	known := j.knownToIstiod()
	switch before := before.(type) {
	case *istio.WorkloadEntry:
		if after == nil {
			j.checkEntryRemoval(known, before)
		}
	case *istio.ServiceEntry:
		if after, remains := after.(*istio.ServiceEntry); !remains {
			j.checkHostRemoval(known, before, before.Namespace, j.hadEndpoints[output.KeyOf(before)])
		} else if isExported(before) && isExported(after) {
			routed := append(routedBy(known, after), j.deletedUnheard(after, told)...)
			j.checkRemovals(before.Namespace, revisions(before, routedBy(known, before)), revisions(after, routed))
		}
	}
}

// givenBy gives the endpoints that callers get through an object. A host that is exported to nobody gives them none.
// Nor does an entry while its host lists endpoints, and they get it when the host selects again.
func (j *judge) givenBy(object output.Object) []*networking.WorkloadEntry {
	inCluster := j.api.stored()
	switch object := object.(type) {
	case *istio.ServiceEntry:
		if !isExported(object) {
			return nil
		}
		before, _ := j.api.objects[output.KeyOf(object)].(*istio.ServiceEntry)
		if before != nil && before.Spec.WorkloadSelector == nil {
			return routedBy(inCluster, object)
		}
	case *istio.WorkloadEntry:
		listsInstead := func(host *istio.ServiceEntry) bool {
			return host.Namespace == object.Namespace && subjectOf(host) == subjectOf(object) && host.Spec.WorkloadSelector == nil
		}
		if slices.ContainsFunc(inCluster.ServiceEntries, listsInstead) {
			return nil
		}
	}
	return statedBy(object)
}

func (j *judge) noteExport(host *istio.ServiceEntry) {
	key := output.KeyOf(host)
	if _, was := j.unexported[key]; isExported(host) {
		delete(j.unexported, key)
	} else if !was {
		j.unexported[key] = j.elapsed
	}
}

// isServed reports whether istiod would fall back on an object of that name from MCP.
func (j *judge) isServed(object output.Object) bool {
	return slices.ContainsFunc(j.served.Objects(), func(served output.Object) bool { return output.KeyOf(served) == output.KeyOf(object) })
}

// checkServed judges what istiod has got by MCP since the last call, for the hosts that it has only from there.
func (j *judge) checkServed() {
	if !j.followsMCP() {
		return
	}
	before := j.knownToIstiod()
	var err error
	if j.served, err = j.sink.served.Objects(); err != nil {
		j.fail(wellFormed, "decoding what is served: %v", err)
	}
	after := j.knownToIstiod()
	for _, was := range before.ServiceEntries {
		key := output.KeyOf(was)
		if j.api.objects[key] != nil {
			continue
		}
		j.seen["served by MCP"]++
		place := was.Namespace + " by MCP"
		for e, revision := range revisions(was, routedBy(before, was)) {
			j.written[placed{e, place}] = revision
		}
		at := slices.IndexFunc(after.ServiceEntries, func(host *istio.ServiceEntry) bool { return output.KeyOf(host) == key })
		if at < 0 {
			j.checkHostRemoval(before, was, place, j.written)
			continue
		}
		is := after.ServiceEntries[at]
		if j.noteExport(is); isExported(is) {
			j.checkRemovals(place, revisions(was, routedBy(before, was)), revisions(is, routedBy(after, is)))
		}
	}
}

func (j *judge) checkEntryRemoval(known output.Stored, entry *istio.WorkloadEntry) {
	name := entry.Labels[translate.LabelWorkloadName]
	for _, other := range j.api.stored().WorkloadEntries {
		if other.Name == entry.Name || other.Namespace != entry.Namespace || other.Spec.Address != entry.Spec.Address || subjectOf(other) != subjectOf(entry) {
			continue
		}
		j.note("shared address", entry.Name)
		if name != "" && other.Labels[translate.LabelWorkloadName] == name {
			j.fail(isPushed, "%s was deleted beside %s, which has its address and its workload name", entry.Name, other.Name)
		}
	}
	isOffered := slices.ContainsFunc(known.ServiceEntries, func(host *istio.ServiceEntry) bool { return isExported(host) && selects(host, entry) })
	if (j.switches || j.crowded || j.claims || j.changesOutput) && !isOffered {
		j.note("handed over", entry.Name)
	} else {
		j.checkRemovals(entry.Namespace, revisions(entry, statedBy(entry)), nil)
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

func (j *judge) checkRemovals(namespace string, before, after map[endpoint]int) {
	for e, revision := range before {
		if _, stays := after[e]; stays {
			continue
		}
		if at := slices.IndexFunc(j.down[e], func(down int) bool { return down > revision }); at >= 0 && !j.excused.Has(e.subject) {
			j.written[placed{e, namespace}] = j.down[e][at]
		} else if !j.isExcused(e.subject) {
			j.fail(keepsHealthy, "%v in %s has been healthy since revision %d", e, namespace, revision)
		} else {
			j.written[placed{e, namespace}] = 0
		}
	}
}

// checkHostRemoval lets a host go that has long been exported to nobody.
func (j *judge) checkHostRemoval(known output.Stored, host *istio.ServiceEntry, place string, written map[placed]int) {
	s := subjectOf(host)
	hasMoved := slices.ContainsFunc(known.ServiceEntries, func(other *istio.ServiceEntry) bool {
		return other.Name == host.Name && other.Namespace != host.Namespace && isExported(other)
	})
	since, isUnexported := j.unexported[output.KeyOf(host)]
	if isUnexported && j.elapsed-since >= istiodsDebounce {
		j.note("moved", host.Namespace, host.Name)
		return
	}
	broken := keepsHealthy
	if hasMoved {
		broken = isUnseen
	}
	for slot := range slots {
		if e := (endpoint{s, fmt.Sprint("i", slot)}); written[placed{e, place}] > 0 && len(j.down[e]) == 0 && !j.isExcused(s) {
			j.fail(broken, "the host of %v, which was never down, was removed from %s", e, place)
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
