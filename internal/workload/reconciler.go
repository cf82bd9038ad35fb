package workload

import (
	"context"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	policyinformers "k8s.io/client-go/informers/policy/v1"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	policylisters "k8s.io/client-go/listers/policy/v1"
	"k8s.io/client-go/tools/cache"
	kubeclient "knative.dev/pkg/client/injection/kube/client"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/kmeta"
	"knative.dev/pkg/logging"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// annotationAccount makes a new ServiceAccount roll the pods, whose tokens went with the old one.
const annotationAccount = "consul.knative.dev/service-account-uid"

// Reconciler keeps the workloads of one component as they should be.
type Reconciler struct {
	Client kubernetes.Interface
	// Informers see only the objects that the controller made for this component.
	Informers informers.SharedInformerFactory
	// budgets sees everyone's.
	budgets   cache.SharedIndexInformer
	telemetry telemetryConfig
}

// NewReconciler makes a reconciler, which needs Start.
func NewReconciler(ctx context.Context, component string) *Reconciler {
	client := kubeclient.Get(ctx)
	budgets := policyinformers.NewPodDisruptionBudgetInformer(client, metav1.NamespaceAll, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	return &Reconciler{Client: client, budgets: budgets, Informers: informers.NewSharedInformerFactoryWithOptions(client, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) {
			options.LabelSelector = labels.Set{labelApp: app, labelComponent: component}.String()
		}),
	)}
}

// Reconcile creates or repairs the objects that every workload has.
func (r *Reconciler) Reconcile(ctx context.Context, w Workload) (State, error) {
	namespace := w.Owner.GetObjectMeta().GetNamespace()
	core := r.Informers.Core().V1()
	rbac := r.Informers.Rbac().V1()
	account, err := Ensure(ctx, core.ServiceAccounts().Lister().ServiceAccounts(namespace), r.Client.CoreV1().ServiceAccounts(namespace),
		w.serviceAccount(), nil)
	if err != nil {
		return State{}, fmt.Errorf("reconciling the ServiceAccount: %w", err)
	}
	w.Annotations = kmap.Union(w.Annotations, map[string]string{annotationAccount: string(account.UID)})
	if _, err := Ensure(ctx, rbac.Roles().Lister().Roles(namespace), r.Client.RbacV1().Roles(namespace),
		w.role(), func(have, want *rbacv1.Role) { have.Rules = want.Rules }); err != nil {
		return State{}, fmt.Errorf("reconciling the Role: %w", err)
	}
	if _, err := Ensure(ctx, rbac.RoleBindings().Lister().RoleBindings(namespace), r.Client.RbacV1().RoleBindings(namespace),
		w.roleBinding(), func(have, want *rbacv1.RoleBinding) { have.Subjects = want.Subjects }); err != nil {
		return State{}, fmt.Errorf("reconciling the RoleBinding: %w", err)
	}
	lease, err := r.reconcileLease(ctx, w)
	if err != nil {
		return State{}, err
	}
	wanted, err := w.Deployment(r.telemetry.env())
	if err != nil {
		return State{}, err
	}
	deployment, err := Ensure(ctx, r.deployments().Deployments(namespace), r.Client.AppsV1().Deployments(namespace), wanted, repairDeployment)
	if err != nil {
		return State{}, fmt.Errorf("reconciling the Deployment: %w", err)
	}
	if err := r.reconcileBudget(ctx, w, deployment.Spec.Template.Labels); err != nil {
		return State{}, fmt.Errorf("reconciling the PodDisruptionBudget: %w", err)
	}
	return State{deployment: deployment, lease: lease}, nil
}

func (r *Reconciler) reconcileLease(ctx context.Context, w Workload) (*coordinationv1.Lease, error) {
	want := w.lease()
	lease, err := Ensure(ctx, r.Informers.Coordination().V1().Leases().Lister().Leases(want.Namespace), r.Client.CoordinationV1().Leases(want.Namespace),
		want, repairLease)
	if err != nil {
		return nil, fmt.Errorf("reconciling the Lease: %w", err)
	}
	return lease, nil
}

// ScaleToZero stops a workload's pods, if it has any. Its Lease and all else stay.
func (r *Reconciler) ScaleToZero(ctx context.Context, w Workload) error {
	namespace := w.Owner.GetObjectMeta().GetNamespace()
	have, err := r.deployments().Deployments(namespace).Get(w.Name())
	if err != nil || *have.Spec.Replicas == 0 || !metav1.IsControlledBy(have, w.Owner.GetObjectMeta()) {
		return nil //nolint:nilerr // A lister fails only where there is none.
	}
	w.Pods.Replicas = new(int32(0))
	if _, err := r.reconcileLease(ctx, w); err != nil {
		return err
	}
	stopped := have.DeepCopy()
	stopped.Spec.Replicas = w.Pods.Replicas
	_, err = r.Client.AppsV1().Deployments(namespace).Update(ctx, stopped, metav1.UpdateOptions{})
	return err
}

