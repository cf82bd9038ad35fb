package sink

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
)

// follower is told of one kind's objects. It is an informer with no cache: the core keeps a digest of each object.
type follower struct {
	selector string
	listed   func(objects []mirror.Object, resourceVersion string)
	changed  func(mirror.Object)
	deleted  func(mirror.Object)
	failed   func(error)
}

type listWatcher[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// follow lists and watches until the context ends.
func follow[L runtime.Object](ctx context.Context, client listWatcher[L], example mirror.Object, f follower) {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// A cached list may lack the last holder's last writes, and with them a host's port and address.
			options.FieldSelector, options.ResourceVersion = f.selector, ""
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = f.selector
			return client.Watch(ctx, options)
		},
	}
	// client-go's own backoff reaches a minute, for which time hand edits would stand.
	retry := &wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 3, Cap: 2 * time.Second}
	reflector := cache.NewReflectorWithOptions(source, example, f, cache.ReflectorOptions{Backoff: retry})
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			f.failed(err)
		}
	}, time.Second, 1, true)
}

// The methods below are client-go's cache.ReflectorStore.

func (f follower) Add(object any) error { return f.Update(object) }

func (f follower) Update(object any) error {
	f.changed(object.(mirror.Object))
	return nil
}

func (f follower) Delete(object any) error {
	f.deleted(object.(mirror.Object))
	return nil
}

func (f follower) Replace(items []any, resourceVersion string) error {
	objects := make([]mirror.Object, len(items))
	for i, item := range items {
		objects[i] = item.(mirror.Object)
	}
	f.listed(objects, resourceVersion)
	return nil
}

func (follower) Resync() error { return nil }
