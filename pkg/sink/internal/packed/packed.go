// Package packed keeps Istio's objects encoded while they aren't in use. That takes a fifth of the memory, and gives the
// garbage collector nothing to trace.
package packed

import (
	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// Object is a ServiceEntry or a WorkloadEntry. It never changes.
type Object struct {
	// encoded is the metadata up to split, and then the spec.
	encoded []byte
	split   int32
	isHost  bool
}

// Pack panics for text that isn't UTF-8. None can occur, since all of it came as JSON or protobuf.
func Pack(object output.Object) Object {
	meta, spec := partsOf(object)
	split := meta.Size()
	encoded := make([]byte, split, split+proto.Size(spec))
	_, err := meta.MarshalToSizedBuffer(encoded)
	utilruntime.Must(err)
	encoded, err = proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(encoded, spec)
	utilruntime.Must(err)
	_, isHost := object.(*istio.ServiceEntry)
	return Object{encoded: encoded, split: int32(split), isHost: isHost}
}

// Unpack gives a new copy of the object.
func (o Object) Unpack() output.Object {
	var object output.Object
	if o.isHost {
		object = &istio.ServiceEntry{}
	} else {
		object = &istio.WorkloadEntry{}
	}
	meta, spec := partsOf(object)
	utilruntime.Must(meta.Unmarshal(o.encoded[:o.split]))
	utilruntime.Must(proto.Unmarshal(o.encoded[o.split:], spec))
	return object
}

func partsOf(object output.Object) (*metav1.ObjectMeta, proto.Message) {
	if host, isHost := object.(*istio.ServiceEntry); isHost {
		return &host.ObjectMeta, &host.Spec
	}
	entry := object.(*istio.WorkloadEntry)
	return &entry.ObjectMeta, &entry.Spec
}
