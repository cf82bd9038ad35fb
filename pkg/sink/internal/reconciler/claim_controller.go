package reconciler

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	namespaceinformer "knative.dev/pkg/client/injection/kube/informers/core/v1/namespace"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	registrarinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/consul/v1alpha1/consulregistrar"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	claiminformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/serviceclaim"
	claimreconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/sinks/v1alpha1/serviceclaim"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/claimstatus"
)

// claimElectionName names the controller's Lease, which must stay the same from release to release.
const claimElectionName = "eventing-consul.serviceclaim.reconciler"

// NewClaimController has a claim reconciled whenever something changes that its verdict or its status depends on.
func NewClaimController(ctx context.Context) *controller.Impl {
	claims := claiminformer.Get(ctx)
	istioSinks := sinkinformer.Get(ctx)
	namespaces := namespaceinformer.Get(ctx)
	consulRegistrars := registrarinformer.Get(ctx)
	impl := claimreconciler.NewImpl(ctx, &claimReconciler{
		sinks: istioSinks.Lister(), claims: claims.Lister(), namespaces: namespaces.Lister(), registrars: consulRegistrars.Lister(),
	})
	impl.Name = claimElectionName
	enqueueIf := func(concerns func(*sinks.ServiceClaim) bool) {
		impl.FilteredGlobalResync(func(object any) bool { return concerns(object.(*sinks.ServiceClaim)) }, claims.Informer())
	}

	workload.Handle(ctx, claims.Informer(), controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, claims.Informer(), workload.OnClaimChange(func(changed *sinks.ServiceClaim) {
		enqueueIf(func(claim *sinks.ServiceClaim) bool {
			return claim.Namespace == changed.Namespace || claim.ServiceName() == changed.ServiceName()
		})
	}))
	ofSink := func(object any) {
		if sink, err := kmeta.DeletionHandlingAccessor(object); err == nil { // It fails only for what is no object.
			enqueueIf(func(claim *sinks.ServiceClaim) bool { return claim.SinkName().Name == sink.GetName() })
		}
	}
	workload.Handle(ctx, istioSinks.Informer(), cache.ResourceEventHandlerFuncs{
		AddFunc: ofSink, DeleteFunc: ofSink,
		UpdateFunc: func(before, after any) {
			was := before.(*sinks.IstioSink)
			is := after.(*sinks.IstioSink)
			if was.UID != is.UID || was.Generation != is.Generation || claimstatus.SinkState(was) != claimstatus.SinkState(is) {
				ofSink(is)
			}
		},
	})
	workload.Handle(ctx, consulRegistrars.Informer(), controller.HandleAll(func(any) {
		enqueueIf(func(claim *sinks.ServiceClaim) bool { return claim.Spec.Register != nil })
	}))
	workload.Handle(ctx, namespaces.Informer(), cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, after any) {
		if namespace := after.(*corev1.Namespace); namespace.Status.Phase == corev1.NamespaceTerminating {
			enqueueIf(func(claim *sinks.ServiceClaim) bool { return claim.Namespace == namespace.Name })
		}
	}})
	return impl
}
