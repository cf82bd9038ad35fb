// Package consulsource reconciles a ConsulSource into an adapter.
package consulsource

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/resolver"
	"knative.dev/pkg/system"

	"github.com/eventingconsul/eventing-consul/internal/controller/workload"
	sourceinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sources/v1alpha1/consulsource"
	sourcereconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/sources/v1alpha1/consulsource"
)

const component = "adapter"

// NewController wires the reconciler to all that it depends on.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	keeper := workload.NewKeeper(ctx, component)
	bundleInformers := informers.NewSharedInformerFactoryWithOptions(keeper.Client, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = trustBundleSelector }))
	bundles := bundleInformers.Core().V1().ConfigMaps()
	r := &reconciler{
		image: os.Getenv("ADAPTER_IMAGE"), keeper: keeper, trustBundles: bundles.Lister(),
		trustNamespaces: []string{system.Namespace(), os.Getenv("KNATIVE_EVENTING_NAMESPACE")},
	}
	impl := sourcereconciler.NewImpl(ctx, r)
	r.sinks = resolver.NewURIResolverFromTracker(ctx, impl.Tracker)

	sources := sourceinformer.Get(ctx).Informer()
	resync := func() { impl.GlobalResync(sources) }
	workload.Handle(ctx, sources, controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, bundles.Informer(), controller.HandleAll(func(any) { resync() }))
	bundleInformers.Start(ctx.Done())
	core := keeper.Informers.Core().V1()
	keeper.Start(ctx, impl, configMaps, resync, core.Secrets().Informer(), core.ConfigMaps().Informer())
	bundleInformers.WaitForCacheSync(ctx.Done())
	return impl
}
