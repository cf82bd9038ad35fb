package simulation

import (
	"fmt"
	"maps"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

type promise string

const (
	converges    promise = "Istio ends up equal to Consul"
	keepsHealthy promise = "no endpoint that stayed healthy is removed"
	keepsOrder   promise = "no older state replaces a newer one"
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

	// A crash forgets what was obeyed after the checkpoint. Only an event from that stretch is excused
	// for setting a service back, and only until a newer one has been obeyed and written.
	// These are each source's highest sequence: that any sink obeyed, that this one knows of, and that is saved.
	obeyed, known, saved   map[string]events.Sequence
	excused, superseded    sets.Set[subject]
	resumedFrom, forgotten map[string]events.Sequence
}

func newJudge(w *world) judge {
	return judge{
		world: w, down: map[endpoint][]int{}, written: map[endpoint]int{},
		obeyed: map[string]events.Sequence{}, known: map[string]events.Sequence{},
		excused: sets.New[subject](), superseded: sets.New[subject](),
	}
}

func (j *judge) noteDown(e endpoint, revision int) { j.down[e] = append(j.down[e], revision) }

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

func endpointOf(entry *istio.WorkloadEntry) endpoint {
	a := entry.Annotations
	return endpoint{subject{a[translate.AnnotationSource], a[translate.AnnotationService]}, a[translate.AnnotationInstance]}
}

func (j *judge) checkRequest(write mirror.Write) {
	if isForeign(write.Key) {
		j.fail(doesNoHarm, "%s of %v", write.Verb, write.Key)
	} else if j.idle {
		j.fail(staysIdle, "%s of %v", write.Verb, write.Key)
	}
}

func (j *judge) checkState(object mirror.Object) {
	entry, ok := object.(*istio.WorkloadEntry)
	if !ok {
		return
	}
	e, revision := endpointOf(entry), int(entry.Spec.Weight)
	if revision < j.written[e] && !j.isExcused(e.subject) {
		j.fail(keepsOrder, "%v went from revision %d to %d", e, j.written[e], revision)
	}
	j.written[e] = revision
}

func (j *judge) checkRemoval(object mirror.Object) {
	switch entry := object.(type) {
	case *istio.WorkloadEntry:
		e, revision := endpointOf(entry), int(entry.Spec.Weight)
		if at := slices.IndexFunc(j.down[e], func(down int) bool { return down > revision }); at >= 0 && !j.excused.Has(e.subject) {
			j.written[e] = j.down[e][at]
		} else if !j.isExcused(e.subject) {
			j.fail(keepsHealthy, "%v has been healthy since revision %d", e, revision)
		} else {
			j.written[e] = 0
		}
	case *istio.ServiceEntry:
		s := subject{entry.Annotations[translate.AnnotationSource], entry.Annotations[translate.AnnotationService]}
		for slot := range slots {
			if e := (endpoint{s, fmt.Sprint("i", slot)}); j.written[e] > 0 && len(j.down[e]) == 0 && !j.isExcused(s) {
				j.fail(keepsHealthy, "the host of %v, which was never down, was removed", e)
			}
		}
	}
}

func (j *judge) isExcused(s subject) bool {
	if j.excused.Has(s) {
		j.note("write in the crash window", s)
	}
	return j.excused.Has(s)
}

// lingering says what may still be there of a service that has left Consul.
type lingering struct{ hosts, endpoints bool }

// difference tells how the mesh, as Istio would read it, differs from Consul. It is empty where they are equal.
func (j *judge) difference(allowed lingering) string {
	mesh, strays := j.mesh()
	for i, dc := range j.datacenters {
		for _, service := range dc.names() {
			host := service + ".service.consul"
			if i > 0 {
				host = service + ".service." + dc.name + ".consul"
			}
			got, hasHost := mesh[host]
			delete(mesh, host)
			instances := dc.instances(service)
			if len(instances) == 0 && allowed.endpoints {
				continue
			}
			if exists := len(instances) > 0; hasHost != exists && (exists || !allowed.hosts) {
				return fmt.Sprintf("%s is in Consul: %t, and in Istio: %t", host, exists, hasHost)
			}
			if want := routes(instances); !slices.Equal(got, want) {
				return fmt.Sprintf("%s has %v, want %v", host, got, want)
			}
		}
	}
	if len(mesh) > 0 || len(strays) > 0 && !allowed.endpoints {
		return fmt.Sprintf("unknown hosts %v, and entries with no host %v", mesh, sets.List(strays))
	}
	return ""
}

// mesh gives each host's endpoints, and names the entries that no host selects.
func (j *judge) mesh() (hosts map[string][]string, strays sets.Set[string]) {
	hosts, strays = map[string][]string{}, sets.New[string]()
	var entries []*istio.WorkloadEntry
	for _, key := range slices.DeleteFunc(j.api.keys(mirror.WorkloadEntry), isForeign) {
		entries = append(entries, j.api.objects[key].(*istio.WorkloadEntry))
		strays.Insert(key.Name)
	}
	for _, key := range slices.DeleteFunc(j.api.keys(mirror.ServiceEntry), isForeign) {
		spec := &j.api.objects[key].(*istio.ServiceEntry).Spec
		var selected []string
		for _, entry := range entries {
			if labels.ValidatedSetSelector(spec.WorkloadSelector.Labels).Matches(labels.Set(entry.Spec.Labels)) {
				selected = append(selected, route(entry.Spec.Address, int(entry.Spec.Ports[spec.Ports[0].Name]), int(entry.Spec.Weight)))
				strays.Delete(entry.Name)
			}
		}
		slices.Sort(selected)
		hosts[spec.Hosts[0]] = selected
	}
	return hosts, strays
}

func routes(instances []events.Instance) (routes []string) {
	for _, instance := range instances {
		if isRoutable(instance) {
			routes = append(routes, route(instance.Address, instance.Port, instance.Weights.Passing))
		}
	}
	slices.Sort(routes)
	return routes
}

func route(address string, port, revision int) string {
	return fmt.Sprintf("%s:%d@%d", address, port, revision)
}