// DeployedVariable gives the value that the workload's pods have now, or "" where they have none.
func (r *Reconciler) DeployedVariable(w Workload, name string) string {
	deployment, err := r.deployments().Deployments(w.Owner.GetObjectMeta().GetNamespace()).Get(w.Name())
	if err != nil {
		return "" // A lister fails only where there is none.
	}
	for _, container := range deployment.Spec.Template.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == name {
				return variable.Value
			}
		}
	}
	return ""
}

func (r *Reconciler) deployments() appslisters.DeploymentLister {
	return r.Informers.Apps().V1().Deployments().Lister()
}

// Start has a resource reconciled when one of its objects changes, of the usual kinds or the further ones,
// and all of them resynced when the telemetry settings do. It returns when the caches are filled.
func (r *Reconciler) Start(ctx context.Context, impl *controller.Impl, configMaps configmap.Watcher, resync func(), further ...cache.SharedIndexInformer) {
	r.telemetry.watch(logging.FromContext(ctx), configMaps, resync)
	for _, informer := range append(further,
		r.Informers.Apps().V1().Deployments().Informer(), r.Informers.Core().V1().ServiceAccounts().Informer(),
		r.Informers.Rbac().V1().Roles().Informer(), r.Informers.Rbac().V1().RoleBindings().Informer(),
	) {
		Handle(ctx, informer, controller.HandleAll(impl.EnqueueControllerOf))
	}
	Handle(ctx, r.Informers.Coordination().V1().Leases().Informer(), cache.ResourceEventHandlerFuncs{
		AddFunc:    impl.EnqueueControllerOf,
		DeleteFunc: impl.EnqueueControllerOf,
		UpdateFunc: func(before, after any) {
			if isUrgent(before.(*coordinationv1.Lease), after.(*coordinationv1.Lease)) {
				impl.EnqueueControllerOf(after)
			}
		},
	})
	Handle(ctx, r.budgets, cache.FilteringResourceEventHandler{
		FilterFunc: knative.LabelFilterFunc(labelApp, app, false), Handler: controller.HandleAll(impl.EnqueueControllerOf),
	})
	go r.budgets.RunWithContext(ctx)
	r.Informers.Start(ctx.Done())
	r.Informers.WaitForCacheSync(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), r.budgets.HasSynced)
}

// reconcileBudget keeps a PodDisruptionBudget while there are several replicas. It gives way to one of the user's,
// since a pod that two budgets select can't be evicted at all.
func (r *Reconciler) reconcileBudget(ctx context.Context, w Workload, pod labels.Set) error {
	want := w.budget()
	cached := policylisters.NewPodDisruptionBudgetLister(r.budgets.GetIndexer()).PodDisruptionBudgets(want.Namespace)
	api := r.Client.PolicyV1().PodDisruptionBudgets(want.Namespace)
	all, err := cached.List(labels.Everything())
	if err != nil {
		return err
	}
	isOurs := func(b *policyv1.PodDisruptionBudget) bool {
		return b.Name == want.Name && b.Labels[labelWorkload] == want.Name && b.Annotations[annotationOwner] != ""
	}
	covered := slices.ContainsFunc(all, func(b *policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		return !isOurs(b) && err == nil && selector.Matches(pod) // For an eviction too, an invalid selector picks nothing.
	})
	if w.replicas() > 1 && !covered {
		_, err := Ensure(ctx, cached, api, want, func(have, want *policyv1.PodDisruptionBudget) { have.Spec = want.Spec })
		return err
	}
	if i := slices.IndexFunc(all, isOurs); i >= 0 {
		if err := api.Delete(ctx, want.Name, *metav1.NewPreconditionDeleteOptions(string(all[i].UID))); !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// LastReport gives what the pod that holds a workload's Lease sees, whatever its template. It is zero where none does.
func (r *Reconciler) LastReport(w Workload) (report lease.Report) {
	if held := r.cachedLease(w.Owner); holderOf(held) != "" {
		report, _ = lease.ReadReport(held.Annotations)
	}
	return report
}

// Stored gives an annotation that the pods of a resource have left on their Lease.
func (r *Reconciler) Stored(owner kmeta.OwnerRefable, annotation string) string {
	return r.cachedLease(owner).Annotations[annotation]
}

// cachedLease gives an empty one where there is none, which is a lister's only failure.
func (r *Reconciler) cachedLease(owner kmeta.OwnerRefable) *coordinationv1.Lease {
	found, err := r.Informers.Coordination().V1().Leases().Lister().Leases(owner.GetObjectMeta().GetNamespace()).Get(Workload{Owner: owner}.Name())
	if err != nil {
		return &coordinationv1.Lease{}
	}
	return found
}
