package sink

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

// inputs watches what a leader is given: its IstioSink, the view of the cluster, and the teams' claims. So a new mapping
// needs no restart. It keeps the latest of each, and the leader takes them all whenever one has changed.
type inputs struct {
	client   kubernetes.Client
	sink     types.NamespacedName
	changed  broadcast.Signal
	failures failures
	watching sync.WaitGroup

	mu      sync.Mutex
	spec    spec
	cluster *clusterview.View
	teams   map[string]*team
}

func newInputs(client kubernetes.Client, sink types.NamespacedName, lastValidSpec string) *inputs {
	return &inputs{
		client:   client,
		sink:     sink,
		failures: failures{byActivity: map[activity]lease.Condition{}},
		spec:     spec{packed: lastValidSpec},
		teams:    map[string]*team{},
	}
}

// watch works until the context ends.
func (in *inputs) watch(ctx context.Context) {
	in.watching.Go(func() { in.client.WatchSink(ctx, in.sink.Name, in.sinkHandler(ctx)) })
	in.watching.Go(func() { in.client.WatchConfigMap(ctx, ClusterConfigMap(in.sink.Name), in.clusterHandler(ctx)) })
	in.watching.Wait()
}

func (in *inputs) current() given {
	in.mu.Lock()
	defer in.mu.Unlock()
	g := given{spec: in.spec, cluster: in.cluster, teams: teams{}}
	for namespace, t := range in.teams {
		g.teams[namespace] = t.current()
	}
	return g
}

// awaitSettings waits for a valid spec and a view of the cluster. It is false if the context ends first.
func (in *inputs) awaitSettings(ctx context.Context) bool {
	return broadcast.Await(ctx, in.changed.Next, func() bool {
		g := in.current()
		return g.spec.config != nil && g.cluster != nil
	})
}

// awaitTeams waits until each team has been read, or has failed for a while. It is false if the context ends first.
func (in *inputs) awaitTeams(ctx context.Context) bool {
	return broadcast.Await(ctx, in.changed.Next, func() bool {
		for _, t := range in.current().teams {
			if !t.isRead() && t.team.lastingFailure(time.Now(), nil) == nil {
				return false
			}
		}
		return true
	})
}

func (in *inputs) sinkHandler(ctx context.Context) kubernetes.Handler {
	changed := func(object output.Object) { in.setSink(ctx, object.(*sinks.IstioSink)) }
	return kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			in.failures.set(ctx, watchingSpec, nil)
			if len(objects) == 0 {
				in.setDeleted()
			} else {
				changed(objects[0])
			}
		},
		Changed: changed,
		Deleted: func(output.Object) { in.setDeleted() },
		Failed:  func(err error) { in.failures.set(ctx, watchingSpec, err) },
	}
}

func (in *inputs) setDeleted() {
	defer in.changed.Notify()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.spec.isDeleted = true
}

func (in *inputs) setSink(ctx context.Context, sink *sinks.IstioSink) {
	defer in.changed.Notify()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.spec.isDeleted = sink.DeletionTimestamp != nil
	in.followTeams(ctx, sink.Status.ClaimNamespaces)
	if in.spec.isOf(sink) {
		return
	}
	var invalid error
	in.spec, invalid = in.spec.with(sink)
	in.failures.set(ctx, checkingSpec, invalid)
	if size := len(in.spec.packed); size > validspec.MaxBytes {
		logging.FromContext(ctx).Warnw("The spec is too big to be stored, so the sink can't restart while a later one is invalid", "bytes", size)
	}
}

// followTeams starts and ends the watches of namespaces, as the sink's status lists them.
func (in *inputs) followTeams(ctx context.Context, granted []sinks.ClaimNamespace) {
	gone := maps.Clone(in.teams)
	for _, namespace := range granted {
		delete(gone, namespace.Name)
		if in.teams[namespace.Name] == nil {
			ctx, stop := context.WithCancel(ctx)
			t := &team{namespace: namespace.Name, sink: in.sink, stop: stop, changed: &in.changed}
			in.teams[namespace.Name] = t
			in.watching.Go(func() { t.watch(ctx, in.client.In(namespace.Name)) })
		}
		in.teams[namespace.Name].setReleasing(namespace.Releasing)
	}
	for namespace, t := range gone {
		t.stop()
		delete(in.teams, namespace)
	}
}

// clusterHandler takes each view that the controller writes. While there is none, the last one stays.
func (in *inputs) clusterHandler(ctx context.Context) kubernetes.Handler {
	changed := func(object output.Object) {
		view, err := clusterview.Decode(object.(*corev1.ConfigMap))
		in.failures.set(ctx, watchingCluster, err)
		if err != nil {
			return
		}
		defer in.changed.Notify()
		in.mu.Lock()
		defer in.mu.Unlock()
		in.cluster = view
	}
	failed := func(err error) {
		if in.current().cluster == nil { // Later, a failure of the API server shows in the other watches.
			in.failures.set(ctx, watchingCluster, err)
		}
	}
	return kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			if len(objects) == 0 {
				failed(fmt.Errorf("the controller hasn't written the ConfigMap %s yet", ClusterConfigMap(in.sink.Name)))
			} else {
				changed(objects[0])
			}
		},
		Changed: changed,
		Deleted: func(output.Object) {},
		Failed:  failed,
	}
}
