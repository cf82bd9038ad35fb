package sink

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/eventingconsul/eventing-consul/internal/report"
	"github.com/eventingconsul/eventing-consul/internal/sink/core"
	"github.com/eventingconsul/eventing-consul/internal/sink/mirror"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Keys of term.faults, beside the two kinds of entries.
const (
	faultOfSink = "IstioSink"
	faultOfSpec = "spec"
)

// watchCluster feeds the core with the namespace's entries and with the sink's own spec.
func (t *term) watchCluster(ctx context.Context, work *sync.WaitGroup) {
	work.Go(func() {
		follow(ctx, t.cluster.serviceEntries, &istio.ServiceEntry{}, t.entryFollower(mirror.ServiceEntry))
	})
	work.Go(func() {
		follow(ctx, t.cluster.workloadEntries, &istio.WorkloadEntry{}, t.entryFollower(mirror.WorkloadEntry))
	})
	work.Go(func() { follow(ctx, t.cluster.sinks, &sinks.IstioSink{}, t.specFollower()) })
}

func (t *term) entryFollower(kind mirror.Kind) follower {
	return follower{
		listed: func(objects []mirror.Object, resourceVersion string) {
			t.locked(func() {
				delete(t.faults, string(kind))
				if t.core != nil {
					t.core.ObserveList(kind, objects, resourceVersion)
					return
				}
				t.found[kind] = map[string]mirror.Object{}
				for _, object := range objects {
					t.found[kind][object.GetName()] = object
				}
				t.rebuild()
			})
		},
		changed: func(object mirror.Object) {
			t.locked(func() {
				if t.core != nil {
					t.core.Observe(object)
				} else {
					t.found[kind][object.GetName()] = object
				}
			})
		},
		deleted: func(object mirror.Object) {
			t.locked(func() {
				if t.core != nil {
					t.core.ObserveDeleted(mirror.KeyOf(object), object.GetResourceVersion())
				} else {
					delete(t.found[kind], object.GetName())
				}
			})
		},
		failed: func(err error) {
			if apierrors.IsNotFound(err) {
				t.fail(string(kind), "IstioNotInstalled", errors.New("the cluster has no "+string(kind)+" in networking.istio.io/v1: install Istio's CRDs, 1.22 or later"))
			} else {
				t.fail(string(kind), reasonAPIServer, err)
			}
		},
	}
}

func (t *term) specFollower() follower {
	changed := func(object mirror.Object) { t.locked(func() { t.configure(object.(*sinks.IstioSink)) }) }
	return follower{
		selector: fields.OneTermEqualSelector("metadata.name", t.self.Name).String(),
		listed: func(objects []mirror.Object, _ string) {
			t.locked(func() {
				delete(t.faults, faultOfSink)
				t.deleted = len(objects) == 0
			})
			for _, object := range objects {
				changed(object)
			}
		},
		changed: changed,
		deleted: func(mirror.Object) { t.locked(func() { t.deleted = true }) },
		failed:  func(err error) { t.fail(faultOfSink, reasonAPIServer, err) },
	}
}

func (t *term) fail(what, reason string, err error) {
	t.locked(func() {
		if fault := report.NewFault(reason, err); t.faults[what] != fault {
			t.faults[what] = fault
			t.logger.Warnw("Watching failed", "kind", what, zap.Error(err))
		}
	})
}

func (t *term) configure(sink *sinks.IstioSink) {
	t.deleted = sink.DeletionTimestamp != nil
	previous := t.sink
	if previous != nil && previous.UID == sink.UID && previous.Generation == sink.Generation &&
		previous.Annotations[sinks.ReleaseAnnotation] == sink.Annotations[sinks.ReleaseAnnotation] {
		return
	}
	if t.sink = sink; t.core == nil {
		t.rebuild()
		return
	}
	t.noteSpecFault(t.core.Configure(time.Now(), sink))
}

// rebuild makes the core, once all that it needs has been read. Only then are events taken.
func (t *term) rebuild() {
	if t.sink == nil || len(t.found) < 2 || t.closed {
		return
	}
	var objects []mirror.Object
	for _, kind := range []mirror.Kind{mirror.ServiceEntry, mirror.WorkloadEntry} {
		for _, name := range slices.Sorted(maps.Keys(t.found[kind])) {
			objects = append(objects, t.found[kind][name])
		}
	}
	rebuilt, err := core.New(time.Now(), t.sink, t.checkpoint, objects)
	if t.noteSpecFault(err); err == nil {
		t.core, t.found = rebuilt, nil
		t.working.Store(t)
		t.logger.Infow("Read the entries back", "objects", len(objects))
	}
}

func (t *term) noteSpecFault(err error) {
	if delete(t.faults, faultOfSpec); err != nil {
		t.faults[faultOfSpec] = report.NewFault("InvalidSpec", err)
	}
}
