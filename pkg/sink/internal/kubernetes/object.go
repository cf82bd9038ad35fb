package kubernetes

import (
	"hash/maphash"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Kind is ServiceEntry or WorkloadEntry.
type Kind string

// The kinds that the sink writes.
const (
	ServiceEntry  Kind = "ServiceEntry"
	WorkloadEntry Kind = "WorkloadEntry"
)

var kinds = []Kind{ServiceEntry, WorkloadEntry}

// Key names an object.
type Key struct {
	Kind            Kind
	Namespace, Name string
}

// KeyOf gives an object's key.
func KeyOf(object output.Object) Key {
	if _, ok := object.(*istio.ServiceEntry); ok {
		return Key{ServiceEntry, object.GetNamespace(), object.GetName()}
	}
	return Key{WorkloadEntry, object.GetNamespace(), object.GetName()}
}

// observed is all that is kept of an object in the cluster: a digest stands in for its content.
type observed struct {
	service  string
	uid      types.UID
	version  uint64
	digest   uint64
	form     form
	slot     nameSlot
	owned    bool
	deleting bool
	// deletedAt is set while finalizers keep it.
	deletedAt *metav1.Time
	// written is the digest of what was written to get this, which an admission webhook may have changed.
	written uint64
	// Others' annotations and finalizers change no routing, and survive an update.
	annotations map[string]string
	finalizers  []string
}

func summarize(object output.Object) observed {
	s := observed{
		service:    object.GetAnnotations()[translate.AnnotationService],
		uid:        object.GetUID(),
		version:    parseVersion(object.GetResourceVersion()),
		digest:     digest(object),
		form:       formOf(object),
		slot:       slotOf(object),
		deleting:   object.GetDeletionTimestamp() != nil,
		deletedAt:  object.GetDeletionTimestamp(),
		finalizers: object.GetFinalizers(),
	}
	for key, value := range object.GetAnnotations() {
		if !translate.OwnsAnnotation(object, key) {
			if s.annotations == nil {
				s.annotations = map[string]string{}
			}
			s.annotations[key] = value
		}
	}
	return s
}

// parseVersion relies on resource versions being growing numbers, which Kubernetes promises for custom resources.
func parseVersion(resourceVersion string) uint64 {
	version, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return version
}

var digestSeed = maphash.MakeSeed()

// digest covers what the sink decides. That includes every label, since Istio routes by those in the metadata too.
func digest(object output.Object) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	write := func(fields ...string) {
		for _, field := range fields {
			maphash.WriteComparable(&h, field)
		}
	}
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		write("label", key, labels[key])
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if translate.OwnsAnnotation(object, key) {
			write("annotation", key, annotations[key])
		}
	}
	for _, owner := range object.GetOwnerReferences() {
		write("owner", string(owner.UID))
	}
	// Only text that isn't UTF-8 fails to encode, and all of this came as JSON.
	spec, _ := proto.MarshalOptions{Deterministic: true}.Marshal(specOf(object))
	write(string(spec))
	return h.Sum64()
}

func specOf(object output.Object) proto.Message {
	if entry, ok := object.(*istio.ServiceEntry); ok {
		return &entry.Spec
	}
	return &object.(*istio.WorkloadEntry).Spec
}
