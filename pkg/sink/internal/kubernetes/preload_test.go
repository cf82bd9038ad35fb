package kubernetes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// entryStore holds the version of each WorkloadEntry, and counts those that are read in full.
type entryStore struct {
	istioclient.WorkloadEntryInterface
	versions map[string]string
	read     atomic.Int32
}

func (s *entryStore) List(_ context.Context, options metav1.ListOptions) (*istio.WorkloadEntryList, error) {
	list := &istio.WorkloadEntryList{}
	for _, name := range slices.Sorted(maps.Keys(s.versions)) {
		if options.FieldSelector == "" || options.FieldSelector == "metadata.name="+name {
			s.read.Add(1)
			list.Items = append(list.Items, &istio.WorkloadEntry{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: s.versions[name]}})
		}
	}
	return list, nil
}

type noHosts struct {
	istioclient.ServiceEntryInterface
}

func (noHosts) List(context.Context, metav1.ListOptions) (*istio.ServiceEntryList, error) {
	return &istio.ServiceEntryList{}, nil
}

func TestAListingReadsOnlyWhatHasChangedSinceThePreload(t *testing.T) {
	store := &entryStore{versions: map[string]string{"deleted": "1", "same": "2", "updated": "3", "vanishing": "4"}}
	p := &Preloader{client: Client{serviceEntries: noHosts{}, workloadEntries: store}}
	p.listMetadata = func(_ context.Context, kind output.Kind) (*metav1.PartialObjectMetadataList, error) {
		list := &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: "8"}}
		if kind == output.WorkloadEntry {
			for _, name := range slices.Sorted(maps.Keys(store.versions)) {
				list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: store.versions[name]}})
			}
			delete(store.versions, "vanishing")
		}
		return list, nil
	}
	if err := p.Preload(t.Context()); err != nil {
		t.Fatal(err)
	}
	store.versions = map[string]string{"created": "5", "same": "2", "updated": "6", "vanishing": "7"}
	// The preloaded objects serve once.
	for _, want := range []struct {
		reads     int32
		watchFrom string
	}{{2, "8"}, {3, ""}} {
		store.read.Store(0)
		listing, err := p.List(t.Context())
		var got []string
		for _, object := range listing.Objects {
			got = append(got, fmt.Sprint(object.GetName(), "@", object.GetResourceVersion()))
		}
		if err != nil || strings.Join(got, " ") != "created@5 same@2 updated@6" || store.read.Load() != want.reads || listing.Versions[output.WorkloadEntry] != want.watchFrom {
			t.Errorf("got %q at %v after %d reads, and the error %v; want %+v", got, listing.Versions, store.read.Load(), err, want)
		}
	}
}
