package kubernetes

import (
	"context"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Snapshot is the entries of a namespace at one moment. They are all the memory that a restarted sink has of them.
type Snapshot struct {
	Objects   []output.Object
	namespace string
	versions  map[Kind]string
}

// Snapshot lists the entries.
func (c Client) Snapshot(ctx context.Context) (Snapshot, error) {
	snapshot := Snapshot{namespace: c.namespace, versions: map[Kind]string{}}
	for _, kind := range kinds {
		source, _ := c.entries(kind)
		list, _, err := pager.New(source.ListWithContext).List(ctx, metav1.ListOptions{})
		if err != nil {
			return Snapshot{}, entriesError(kind, err)
		}
		snapshot.versions[kind] = list.(metav1.ListInterface).GetResourceVersion()
		err = meta.EachListItem(list, func(item runtime.Object) error {
			snapshot.Objects = append(snapshot.Objects, item.(output.Object))
			return nil
		})
		if err != nil {
			return Snapshot{}, entriesError(kind, err)
		}
	}
	return snapshot, nil
}

// Stored tells the objects of the named IstioSink from other people's.
func (s Snapshot) Stored(sink types.NamespacedName) (stored output.Stored) {
	for _, object := range s.Objects {
		owned := translate.SinkOf(object) == sink
		switch entry := object.(type) {
		case *istio.WorkloadEntry:
			if owned {
				stored.WorkloadEntries = append(stored.WorkloadEntries, entry)
			}
		case *istio.ServiceEntry:
			if !owned {
				stored.Foreign = append(stored.Foreign, foreign(entry))
			} else if len(entry.Spec.Hosts) > 0 {
				stored.ServiceEntries = append(stored.ServiceEntries, entry)
			}
		}
	}
	return stored
}
