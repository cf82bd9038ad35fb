package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	kubeclient "knative.dev/pkg/client/injection/kube/client"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	claiminformer "github.com/eventingconsul/eventing-consul/pkg/client/injection/informers/sinks/v1alpha1/serviceclaim"
	sinklisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// grantResync finds the bindings of a sink that was deleted while no controller was the leader.
const grantResync = 30 * time.Second

// grants gives sinks their rights in teams' namespaces. That takes both sides, a delegation and a claim: a delegation
// alone would let whoever may edit an IstioSink write Istio's entries anywhere. The RoleBindings and the hosts themselves
// are the only memory of where a sink has been, since a status can be forged.
//
// A namespace is in one of three states. It is granted while it has an accepted claim, and the sink is bound there. It is
// releasing while it has no such claim but a binding or hosts, and the sink stays bound, or is bound again, so that it can
// take its entries back. It is left once the sink's pod reports it vacated, and only then does the binding go.
type grants struct {
	client    kubernetes.Interface
	entries   istioclient.NetworkingV1Interface
	claims    sinklisters.ServiceClaimLister
	informers informers.SharedInformerFactory
}

func newGrants(ctx context.Context) *grants {
	client := kubeclient.Get(ctx)
	return &grants{
		client: client, entries: istioclient.NewForConfigOrDie(injection.GetConfig(ctx)), claims: claiminformer.Get(ctx).Lister(),
		informers: informers.NewSharedInformerFactoryWithOptions(client, grantResync,
			informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = translate.LabelSinkNamespace })),
	}
}

// start has a sink reconciled when its claims or its grants change, also one that is gone. It returns when the caches are filled.
func (g *grants) start(ctx context.Context, impl *controller.Impl) {
	workload.Handle(ctx, claiminformer.Get(ctx).Informer(), onClaimChange(func(claim *sinks.ServiceClaim) { impl.EnqueueKey(claim.SinkName()) }))
	enqueueSink := controller.HandleAll(func(object any) {
		if grant, err := kmeta.DeletionHandlingAccessor(object); err == nil { // It fails only for what is no object.
			impl.EnqueueKey(translate.SinkOf(grant))
		}
	})
	workload.Handle(ctx, g.informers.Rbac().V1().RoleBindings().Informer(), enqueueSink)
	g.informers.Start(ctx.Done())
	g.informers.WaitForCacheSync(ctx.Done())
}

// reconcile gives the namespaces in which the sink has rights, or should. What goes wrong in one is told beside it.
func (g *grants) reconcile(ctx context.Context, sink *sinks.IstioSink, pods workload.Workload, withHosts sets.Set[string], seen lease.ClaimsReport) ([]sinks.ClaimNamespace, error) {
	claims, claimsErr := claimsOf(g.claims, nameOf(sink))
	bindings, bindingsErr := g.bindingsOf(nameOf(sink))
	if err := errors.Join(claimsErr, bindingsErr); err != nil {
		return sink.Status.ClaimNamespaces, err
	}
	accepted := sets.New[string]()
	for _, claim := range claims {
		if claim.IsAccepted() && sink.Spec.Delegates(claim.Namespace, claim.ServiceName()) {
			accepted.Insert(claim.Namespace)
		}
	}
	var granted []sinks.ClaimNamespace
	add := func(namespace string, releasing bool, err error) {
		failure := seen.Failures[namespace]
		if err != nil && !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) { // Those say that the cache lags, and its news brings another try.
			failure = fmt.Sprintf("reconciling the sink's RoleBinding: %.400s", err)
		}
		granted = append(granted, sinks.ClaimNamespace{Name: namespace, Releasing: releasing, Failure: failure})
	}
	for namespace := range accepted {
		add(namespace, false, g.grant(ctx, newGrant(sink, namespace, pods.Name())))
	}
	// Hosts that an earlier sink has left would override this one's. Only who may write entries there can put them there.
	unbound := withHosts.Difference(accepted)
	for _, binding := range bindings {
		unbound.Delete(binding.Namespace)
	}
	for namespace := range unbound {
		err := g.grant(ctx, newGrant(sink, namespace, pods.Name()))
		if !apierrors.IsNotFound(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			add(namespace, true, err)
		}
	}
	for _, binding := range bindings {
		namespace := binding.Namespace
		switch {
		case accepted.Has(namespace):
		case !slices.Contains(seen.Vacated, namespace): // The sink needs its rights to take its entries back.
			add(namespace, true, g.repair(ctx, binding, newGrant(sink, namespace, pods.Name())))
		default:
			if err := g.revoke(ctx, binding); err != nil {
				add(namespace, true, err)
			}
		}
	}
	slices.SortFunc(granted, func(a, b sinks.ClaimNamespace) int { return cmp.Compare(a.Name, b.Name) })
	return granted, nil
}

