package workload

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	policylisters "k8s.io/client-go/listers/policy/v1"
)

// affinity prefers a node for each replica, unless the user spreads them. It does so for one replica too, so that scaling
// rolls nothing out. A spread constraint would replace the scheduler's default ones, which spread over zones.
func (w Workload) affinity() *corev1.Affinity {
	affinity := cmp.Or(w.Pods.Affinity.DeepCopy(), &corev1.Affinity{})
	if affinity.PodAntiAffinity != nil || len(w.Pods.TopologySpreadConstraints) > 0 {
		return w.Pods.Affinity
	}
	affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: w.Selector()}},
	}}}
	return affinity
}

func (w Workload) budget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: w.Meta(w.Name()), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:       &metav1.LabelSelector{MatchLabels: w.Selector()},
		MaxUnavailable: new(intstr.FromInt32(1)),
		// A pod that isn't Ready does no work, and must not hold a drain up.
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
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
