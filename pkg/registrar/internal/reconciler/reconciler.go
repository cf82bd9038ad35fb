package reconciler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	corelisters "k8s.io/client-go/listers/core/v1"
	"knative.dev/pkg/logging"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned"
	sinklisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
)

// finalizer keeps a registrar's pods until they have deregistered its instances. Nobody else has a token for that.
const finalizer = "consul.knative.dev/deregister"

type reconciler struct {
	image      string
	client     versioned.Interface
	workloads  *workload.Reconciler
	grants     *workload.Grants
	sinks      sinklisters.IstioSinkLister
	claims     sinklisters.ServiceClaimLister
	namespaces corelisters.NamespaceLister
}

// ReconcileKind runs the registrar's pods with a plan, and tells in its status what they see.
func (r *reconciler) ReconcileKind(ctx context.Context, registrar *registrars.ConsulRegistrar) knative.Event {
	defer workload.LogFailures(ctx, &registrar.Status.Status)()
	conditions := registrar.Status.Manage()
	if err := r.setFinalizer(ctx, registrar, !registrar.Spec.Retains()); err != nil {
		return err
	}
	pods, err := r.newWorkload(registrar)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	next, failures, err := r.makePlan(ctx, registrar, pods)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	// The rights come before the plan that needs them, and the plan before the right to read it.
	failures = append(failures, r.grant(ctx, nameOf(registrar), next)...)
	if err := r.writePlan(ctx, pods, next); err != nil {
		return workload.MarkFailed(conditions, err)
	}
	state, err := r.workloads.Reconcile(ctx, pods)
	if err != nil {
		return workload.MarkFailed(conditions, err)
	}
	report, current := state.Report()
	if state.Mark(conditions, registrars.ConditionRegistering, report, current) && report.Registrar != nil {
		if err := markReport(ctx, registrar, report, failures); err != nil {
			return err
		}
	}
	if err := r.revokeAllBut(ctx, nameOf(registrar), next.Namespaces()); err != nil {
		return err
	}
	return workload.Resync
}

// ObserveDeletion takes back the rights that no owner reference can reach.
func (r *reconciler) ObserveDeletion(ctx context.Context, registrar types.NamespacedName) error {
	return r.revokeAllBut(ctx, registrar, nil)
}

