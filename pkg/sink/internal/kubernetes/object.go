package kubernetes

import (
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/step"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// object is what the writer knows of one key. Its Record has the content only where that is the sink's.
type object struct {
	step.Record
	key output.Key
	// service is the one that writes it. It is nil for someone else's object that no service wants.
	service *service
	// wantedBy has more than one only after a restored object was edited by hand. The last has its way.
	wantedBy []*service
	// version is the newest resource version that has been heard of, by the watch or from an answer. Either can lag.
	version uint64
	// seen is nil where the cluster has nothing under the key.
	seen *observation
	// writing counts the writes under way.
	writing int
}

// observation is what a write must know of the object that the API server has.
type observation struct {
	uid types.UID
	// digest differs from that of the Record where an admission webhook has changed what was written.
	digest uint64
	isOwn  bool
	// deletedAt is set while finalizers keep the object, or the watch has yet to show that it has gone.
	deletedAt *metav1.Time
	// Others' annotations and finalizers change no routing, and survive an update.
	annotations map[string]string
	finalizers  []string
}

func (o *object) isForeign() bool { return o.seen != nil && !o.seen.isOwn }

func (o *object) mayExist() bool { return o.MayExist() || o.writing > 0 }

// isOwnedBy reports whether an object is the sink's: it has the sink's labels, or had them when last seen.
func (o *object) isOwnedBy(sink types.NamespacedName, actual output.Object) bool {
	labelled := translate.SinkOf(actual)
	if labelled.Name != "" && labelled.Name != sink.Name {
		return false
	}
	return labelled == sink || o.seen != nil && o.seen.isOwn && o.seen.uid == actual.GetUID()
}

// observe records what the API server has, and reports whether that matters to the service. written is what the sink
// sent to get it, if this is the answer to a write.
func (o *object) observe(now time.Time, sink types.NamespacedName, actual output.Object, written *output.Packed) (hasChanged bool) {
	content := output.Pack(actual)
	before := o.seen
	o.seen = &observation{
		uid:        actual.GetUID(),
		digest:     content.Digest,
		isOwn:      o.isOwnedBy(sink, actual),
		deletedAt:  actual.GetDeletionTimestamp(),
		finalizers: actual.GetFinalizers(),
	}
	for key, value := range actual.GetAnnotations() {
		if !translate.OwnsAnnotation(actual, key) {
			o.seen.annotations = kmap.Union(o.seen.annotations, map[string]string{key: value})
		}
	}
	switch {
	case !o.seen.isOwn:
		o.Set(now, nil)
	case o.seen.deletedAt != nil:
		o.noteLeaving(now, content)
	case written != nil:
		o.Set(now, written)
	case o.Object != nil && !o.Unsure && before.digest == content.Digest:
		return o.Failed != nil // Such a change of its status or its annotations may have cost a write its race.
	default:
		o.Set(now, content)
	}
	return true
}

// noteLeaving takes an object that has been deleted, but not yet seen to go. An entry keeps the workload's name so long.
func (o *object) noteLeaving(now time.Time, content *output.Packed) {
	o.Set(now, nil)
	if !o.key.IsHost() {
		o.MayBe(content)
	}
}

// write gives the request that makes a change.
func (o *object) write(change step.Change) Write {
	write := Write{Key: o.key, object: o, change: change, base: o.version}
	version := strconv.FormatUint(o.version, 10)
	switch {
	case change.Object == nil:
		write.Verb = Delete
		write.UID = o.seen.uid
		write.ResourceVersion = version
	case o.Object == nil:
		write.Verb = Create
		write.Object = change.Object.Unpack()
	default:
		write.Verb = Update
		write.Object = change.Object.Unpack()
		write.Object.SetResourceVersion(version)
		write.Object.SetFinalizers(o.seen.finalizers)
		write.Object.SetAnnotations(kmap.Union(o.seen.annotations, write.Object.GetAnnotations()))
	}
	return write
}

// takeAnswer records how a write has ended, unless the watch has brought something newer meanwhile.
func (o *object) takeAnswer(now time.Time, sink types.NamespacedName, write Write, answer output.Object, err error) {
	switch {
	case isUnanswered(err) && o.version == write.base:
		o.Doubt(now, write.change)
	case err != nil:
	case write.Verb != Delete && versionOf(answer.GetResourceVersion()) >= o.version:
		o.version = versionOf(answer.GetResourceVersion())
		o.observe(now, sink, answer, write.change.Object)
	case write.Verb == Delete && o.Object != nil && o.seen.uid == write.UID:
		o.seen.deletedAt = &metav1.Time{Time: now}
		o.noteLeaving(now, o.Object)
	}
}

// versionOf relies on resource versions being growing numbers, which Kubernetes promises for custom resources.
func versionOf(resourceVersion string) uint64 {
	version, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		utilruntime.HandleError(fmt.Errorf("the API server's resource version is no number: %w", err))
	}
	return version
}
