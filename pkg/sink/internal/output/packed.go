package output

import (
	"hash/maphash"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

var digestSeed = maphash.MakeSeed()

// Packed is the part of an object that the sink decides, encoded. That takes a fifth of the memory, and gives the garbage
// collector nothing to trace. It never changes, so the desired state and the outputs share it. Its fields are all that
// an ordinary change needs to know.
type Packed struct {
	Key Key
	// Digest stands for the whole content.
	Digest uint64
	// Labels stands for a host's selector or an entry's labels. It is zero for a host with no selector.
	Labels uint64
	// Workload stands for an entry's namespace, address and workload name. It is zero where it has no such name.
	Workload uint64
	// Lists means that a host has inline endpoints, and Unexported that it is exported to nobody.
	Lists, Unexported bool

	// encoded is the metadata up to split, and then the spec.
	split    int32
	encoded  []byte
	nameless atomic.Pointer[Packed]
}

// Pack panics for text that isn't UTF-8. None can occur, since all of it came as JSON or protobuf.
func Pack(object Object) *Packed {
	p := &Packed{Key: KeyOf(object)}
	// Every label counts, since Istio routes by those in the metadata too.
	meta := metav1.ObjectMeta{
		Name:            object.GetName(),
		Namespace:       object.GetNamespace(),
		Labels:          object.GetLabels(),
		Annotations:     translate.OwnAnnotations(object),
		OwnerReferences: object.GetOwnerReferences(),
	}
	var spec proto.Message
	switch typed := object.(type) {
	case *istio.ServiceEntry:
		spec = &typed.Spec
		p.Lists = len(typed.Spec.Endpoints) > 0
		p.Unexported = translate.Host{Entry: typed}.IsUnexported()
		if selector := typed.Spec.WorkloadSelector; selector != nil {
			p.Labels = digestLabels(selector.Labels)
		}
	case *istio.WorkloadEntry:
		spec = &typed.Spec
		p.Labels = digestLabels(typed.Spec.Labels)
		if name := typed.Labels[translate.LabelWorkloadName]; name != "" {
			p.Workload = maphash.Comparable(digestSeed, [3]string{typed.Namespace, typed.Spec.Address, name})
		}
	}
	p.split = int32(meta.Size())
	encoded := make([]byte, p.split, int(p.split)+proto.Size(spec))
	_, err := meta.MarshalToSizedBuffer(encoded)
	utilruntime.Must(err)
	p.encoded, err = proto.MarshalOptions{UseCachedSize: true, Deterministic: true}.MarshalAppend(encoded, spec)
	utilruntime.Must(err)
	p.Digest = maphash.Bytes(digestSeed, p.encoded)
	return p
}

func digestLabels(labels map[string]string) uint64 {
	sum := uint64(1)
	for key, value := range labels {
		sum += maphash.Comparable(digestSeed, [2]string{key, value})
	}
	return sum
}

// Unpack gives a new copy of the object.
func (p *Packed) Unpack() Object {
	if p.Key.IsHost() {
		return p.Host()
	}
	return p.Entry()
}

// Host is Unpack for a ServiceEntry.
func (p *Packed) Host() *istio.ServiceEntry {
	host := &istio.ServiceEntry{}
	p.unpackInto(&host.ObjectMeta, &host.Spec)
	return host
}

// Entry is Unpack for a WorkloadEntry.
func (p *Packed) Entry() *istio.WorkloadEntry {
	entry := &istio.WorkloadEntry{}
	p.unpackInto(&entry.ObjectMeta, &entry.Spec)
	return entry
}

func (p *Packed) unpackInto(meta *metav1.ObjectMeta, spec proto.Message) {
	utilruntime.Must(meta.Unmarshal(p.encoded[:p.split]))
	utilruntime.Must(proto.Unmarshal(p.encoded[p.split:], spec))
}

// WithoutWorkloadName gives the entry without that label in its metadata. Each step asks, so the result is kept.
func (p *Packed) WithoutWorkloadName() *Packed {
	if p.nameless.Load() == nil {
		entry := p.Entry()
		delete(entry.Labels, translate.LabelWorkloadName)
		p.nameless.Store(Pack(entry))
	}
	return p.nameless.Load()
}
