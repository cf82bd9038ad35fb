package kubernetes

import (
	"context"
	"sync"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// namespaceWatch tells a Scheduler of the ServiceEntries and WorkloadEntries in one namespace.
type namespaceWatch struct {
	scheduler *Scheduler
	foreign   chan<- []output.Foreign
	cancel    context.CancelFunc
	running   sync.WaitGroup

	mu     sync.Mutex
	errors map[output.Kind]error
}

// watchNamespace goes on from a listing's versions, until stop or the end of the context.
func watchNamespace(ctx context.Context, client Client, versions map[output.Kind]string, scheduler *Scheduler, foreign chan<- []output.Foreign) *namespaceWatch {
	ctx, cancel := context.WithCancel(ctx)
	w := &namespaceWatch{scheduler: scheduler, foreign: foreign, cancel: cancel, errors: map[output.Kind]error{}}
	for _, kind := range kinds {
		w.running.Go(func() { client.watchEntries(ctx, kind, versions[kind], w.handler(ctx, client.namespace, kind)) })
	}
	return w
}

func (w *namespaceWatch) handler(ctx context.Context, namespace string, kind output.Kind) Handler {
	var logged logonce.Set[string]
	tell := func(foreign []output.Foreign) {
		if len(foreign) == 0 {
			return
		}
		select {
		case w.foreign <- foreign:
		case <-ctx.Done():
		}
	}
	return Handler{
		Listed: func(objects []output.Object, resourceVersion string) {
			logged.EndAllBut()
			w.setError(kind, nil)
			tell(w.scheduler.ObserveList(namespace, kind, objects, resourceVersion))
		},
		Changed: func(object output.Object) { tell(w.scheduler.Observe(object)) },
		Deleted: func(object output.Object) {
			tell(w.scheduler.ObserveDeleted(output.KeyOf(object), object.GetResourceVersion()))
		},
		Failed: func(err error) {
			err = entriesError(kind, err)
			w.setError(kind, err)
			logged.EndAllBut(err.Error())
			if logged.Begin(err.Error()) {
				logging.FromContext(ctx).Warnw("Watching failed", "kind", kind, "namespace", namespace, zap.Error(err))
			}
		},
	}
}

func (w *namespaceWatch) setError(kind output.Kind, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.errors[kind] = err
}

// err tells why the namespace can't be followed just now.
func (w *namespaceWatch) err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, kind := range kinds {
		if w.errors[kind] != nil {
			return w.errors[kind]
		}
	}
	return nil
}

func (w *namespaceWatch) stop() {
	w.cancel()
	w.running.Wait()
}
