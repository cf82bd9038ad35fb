//go:build simulation

package simulation

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const slowestWrite = 300 * time.Millisecond

var errUnavailable = apierrors.NewServiceUnavailable("the simulated API server is unwell")

// apiServer keeps objects by resource version. A stored object never changes; an edit replaces it.
type apiServer struct {
	*world
	objects map[output.Key]output.Object
	version int
	outages int
	watches map[output.Kind]*watch
	// told is the version up to which the sink has been told of WorkloadEntries.
	told int
}

// watch delivers one kind's changes in order, however late.
type watch struct {
	busyUntil time.Duration
	broken    bool
}

func newAPIServer(w *world) apiServer {
	api := apiServer{world: w, objects: map[output.Key]output.Object{}}
	theirs := metav1.ObjectMeta{
		Namespace: namespace, Name: "theirs", Labels: map[string]string{translate.LabelSink: "another"},
		Annotations: map[string]string{translate.AnnotationService: "svc0", translate.AnnotationSource: namespace + "/east"},
	}
	api.store(&istio.WorkloadEntry{ObjectMeta: theirs, Spec: networking.WorkloadEntry{Address: "10.9.9.9"}})
	api.store(&istio.ServiceEntry{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "theirs"}, Spec: networking.ServiceEntry{Hosts: []string{"theirs.example"}}})
	return api
}

func isForeign(key output.Key) bool { return key.Name == "theirs" }

func clone(object output.Object) output.Object { return object.DeepCopyObject().(output.Object) }

func (api *apiServer) keys(kind output.Kind) []output.Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(api.objects)), func(key output.Key) bool { return key.Kind != kind })
	slices.SortFunc(keys, func(a, b output.Key) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
	})
	return keys
}

func (api *apiServer) list(kind output.Kind) (objects []output.Object) {
	for _, key := range api.keys(kind) {
		objects = append(objects, clone(api.objects[key]))
	}
	return objects
}

func (api *apiServer) nextVersion() string {
	api.version++
	return strconv.Itoa(api.version)
}

func (api *apiServer) store(object output.Object) {
	key := output.KeyOf(object)
	object.SetResourceVersion(api.nextVersion())
	object.SetUID(types.UID("uid-" + object.GetResourceVersion()))
	if before := api.objects[key]; before != nil {
		object.SetUID(before.GetUID())
	}
	api.objects[key] = object
	api.announce(key.Kind, func() { api.sink.core.SetForeign(api.sink.core.scheduler.Observe(object)) })
}

func (api *apiServer) remove(key output.Key) {
	delete(api.objects, key)
	version := api.nextVersion()
	api.announce(key.Kind, func() { api.sink.core.SetForeign(api.sink.core.scheduler.ObserveDeleted(key, version)) })
}

func (api *apiServer) watchAnew() {
	api.told = api.version
	api.watches = map[output.Kind]*watch{output.ServiceEntry: {}, output.WorkloadEntry: {}}
}

func (api *apiServer) isWatchCurrent() bool {
	isCurrent := func(w *watch) bool { return !w.broken && w.busyUntil < api.elapsed }
	return isCurrent(api.watches[output.ServiceEntry]) && isCurrent(api.watches[output.WorkloadEntry])
}

func (api *apiServer) announce(kind output.Kind, tell func()) {
	w := api.watches[kind]
	if w == nil || w.broken || api.sink.core == nil {
		return
	}
	lag := api.upTo(10 * time.Millisecond)
	if api.mishap(0.2) {
		api.note("watch lags")
		lag = api.upTo(3 * time.Second)
	}
	w.busyUntil = max(w.busyUntil, api.elapsed+lag)
	c, version := api.sink.core, api.version
	api.after(w.busyUntil-api.elapsed, func() {
		if w.broken {
			return
		}
		if kind == output.WorkloadEntry {
			api.told = max(api.told, version)
		}
		api.sink.drive(c, tell)
	})
}

