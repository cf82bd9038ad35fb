// Package reconciler runs the pods of each IstioSink, and reports in its status what they see.
package reconciler

import (
	"context"
	"os"

	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	sourceinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sources/v1alpha1/consulsource"
	sinkreconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/sinks/v1alpha1/istiosink"
)

const (
	component = "sink"
	// electionName names the controller's Lease, which must stay the same from release to release.
	electionName = "github.com.eventingconsul.eventing-consul.internal.controller.istiosink.reconciler"
)

// NewController wires the reconciler to all that it depends on.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	workloads, sources := workload.NewReconciler(ctx, component), sourceinformer.Get(ctx)
	impl := sinkreconciler.NewImpl(ctx, &reconciler{image: os.Getenv("SINK_IMAGE"), workloads: workloads, sources: sources.Lister()})
	impl.Name = electionName

	sinks := sinkinformer.Get(ctx).Informer()
	resync := func() { impl.GlobalResync(sinks) }
	workload.Handle(ctx, sinks, controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, sources.Informer(), controller.HandleAll(func(any) { resync() }))
	workloads.Start(ctx, impl, configMaps, resync, workloads.Informers.Core().V1().Services().Informer())
	return impl
}
