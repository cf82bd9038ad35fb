// Package reconciler runs the pods of each ConsulRegistrar, gives them their plan, and reports in its status what they see.
package reconciler

import (
	"context"
	"os"

	namespaceinformer "knative.dev/pkg/client/injection/kube/informers/core/v1/namespace"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/client/injection/client"
	registrarinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/consul/v1alpha1/consulregistrar"
	sinkinformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/istiosink"
	claiminformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/serviceclaim"
	registrarreconciler "github.com/eventingconsul/eventing-consul/pkg/client/injection/reconciler/consul/v1alpha1/consulregistrar"
)

const (
	component = "registrar"
	// electionName names the controller's Lease, which must stay the same from release to release.
	electionName = "eventing-consul.consulregistrar.reconciler"
)

var grantKind = workload.GrantKind{
	Kind: "ConsulRegistrar", Role: "eventing-consul-registrar-for-claims",
	NameLabel: "consul.knative.dev/registrar", NamespaceLabel: "consul.knative.dev/registrar-namespace",
}

// NewController has a registrar reconciled whenever something changes that its plan or its status depends on.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	consulRegistrars := registrarinformer.Get(ctx)
	istioSinks := sinkinformer.Get(ctx)
	claims := claiminformer.Get(ctx)
	namespaces := namespaceinformer.Get(ctx)
	r := &reconciler{
		image:      os.Getenv("REGISTRAR_IMAGE"),
		client:     client.Get(ctx),
		workloads:  workload.NewReconciler(ctx, component),
		grants:     workload.NewGrants(ctx, grantKind),
		sinks:      istioSinks.Lister(),
		claims:     claims.Lister(),
		namespaces: namespaces.Lister(),
	}
	impl := registrarreconciler.NewImpl(ctx, r)
	impl.Name = electionName
	impl.Reconciler = &deletionReconciler{generated: impl.Reconciler.(generated), kind: r, registrars: consulRegistrars.Lister()}

	resync := func() { impl.GlobalResync(consulRegistrars.Informer()) }
	workload.Handle(ctx, consulRegistrars.Informer(), controller.HandleAll(impl.Enqueue))
	workload.Handle(ctx, istioSinks.Informer(), controller.HandleAll(func(any) { resync() }))
	workload.Handle(ctx, namespaces.Informer(), controller.HandleAll(func(any) { resync() }))
	workload.Handle(ctx, claims.Informer(), workload.OnClaimChange(func(*sinks.ServiceClaim) { resync() }))
	r.grants.Start(ctx, impl)
	r.workloads.Start(ctx, impl, configMaps, resync, r.workloads.Informers.Core().V1().ConfigMaps().Informer())
	return impl
}