// breakWatch drops one kind's changes for a while. Then comes a list, which may be late itself.
func (api *apiServer) breakWatch() {
	kind := pick(api.world, output.ServiceEntry, output.WorkloadEntry)
	broken := api.watches[kind]
	broken.broken = true
	api.after(api.spell(), func() {
		if api.watches[kind] == broken {
			api.note("relist", kind)
			api.watches[kind] = &watch{}
			objects, version := api.list(kind), strconv.Itoa(api.version)
			api.announce(kind, func() {
				for _, in := range append([]string{namespace}, teams...) {
					listed := slices.DeleteFunc(slices.Clone(objects), func(object output.Object) bool { return object.GetNamespace() != in })
					api.sink.core.SetForeign(api.sink.core.scheduler.ObserveList(in, kind, listed, version))
				}
			})
		}
	})
}

func (api *apiServer) goDown() {
	api.note("api server down")
	api.outages++
	api.after(api.spell(), func() { api.outages-- })
}

// request carries out a write after a while. A failure may come before the write or after it.
func (api *apiServer) request(write kubernetes.Write, done func(output.Object, error)) {
	api.judge.checkRequest(write)
	slowest, told := 10*time.Millisecond, api.told
	if api.mishap(0.2) {
		slowest = slowestWrite - 1
	}
	api.after(api.upTo(slowest), func() {
		var answer output.Object
		var err error = errUnavailable
		if api.outages == 0 && !api.mishap(0.03) {
			answer, err = api.carryOut(write, told)
		}
		if err == nil && api.mishap(0.03) {
			api.note("answer lost", write.Key)
			answer, err = nil, errors.New("the request timed out")
		}
		api.after(api.upTo(slowest), func() { done(answer, err) })
	})
}

func (api *apiServer) carryOut(write kubernetes.Write, told int) (output.Object, error) {
	resource, current := schema.GroupResource{Resource: string(write.Key.Kind)}, api.objects[write.Key]
	version := write.ResourceVersion
	if write.Verb == kubernetes.Update {
		version = write.Object.GetResourceVersion()
	}
	switch {
	case write.Verb == kubernetes.Create && current != nil:
		api.note("already exists", write.Key)
		return nil, apierrors.NewAlreadyExists(resource, write.Key.Name)
	case write.Verb == kubernetes.Create:
	case current == nil:
		api.note("not found", write.Key)
		return nil, apierrors.NewNotFound(resource, write.Key.Name)
	case version != current.GetResourceVersion() || write.Verb == kubernetes.Delete && write.UID != current.GetUID():
		api.note("conflict", write.Key)
		return nil, apierrors.NewConflict(resource, write.Key.Name, errors.New("the object has been modified"))
	}
	api.note(string(write.Verb), write.Key)
	api.judge.checkWrite(current, write.Object, told)
	if write.Verb == kubernetes.Delete {
		api.remove(write.Key)
		return nil, nil
	}
	api.store(write.Object)
	return write.Object, nil
}

// editByHand deletes or spoils one of the sink's objects, whether or not the sink is running.
func (api *apiServer) editByHand() {
	keys := slices.DeleteFunc(api.keys(pick(api.world, output.ServiceEntry, output.WorkloadEntry)), isForeign)
	if len(keys) == 0 {
		return
	}
	key := pick(api.world, keys...)
	if api.chance(0.4) {
		api.note("deleted by hand", key)
		deleted := api.objects[key]
		api.remove(key)
		api.judge.noteDeletedByHand(deleted, api.version)
		return
	}
	api.note("edited by hand", key)
	edited := clone(api.objects[key])
	switch entry := edited.(type) {
	case *istio.WorkloadEntry:
		entry.Spec.Address = "10.6.6.6"
	case *istio.ServiceEntry:
		if entry.Spec.WorkloadSelector != nil {
			entry.Spec.WorkloadSelector.Labels = map[string]string{"app": "wrong"}
		} else {
			entry.Spec.Endpoints = append(entry.Spec.Endpoints[min(len(entry.Spec.Endpoints), 1):], &networking.WorkloadEntry{Address: "10.6.6.6"})
		}
	}
	api.store(edited)
}
