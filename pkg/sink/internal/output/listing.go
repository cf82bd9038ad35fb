package output

import (
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Listing is all ServiceEntries and WorkloadEntries of one namespace at one moment, whoever owns them.
type Listing struct {
	Namespace string
	Objects   []Object
	// Versions are where each kind's watch can go on.
	Versions map[Kind]string
}

// StoredIn tells the objects of the named IstioSink from other people's.
func StoredIn(sink types.NamespacedName, listings ...Listing) (stored Stored) {
	for _, listing := range listings {
		for _, object := range listing.Objects {
			host, isHost := object.(*istio.ServiceEntry)
			isOwn := translate.SinkOf(object) == sink
			switch {
			case isOwn && (!isHost || len(host.Spec.Hosts) > 0):
				stored.Add(object)
			case !isOwn && isHost:
				stored.Foreign = append(stored.Foreign, ForeignOf(host))
			}
		}
	}
	return stored
}
