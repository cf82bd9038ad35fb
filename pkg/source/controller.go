// Package source reconciles ConsulSources: it runs an adapter for each, and reports in its status what the adapter sees.
package source

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/resolver"
	"knative.dev/pkg/system"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	"github.com/eventingconsul/eventing-consul/pkg/client/injection/client"
	sourceinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sources/v1alpha1/consulsource"
	sourcereconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/sources/v1alpha1/consulsource"
)

const (
	component = "adapter"
	// electionName names the controller's Lease. Knative would derive it from a Go package's path,
	// and during an upgrade the old and the new controller must compete for the same Lease.
	electionName = "github.com.eventingconsul.eventing-consul.internal.controller.consulsource.reconciler"
)

// NewController makes the controller of ConsulSources. The variable ADAPTER_IMAGE names the image that it runs.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	workloads := workload.NewReconciler(ctx, component)
	bundleInformers := informers.NewSharedInformerFactoryWithOptions(workloads.Client, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = trustBundleSelector }))
	bundles := bundleInformers.Core().V1().ConfigMaps()
	r := &reconciler{
		image: os.Getenv("ADAPTER_IMAGE"), workloads: workloads, trustBundles: bundles.Lister(),
		trustNamespaces: []string{system.Namespace(), os.Getenv("KNATIVE_EVENTING_NAMESPACE")},
	}
	impl := sourcereconciler.NewImpl(ctx, r)
	impl.Name = electionName
	impl.Reconciler = &deletionReconciler{
		leaderAwareReconciler: impl.Reconciler.(leaderAwareReconciler), sources: sourceinformer.Get(ctx).Lister(), client: client.Get(ctx),
	}
	r.sinks = resolver.NewURIResolverFromTracker(ctx, impl.Tracker)

	sources := sourceinformer.Get(ctx).Informer()
	resync := func() { impl.GlobalResync(sources) }
	workload.Handle(ctx, sources, controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, bundles.Informer(), controller.HandleAll(func(any) { resync() }))
	bundleInformers.Start(ctx.Done())
	core := workloads.Informers.Core().V1()
	workloads.Start(ctx, impl, configMaps, resync, core.Secrets().Informer(), core.ConfigMaps().Informer())
	bundleInformers.WaitForCacheSync(ctx.Done())
	return impl
}