func (g *grants) bindingsOf(sink types.NamespacedName) ([]*rbacv1.RoleBinding, error) {
	bindings, err := g.informers.Rbac().V1().RoleBindings().Lister().List(labels.SelectorFromSet(grantLabels(sink)))
	return slices.DeleteFunc(bindings, func(binding *rbacv1.RoleBinding) bool {
		return binding.Name != grantName(sink) || binding.RoleRef.Kind != "ClusterRole" || binding.RoleRef.Name != grantedRole
	}), err
}

func (g *grants) grant(ctx context.Context, want *rbacv1.RoleBinding) error {
	api := g.client.RbacV1().RoleBindings(want.Namespace)
	have, err := g.informers.Rbac().V1().RoleBindings().Lister().RoleBindings(want.Namespace).Get(want.Name)
	if apierrors.IsNotFound(err) { // The cache may lag, and doesn't show one that has lost its labels.
		have, err = api.Get(ctx, want.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, want, metav1.CreateOptions{})
			return err
		}
	}
	if err != nil {
		return err
	}
	return g.repair(ctx, have, want)
}

func (g *grants) repair(ctx context.Context, have, want *rbacv1.RoleBinding) (err error) {
	if have.RoleRef != want.RoleRef {
		return fmt.Errorf("%q %w", want.Name, workload.ErrNotOwned)
	}
	next := have.DeepCopy()
	delete(next.Annotations, annotationDeleteEntries)
	next.Subjects = want.Subjects
	next.Labels = kmap.Union(next.Labels, want.Labels)
	next.Annotations = kmap.Union(next.Annotations, want.Annotations)
	if !equality.Semantic.DeepEqual(have, next) {
		_, err = g.client.RbacV1().RoleBindings(next.Namespace).Update(ctx, next, metav1.UpdateOptions{})
	}
	return err
}

func (g *grants) revoke(ctx context.Context, binding *rbacv1.RoleBinding) error {
	return unlessGone(g.client.RbacV1().RoleBindings(binding.Namespace).Delete(ctx, binding.Name, metav1.DeleteOptions{}))
}

// revokeAll is for a sink that is gone. It also carries out the deletion policy, as the garbage collector does in the
// sink's namespace. A binding goes last, since it is what brings another try.
func (g *grants) revokeAll(ctx context.Context, sink types.NamespacedName) error {
	bindings, err := g.bindingsOf(sink)
	for _, binding := range bindings {
		var failure error
		if binding.Annotations[annotationDeleteEntries] != "" {
			failure = g.deleteEntries(ctx, sink, binding.Namespace)
		}
		if failure == nil {
			failure = g.revoke(ctx, binding)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("leaving the namespace %s: %w", binding.Namespace, failure))
		}
	}
	return err
}

func (g *grants) deleteEntries(ctx context.Context, sink types.NamespacedName, namespace string) error {
	owned := metav1.ListOptions{LabelSelector: labels.Set(grantLabels(sink)).String()}
	return errors.Join(
		unlessGone(g.entries.ServiceEntries(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, owned)),
		unlessGone(g.entries.WorkloadEntries(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, owned)),
	)
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
