package kubernetes

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// Handler is told of one kind's objects. It makes an informer with no cache: a digest of each object is enough.
type Handler struct {
	Listed  func(objects []output.Object, resourceVersion string)
	Changed func(output.Object)
	Deleted func(output.Object)
	// Failed is followed by Listed, once the watch has recovered.
	Failed func(error)
}

type listWatcher[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func listWatch[L runtime.Object](client listWatcher[L], selector string) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// A cached list may lack the last leader's last writes, and with them a host's port and address.
			options.ResourceVersion = ""
			options.FieldSelector = selector
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = selector
			return client.Watch(ctx, options)
		},
	}
}

func byName(name string) string {
	return fields.OneTermEqualSelector("metadata.name", name).String()
}

func runReflector(ctx context.Context, source *cache.ListWatch, example output.Object, store *reflectorStore) {
	// client-go's own backoff reaches a minute, for which time hand edits would stand.
	retry := &wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 3, Cap: 2 * time.Second}
	reflector := cache.NewReflectorWithOptions(resumingSource{source, store}, example, store, cache.ReflectorOptions{Backoff: retry})
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			store.Failed(err)
		}
	}, time.Second, 1, true)
}

// resumingSource spares the API server a reflector's first list, where restoring has just made one.
type resumingSource struct {
	*cache.ListWatch
	store *reflectorStore
}

func (s resumingSource) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if s.store.resumeFrom != "" {
		return &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: s.store.resumeFrom}}, nil
	}
	return s.ListWatch.ListWithContext(ctx, options)
}

// IsWatchListSemanticsUnSupported keeps the reflector from streaming that list instead.
func (resumingSource) IsWatchListSemanticsUnSupported() bool { return true }

// reflectorStore implements cache.ReflectorStore.
type reflectorStore struct {
	Handler
	// resumeFrom is the resource version of a list that the handler has already. The first Replace clears it.
	resumeFrom string
}

func (s *reflectorStore) Add(object any) error { return s.Update(object) }

func (s *reflectorStore) Update(object any) error {
	s.Changed(object.(output.Object))
	return nil
}

func (s *reflectorStore) Delete(object any) error {
	s.Deleted(object.(output.Object))
	return nil
}

func (s *reflectorStore) Replace(items []any, resourceVersion string) error {
	if s.resumeFrom != "" {
		s.resumeFrom = ""
		return nil
	}
	objects := make([]output.Object, len(items))
	for i, item := range items {
		objects[i] = item.(output.Object)
	}
	s.Listed(objects, resourceVersion)
	return nil
}

func (*reflectorStore) Resync() error { return nil }
