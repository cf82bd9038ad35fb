package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// maxRereads is where one list of all entries becomes quicker than a request for each that has changed.
	maxRereads    = 256
	rereadsAtOnce = 16
)

var resourceOf = map[output.Kind]string{output.ServiceEntry: "serviceentries", output.WorkloadEntry: "workloadentries"}

// Preloader reads the entries while the last leader is still at work. A listing then takes only a list of their
// metadata, which is far quicker to decode, and a read of those that have changed since.
type Preloader struct {
	client       Client
	listMetadata func(context.Context, output.Kind) (*metav1.PartialObjectMetadataList, error)
	preloaded    atomic.Pointer[output.Listing]
}

// NewPreloader makes the preloader of a client's namespace.
func NewPreloader(config *rest.Config, namespace string, client Client) (*Preloader, error) {
	api, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	return &Preloader{client: client, listMetadata: func(ctx context.Context, kind output.Kind) (*metav1.PartialObjectMetadataList, error) {
		return api.Resource(istio.SchemeGroupVersion.WithResource(resourceOf[kind])).Namespace(namespace).List(ctx, metav1.ListOptions{})
	}}, nil
}

// Preload reads the entries, and keeps them until the next List or the end of the context.
func (p *Preloader) Preload(ctx context.Context) error {
	listing, err := p.client.List(ctx)
	if err != nil {
		return err
	}
	p.preloaded.Store(&listing)
	context.AfterFunc(ctx, func() { p.preloaded.Store(nil) })
	return nil
}

// List gives the entries as they are now, however old the preloaded ones are.
func (p *Preloader) List(ctx context.Context) (output.Listing, error) {
	preloaded := p.preloaded.Swap(nil) // Whoever restores from the objects changes them.
	if preloaded == nil {
		return p.client.List(ctx)
	}
	known := make(map[output.Key]output.Object, len(preloaded.Objects))
	for _, object := range preloaded.Objects {
		known[output.KeyOf(object)] = object
	}
	listing := output.Listing{Namespace: p.client.namespace, Versions: map[output.Kind]string{}}
	changed := map[int]output.Key{} // by their place among the objects
	for _, kind := range kinds {
		list, err := p.listMetadata(ctx, kind)
		if err != nil {
			return output.Listing{}, entriesError(kind, err)
		}
		listing.Versions[kind] = list.ResourceVersion
		for _, current := range list.Items {
			key := output.Key{Kind: kind, Namespace: current.Namespace, Name: current.Name}
			if object := known[key]; object == nil || object.GetResourceVersion() != current.ResourceVersion {
				changed[len(listing.Objects)] = key
			}
			listing.Objects = append(listing.Objects, known[key])
		}
	}
	if len(changed) > maxRereads {
		return p.client.List(ctx)
	}
	// These may be newer than the list. The watch that begins there then brings nothing that isn't known.
	var reading errgroup.Group
	reading.SetLimit(rereadsAtOnce)
	for i, key := range changed {
		reading.Go(func() (err error) {
			listing.Objects[i], err = p.client.read(ctx, key)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return output.Listing{}, err
	}
	listing.Objects = slices.DeleteFunc(listing.Objects, func(object output.Object) bool { return object == nil })
	return listing, nil
}
