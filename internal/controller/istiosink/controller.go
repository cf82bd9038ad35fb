// Package istiosink reconciles an IstioSink into a sink.
package istiosink

import (
	"context"
	"os"

	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/internal/controller/workload"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	sourceinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sources/v1alpha1/consulsource"
	sinkreconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/sinks/v1alpha1/istiosink"
)

const component = "sink"

// NewController wires the reconciler to all that it depends on.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	keeper, sources := workload.NewKeeper(ctx, component), sourceinformer.Get(ctx)
	impl := sinkreconciler.NewImpl(ctx, &reconciler{image: os.Getenv("SINK_IMAGE"), keeper: keeper, sources: sources.Lister()})

	sinks := sinkinformer.Get(ctx).Informer()
	resync := func() { impl.GlobalResync(sinks) }
	workload.Handle(ctx, sinks, controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, sources.Informer(), controller.HandleAll(func(any) { resync() }))
	keeper.Start(ctx, impl, configMaps, resync, keeper.Informers.Core().V1().Services().Informer())
	return impl
}
