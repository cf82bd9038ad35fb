package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// maxRereads is where one list of all entries becomes quicker than a request for each that has changed.
	maxRereads    = 256
	rereadsAtOnce = 16
)

var resourceOf = map[Kind]string{ServiceEntry: "serviceentries", WorkloadEntry: "workloadentries"}

// Preloader reads the entries while the last leader is still at work. A snapshot then takes only a list of their
// metadata, which is far quicker to decode, and a read of those that have changed since.
type Preloader struct {
	client       Client
	listMetadata func(context.Context, Kind) (*metav1.PartialObjectMetadataList, error)
	preloaded    atomic.Pointer[Snapshot]
}

// NewPreloader makes the preloader of a client's namespace.
func NewPreloader(config *rest.Config, namespace string, client Client) (*Preloader, error) {
	api, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	return &Preloader{client: client, listMetadata: func(ctx context.Context, kind Kind) (*metav1.PartialObjectMetadataList, error) {
		return api.Resource(istio.SchemeGroupVersion.WithResource(resourceOf[kind])).Namespace(namespace).List(ctx, metav1.ListOptions{})
	}}, nil
}

// Preload reads the entries, and keeps them until the next Snapshot or the end of the context.
func (p *Preloader) Preload(ctx context.Context) error {
	snapshot, err := p.client.Snapshot(ctx)
	if err != nil {
		return err
	}
	p.preloaded.Store(&snapshot)
	context.AfterFunc(ctx, func() { p.preloaded.Store(nil) })
	return nil
}

// Snapshot gives the entries as they are now, however old the preloaded ones are.
func (p *Preloader) Snapshot(ctx context.Context) (Snapshot, error) {
	preloaded := p.preloaded.Swap(nil) // Whoever restores from the objects changes them.
	if preloaded == nil {
		return p.client.Snapshot(ctx)
	}
	known := make(map[Key]output.Object, len(preloaded.Objects))
	for _, object := range preloaded.Objects {
		known[KeyOf(object)] = object
	}
	snapshot := Snapshot{namespace: p.client.namespace, versions: map[Kind]string{}}
	changed := map[int]Key{} // by their place among the objects
	for _, kind := range kinds {
		list, err := p.listMetadata(ctx, kind)
		if err != nil {
			return Snapshot{}, entriesError(kind, err)
		}
		snapshot.versions[kind] = list.ResourceVersion
		for _, current := range list.Items {
			key := Key{kind, current.Namespace, current.Name}
			if object := known[key]; object == nil || object.GetResourceVersion() != current.ResourceVersion {
				changed[len(snapshot.Objects)] = key
			}
			snapshot.Objects = append(snapshot.Objects, known[key])
		}
	}
	if len(changed) > maxRereads {
		return p.client.Snapshot(ctx)
	}
	// These may be newer than the list. The watch that begins there then brings nothing that isn't known.
	var reading errgroup.Group
	reading.SetLimit(rereadsAtOnce)
	for i, key := range changed {
		reading.Go(func() (err error) {
			snapshot.Objects[i], err = p.client.read(ctx, key)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return Snapshot{}, err
	}
	snapshot.Objects = slices.DeleteFunc(snapshot.Objects, func(object output.Object) bool { return object == nil })
	return snapshot, nil
}

// read gives an entry, or nil where it is gone. It lists, which is all that a sink may do.
func (c Client) read(ctx context.Context, key Key) (object output.Object, err error) {
	selector := byName(key.Name)
	source := listWatch(c.workloadEntries, selector)
	if key.Kind == ServiceEntry {
		source = listWatch(c.serviceEntries, selector)
	}
	list, err := source.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, entriesError(key.Kind, err)
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object = item.(output.Object)
		return nil
	})
	return object, err
}
