package output

import (
	"cmp"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is a ServiceEntry, which is called a host here, or a WorkloadEntry, which is called an entry.
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind is ServiceEntry or WorkloadEntry.
type Kind string

// The kinds that the sink writes.
const (
	ServiceEntry  Kind = "ServiceEntry"
	WorkloadEntry Kind = "WorkloadEntry"
)

// Key names an object.
type Key struct {
	Kind            Kind
	Namespace, Name string
}

// KeyOf gives an object's key.
func KeyOf(object Object) Key {
	if _, isHost := object.(*istio.ServiceEntry); isHost {
		return Key{ServiceEntry, object.GetNamespace(), object.GetName()}
	}
	return Key{WorkloadEntry, object.GetNamespace(), object.GetName()}
}

// IsHost reports whether the object is a ServiceEntry.
func (k Key) IsHost() bool { return k.Kind == ServiceEntry }

// Compare orders keys, so that no result depends on the order of a map.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Name, other.Name), cmp.Compare(k.Namespace, other.Namespace))
}
