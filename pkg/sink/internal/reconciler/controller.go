// Package reconciler runs the pods of each IstioSink, and reports in its status what they see. It also judges ServiceClaims.
package reconciler

import (
	"cmp"
	"context"
	"os"

	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection/clients/dynamicclient"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	claiminformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/serviceclaim"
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
	workloads := workload.NewReconciler(ctx, component)
	sources := sourceinformer.Get(ctx)
	r := &reconciler{image: os.Getenv("SINK_IMAGE"), workloads: workloads, sources: sources.Lister(), istio: watchInstallation(ctx)}
	r.claims = claiminformer.Get(ctx).Lister()
	r.snapshots = watchSnapshots(ctx, workloads.Client)
	r.grants = newGrants(ctx)
	r.census = &census{sinks: sinkinformer.Get(ctx).Lister(), entries: r.grants.entries, configMaps: workloads.Client.CoreV1()}
	impl := sinkreconciler.NewImpl(ctx, r)
	impl.Name = electionName

	istioSinks := sinkinformer.Get(ctx).Informer()
	resync := func() { impl.GlobalResync(istioSinks) }
	workload.Handle(ctx, istioSinks, controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, istioSinks, cache.ResourceEventHandlerFuncs{AddFunc: func(any) { resync() }}) // A new one takes from the others' shares.
	workload.Handle(ctx, sources.Informer(), controller.HandleAll(func(any) { resync() }))
	workload.Handle(ctx, claiminformer.Get(ctx).Informer(), workload.OnClaimChange(func(claim *sinks.ServiceClaim) { impl.EnqueueKey(claim.SinkName()) }))
	r.grants.bindings.Start(ctx, impl)
	r.features = watchFeatures(ctx, workloads.Client, cmp.Or(os.Getenv("KNATIVE_EVENTING_NAMESPACE"), "knative-eventing"), resync)
	r.cluster = watchCluster(ctx, workloads.Client, r.istio, cmp.Or(os.Getenv("ISTIO_NAMESPACE"), "istio-system"), resync)
	r.ingress = ingress{workloads: workloads, policies: newPolicyReader(ctx, dynamicclient.Get(ctx), workloads.Client.Discovery(), resync)}
	core := workloads.Informers.Core().V1()
	workloads.Start(ctx, impl, configMaps, resync, core.Services().Informer(), core.Secrets().Informer())
	return impl
}