func (r *reconciler) setFinalizer(ctx context.Context, registrar *registrars.ConsulRegistrar, isWanted bool) error {
	if slices.Contains(registrar.Finalizers, finalizer) == isWanted {
		return nil
	}
	finalizers := slices.DeleteFunc(slices.Clone(registrar.Finalizers), func(name string) bool { return name == finalizer })
	if isWanted {
		finalizers = append(finalizers, finalizer)
	}
	// An update would write the spec in our own spelling, which the admission policy takes for a change.
	var patch struct {
		Metadata struct {
			ResourceVersion string   `json:"resourceVersion"`
			Finalizers      []string `json:"finalizers"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion = registrar.ResourceVersion
	patch.Metadata.Finalizers = finalizers
	encoded, err := json.Marshal(patch)
	if err != nil {
		return fmt.Errorf("encoding the finalizers: %w", err)
	}
	_, err = r.client.ConsulV1alpha1().ConsulRegistrars(registrar.Namespace).Patch(ctx, registrar.Name, types.MergePatchType, encoded, metav1.PatchOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("setting the finalizer: %w", err)
	}
	return nil
}

func (r *reconciler) newWorkload(registrar *registrars.ConsulRegistrar) (workload.Workload, error) {
	system, err := r.namespaces.Get(metav1.NamespaceSystem)
	if err != nil {
		return workload.Workload{}, fmt.Errorf("identifying the cluster: %w", err)
	}
	settings, err := workload.JSONEnv(program.EnvRegistrar, plan.Settings{
		Consul: registrar.Spec.Consul,
		Node:   registrar.Spec.Node(),
		Owner:  registered.NewOwner(registered.ClusterOf(system.UID), nameOf(registrar)),
	})
	w := workload.Workload{Owner: registrar, Component: component, Image: r.image, Pods: registrar.Spec.Pods, Env: []corev1.EnvVar{settings}}
	w.AddCredentials(registrar.Spec.Consul)
	w.Rules = []rbacv1.PolicyRule{{
		APIGroups: []string{corev1.GroupName}, Resources: []string{"configmaps"}, ResourceNames: []string{w.Name()}, Verbs: []string{"list", "watch"},
	}}
	return w, err
}

// makePlan also sets the condition that tells of the sink.
func (r *reconciler) makePlan(ctx context.Context, registrar *registrars.ConsulRegistrar, pods workload.Workload) (plan.Plan, []registrars.ClaimStatus, error) {
	if !registrar.Spec.Retains() && (registrar.DeletionTimestamp != nil || r.isEnding(registrar.Namespace)) {
		return plan.Plan{IsLeaving: true}, nil, nil
	}
	claims, err := r.claims.List(labels.Everything())
	if err != nil {
		return plan.Plan{}, nil, err
	}
	claims = slices.DeleteFunc(claims, func(claim *sinks.ServiceClaim) bool { return claim.SinkName() != registrar.SinkName() })
	next, failures := plan.Make(claims, r.delegations(registrar), r.lastPlan(ctx, pods))
	return next, failures, nil
}

// delegations gives nil where the sink can't judge claims.
func (r *reconciler) delegations(registrar *registrars.ConsulRegistrar) plan.Delegations {
	const meanwhile = "so the registrar keeps up what it has registered, and takes no new claims"
	conditions := registrar.Status.Manage()
	name := registrar.SinkName()
	istioSink, err := r.sinks.IstioSinks(name.Namespace).Get(name.Name)
	if err != nil { // A lister fails only where there is none.
		conditions.MarkFalse(registrars.ConditionSinkProvided, sinks.ReasonSinkNotFound, "there is no IstioSink %s, %s", name, meanwhile)
		return nil
	}
	delegations, err := sink.DelegationsOf(istioSink)
	if err != nil {
		conditions.MarkFalse(registrars.ConditionSinkProvided, "InvalidSpec", "the spec of IstioSink %s is invalid, %s: %v", name, meanwhile, err)
		return nil
	}
	conditions.MarkTrue(registrars.ConditionSinkProvided)
	return delegations
}

// isEnding lets the pods deregister in the 5 s that Kubernetes waits before it empties a namespace.
func (r *reconciler) isEnding(name string) bool {
	namespace, err := r.namespaces.Get(name) // A lister fails only where there is none, as for a namespace that is brand new.
	return err == nil && namespace.Status.Phase == corev1.NamespaceTerminating
}

func (r *reconciler) plans(namespace string) corelisters.ConfigMapNamespaceLister {
	return r.workloads.Informers.Core().V1().ConfigMaps().Lister().ConfigMaps(namespace)
}

func (r *reconciler) lastPlan(ctx context.Context, pods workload.Workload) plan.Plan {
	configMap, err := r.plans(pods.Owner.GetObjectMeta().GetNamespace()).Get(pods.Name())
	if err != nil { // A lister fails only where there is none.
		return plan.Plan{}
	}
	last, err := plan.Decode(configMap)
	if err != nil {
		logging.FromContext(ctx).Warnw("The registrar's last plan is replaced", zap.Error(err))
	}
	return last
}

func (r *reconciler) writePlan(ctx context.Context, pods workload.Workload, next plan.Plan) error {
	data, err := next.Encode()
	if err != nil {
		return fmt.Errorf("encoding the plan: %w", err)
	}
	want := &corev1.ConfigMap{ObjectMeta: pods.Meta(pods.Name()), BinaryData: data}
	_, err = workload.Ensure(ctx, r.plans(want.Namespace), r.workloads.Client.CoreV1().ConfigMaps(want.Namespace), want,
		func(have, want *corev1.ConfigMap) { have.BinaryData = want.BinaryData })
	if err != nil {
		return fmt.Errorf("reconciling the plan's ConfigMap: %w", err)
	}
	return nil
}

// grant lets the registrar's pods see the pods in the plan's namespaces. It gives the failures of the claims in whose
// namespace that doesn't work.
func (r *reconciler) grant(ctx context.Context, registrar types.NamespacedName, next plan.Plan) (failures []registrars.ClaimStatus) {
	failed := map[string]error{}
	for namespace := range next.Namespaces() {
		err := r.grants.Grant(ctx, r.grants.New(registrar, namespace))
		if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) { // Those say that the cache lags, and its news brings another try.
			failed[namespace] = err
		}
	}
	for _, claim := range next.Claims {
		if err := failed[claim.Namespace]; err != nil {
			failures = append(failures, registrars.ClaimStatus{
				Namespace: claim.Namespace, Name: claim.Name, Generation: claim.Generation,
				Reason: "NamespaceUnusable", Message: fmt.Sprintf("reconciling its RoleBinding: %.400s", err),
			})
		}
	}
	return failures
}

func (r *reconciler) revokeAllBut(ctx context.Context, registrar types.NamespacedName, namespaces sets.Set[string]) error {
	bindings, err := r.grants.Of(registrar)
	for _, binding := range bindings {
		if !namespaces.Has(binding.Namespace) {
			err = errors.Join(err, r.grants.Revoke(ctx, binding))
		}
	}
	return err
}

func nameOf(registrar *registrars.ConsulRegistrar) types.NamespacedName {
	return types.NamespacedName{Namespace: registrar.Namespace, Name: registrar.Name}
}
