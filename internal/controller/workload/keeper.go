package workload

import (
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	kubeclient "knative.dev/pkg/client/injection/kube/client"
	"knative.dev/pkg/kmap"
)

// annotationAccount makes a new ServiceAccount roll the pods, whose tokens went with the old one.
const annotationAccount = "consul.knative.dev/service-account-uid"

// Keeper keeps the workloads of one component as they should be.
type Keeper struct {
	Client kubernetes.Interface
	// Informers see only the objects that the controller made for this component.
	Informers informers.SharedInformerFactory
	telemetry telemetryConfig
}

// NewKeeper makes a keeper, which needs Start.
func NewKeeper(ctx context.Context, component string) *Keeper {
	client := kubeclient.Get(ctx)
	return &Keeper{Client: client, Informers: informers.NewSharedInformerFactoryWithOptions(client, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) {
			options.LabelSelector = labels.Set{labelApp: app, labelComponent: component}.String()
		}),
	)}
}

// Keep creates or repairs the objects that every workload has.
func (k *Keeper) Keep(ctx context.Context, w Workload) (State, error) {
	namespace := w.Owner.GetObjectMeta().GetNamespace()
	core, rbac := k.Informers.Core().V1(), k.Informers.Rbac().V1()
	account, err := Ensure(ctx, core.ServiceAccounts().Lister().ServiceAccounts(namespace), k.Client.CoreV1().ServiceAccounts(namespace),
		w.serviceAccount(), nil)
	if err != nil {
		return State{}, fmt.Errorf("the ServiceAccount: %w", err)
	}
	w.Annotations = kmap.Union(w.Annotations, map[string]string{annotationAccount: string(account.UID)})
	if _, err := Ensure(ctx, rbac.Roles().Lister().Roles(namespace), k.Client.RbacV1().Roles(namespace),
		w.role(), func(have, want *rbacv1.Role) { have.Rules = want.Rules }); err != nil {
		return State{}, fmt.Errorf("the Role: %w", err)
	}
	if _, err := Ensure(ctx, rbac.RoleBindings().Lister().RoleBindings(namespace), k.Client.RbacV1().RoleBindings(namespace),
		w.roleBinding(), func(have, want *rbacv1.RoleBinding) { have.Subjects = want.Subjects }); err != nil {
		return State{}, fmt.Errorf("the RoleBinding: %w", err)
	}
	lease, err := Ensure(ctx, k.Informers.Coordination().V1().Leases().Lister().Leases(namespace), k.Client.CoordinationV1().Leases(namespace),
		w.lease(), nil)
	if err != nil {
		return State{}, fmt.Errorf("the Lease: %w", err)
	}
	deployment, err := Ensure(ctx, k.deployments().Deployments(namespace), k.Client.AppsV1().Deployments(namespace),
		w.Deployment(k.telemetry.env()), repairDeployment)
	if err != nil {
		return State{}, fmt.Errorf("the Deployment: %w", err)
	}
	return State{deployment: deployment, lease: lease}, nil
}

// Halt stops a workload's pods, if it has any. Its Lease and all else stay.
func (k *Keeper) Halt(ctx context.Context, w Workload) error {
	namespace := w.Owner.GetObjectMeta().GetNamespace()
	have, err := k.deployments().Deployments(namespace).Get(w.Name())
	if err != nil || *have.Spec.Replicas == 0 || !metav1.IsControlledBy(have, w.Owner.GetObjectMeta()) {
		return nil //nolint:nilerr // A lister fails only where there is none.
	}
	halted := have.DeepCopy()
	halted.Spec.Replicas = new(int32(0))
	_, err = k.Client.AppsV1().Deployments(namespace).Update(ctx, halted, metav1.UpdateOptions{})
	return err
}

func (k *Keeper) deployments() appslisters.DeploymentLister {
	return k.Informers.Apps().V1().Deployments().Lister()
}
