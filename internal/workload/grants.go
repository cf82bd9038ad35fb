package workload

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	kubeclient "knative.dev/pkg/client/injection/kube/client"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/kmap"
	"knative.dev/pkg/kmeta"
)

// grantResync finds the grants of a resource that was deleted while no controller was the leader.
const grantResync = 30 * time.Second

// Grants are the RoleBindings that give one kind's pods rights in teams' namespaces. They name their resource by labels,
// since an owner reference can't reach into another namespace.
type Grants struct {
	kind      GrantKind
	client    kubernetes.Interface
	informers informers.SharedInformerFactory
}

// GrantKind says what the grants of one kind of resource look like.
type GrantKind struct {
	Kind string
	// Role is a ClusterRole. A Role could be emptied and bound by a team's administrator, and would then be repaired for them.
	Role                      string
	NameLabel, NamespaceLabel string
}

// NewGrants needs Start.
func NewGrants(ctx context.Context, kind GrantKind) *Grants {
	client := kubeclient.Get(ctx)
	onlyGrants := informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = kind.NamespaceLabel })
	return &Grants{kind: kind, client: client, informers: informers.NewSharedInformerFactoryWithOptions(client, grantResync, onlyGrants)}
}

// Start has a resource reconciled when its grants change, also one that is gone. It returns when the cache is filled.
func (g *Grants) Start(ctx context.Context, impl *controller.Impl) {
	Handle(ctx, g.informers.Rbac().V1().RoleBindings().Informer(), controller.HandleAll(func(object any) {
		if grant, err := kmeta.DeletionHandlingAccessor(object); err == nil { // It fails only for what is no object.
			impl.EnqueueKey(types.NamespacedName{Namespace: grant.GetLabels()[g.kind.NamespaceLabel], Name: grant.GetLabels()[g.kind.NameLabel]})
		}
	}))
	g.informers.Start(ctx.Done())
	g.informers.WaitForCacheSync(ctx.Done())
}

// Labels are those of a resource's grants.
func (g *Grants) Labels(owner types.NamespacedName) labels.Set {
	return labels.Set{g.kind.NameLabel: owner.Name, g.kind.NamespaceLabel: owner.Namespace}
}

// New builds a resource's grant in a namespace. Its name differs for resources of one name in two namespaces.
func (g *Grants) New(owner types.NamespacedName, namespace string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: Name(g.kind.Kind, owner.Namespace+"."+owner.Name), Namespace: namespace, Labels: g.Labels(owner)},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: g.kind.Role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: owner.Namespace, Name: Name(g.kind.Kind, owner.Name)}},
	}
}

// Of gives those that a resource has.
func (g *Grants) Of(owner types.NamespacedName) ([]*rbacv1.RoleBinding, error) {
	own := g.New(owner, "")
	bindings, err := g.informers.Rbac().V1().RoleBindings().Lister().List(labels.SelectorFromSet(own.Labels))
	return slices.DeleteFunc(bindings, func(binding *rbacv1.RoleBinding) bool {
		return binding.Name != own.Name || binding.RoleRef != own.RoleRef
	}), err
}

// Grant creates or repairs one.
func (g *Grants) Grant(ctx context.Context, want *rbacv1.RoleBinding) error {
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
	return g.Repair(ctx, have, want)
}

// Repair updates one that exists, if it differs.
func (g *Grants) Repair(ctx context.Context, have, want *rbacv1.RoleBinding) (err error) {
	if have.RoleRef != want.RoleRef {
		return fmt.Errorf("%q %w", want.Name, ErrNotOwned)
	}
	next := have.DeepCopy()
	maps.DeleteFunc(next.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, "consul.knative.dev/") })
	next.Subjects = want.Subjects
	next.Labels = kmap.Union(next.Labels, want.Labels)
	next.Annotations = kmap.Union(next.Annotations, want.Annotations)
	if !equality.Semantic.DeepEqual(have, next) {
		_, err = g.client.RbacV1().RoleBindings(next.Namespace).Update(ctx, next, metav1.UpdateOptions{})
	}
	return err
}

// Revoke deletes one, unless it is gone.
func (g *Grants) Revoke(ctx context.Context, binding *rbacv1.RoleBinding) error {
	err := g.client.RbacV1().RoleBindings(binding.Namespace).Delete(ctx, binding.Name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
