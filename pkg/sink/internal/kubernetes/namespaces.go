package kubernetes

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Beside its own namespace, a sink writes in those of claims. One is added, then opened, and at last closed. Nothing is
// written in it unless it is open, so that its objects can be restored before they look unwanted.

// Open lets the objects of a namespace be written.
func (s *Scheduler) Open(namespace string) {
	s.open.Insert(namespace)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(s.desired)), maps.Keys(s.observed))
	keys = slices.DeleteFunc(keys, func(key Key) bool { return key.Namespace != namespace })
	for _, key := range slices.SortedFunc(slices.Values(keys), compareKeys) {
		s.enqueue(key)
	}
}

// Close forgets what a namespace has.
func (s *Scheduler) Close(namespace string) {
	s.open.Delete(namespace)
	maps.DeleteFunc(s.observed, func(key Key, _ observed) bool { return key.Namespace == namespace })
	maps.DeleteFunc(s.nameHolders, func(_ nameSlot, key Key) bool { return key.Namespace == namespace })
}

// IsWritten implements output.Setter.
func (s *Scheduler) IsWritten(service, namespace string) bool {
	if !s.open.Has(namespace) {
		return true // There is nothing to wait for.
	}
	isThere := func(key Key) bool { return key.Namespace == namespace }
	if j := s.queue.jobs[service]; j != nil && slices.ContainsFunc(slices.Collect(maps.Keys(j.queued)), isThere) {
		return false
	}
	for key, f := range s.inFlight {
		if isThere(key) && f.job.service == service {
			return false
		}
	}
	for key, failed := range s.failures {
		if isThere(key) && failed.service == service {
			return false
		}
	}
	return !slices.ContainsFunc(s.keys[service], func(key Key) bool {
		_, isUnwritten := s.stepFor(key)
		return isThere(key) && (isUnwritten || !s.observed[key].owned)
	})
}

// Add takes the objects of a further namespace.
func (w *Writer) Add(snapshot Snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, object := range snapshot.Objects {
		w.scheduler.Observe(object)
	}
	w.versions[snapshot.namespace] = snapshot.versions
}

// Open lets the objects of an added namespace be written. It needs Watch too.
func (w *Writer) Open(namespace string) {
	w.mu.Lock()
	defer w.unlockAndWake()
	w.scheduler.Open(namespace)
}

// Close forgets a namespace whose Watch has been told to end.
func (w *Writer) Close(namespace string) {
	w.mu.Lock()
	defer w.unlockAndWake()
	w.scheduler.Close(namespace)
	delete(w.versions, namespace)
	maps.DeleteFunc(w.watchErrors, func(key watched, _ error) bool { return key.namespace == namespace })
}

// Watch follows the entries of an added namespace until the context ends.
func (w *Writer) Watch(ctx context.Context, namespace string) {
	w.mu.Lock()
	versions := w.versions[namespace]
	w.mu.Unlock()
	var work sync.WaitGroup
	defer work.Wait()
	for _, kind := range kinds {
		work.Go(func() {
			w.client.In(namespace).watchEntries(ctx, kind, versions[kind], w.handler(ctx, watched{namespace, kind}))
		})
	}
}

// WatchError tells why a namespace's entries can't be followed just now.
func (w *Writer) WatchError(namespace string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.watchError(namespace)
}

// IsWritten implements output.Output.
func (w *Writer) IsWritten(service, namespace string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scheduler.IsWritten(service, namespace)
}

// HasObjectsIn reports whether a namespace has any object of the sink's, or is about to.
func (w *Writer) HasObjectsIn(namespace string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for key := range w.scheduler.inFlight {
		if key.Namespace == namespace {
			return true
		}
	}
	for key, object := range w.scheduler.observed {
		if object.owned && key.Namespace == namespace && !object.deleting {
			return true
		}
	}
	return false
}
