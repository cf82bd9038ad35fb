package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/injection"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// annotationDeleteEntries on a grant says that its namespace's entries go with the sink, whose spec is gone by then.
const annotationDeleteEntries = translate.Domain + "/delete-entries"

// grants gives sinks their rights in teams' namespaces. That takes both sides, a delegation and a claim: a delegation
// alone would let whoever may edit an IstioSink write Istio's entries anywhere. The RoleBindings and the hosts themselves
// are the only memory of where a sink has been, since a status can be forged.
//
// A namespace is in one of three states. It is granted while it has an accepted claim, and the sink is bound there. It is
// releasing while it has no such claim but a binding or hosts, and the sink stays bound, or is bound again, so that it can
// take its entries back. It is left once the sink's pod reports it vacated, and only then does the binding go.
type grants struct {
	bindings *workload.Grants
	entries  istioclient.NetworkingV1Interface
}

// newGrants labels them as the sink's entries are.
func newGrants(ctx context.Context) *grants {
	kind := workload.GrantKind{Kind: "IstioSink", Role: "eventing-consul-sink-for-claims", NameLabel: translate.LabelSink, NamespaceLabel: translate.LabelSinkNamespace}
	return &grants{bindings: workload.NewGrants(ctx, kind), entries: istioclient.NewForConfigOrDie(injection.GetConfig(ctx))}
}

func (g *grants) wanted(sink *sinks.IstioSink, namespace string) *rbacv1.RoleBinding {
	grant := g.bindings.New(nameOf(sink), namespace)
	if len(translate.Owners(sink)) > 0 && namespace != sink.Namespace {
		metav1.SetMetaDataAnnotation(&grant.ObjectMeta, annotationDeleteEntries, "true")
	}
	return grant
}

// reconcile gives the namespaces in which the sink has rights, or should. What goes wrong in one is told beside it.
func (g *grants) reconcile(ctx context.Context, sink *sinks.IstioSink, claims []*sinks.ServiceClaim, withHosts sets.Set[string], seen lease.ClaimsReport) ([]sinks.ClaimNamespace, error) {
	bindings, err := g.bindings.Of(nameOf(sink))
	if err != nil {
		return sink.Status.ClaimNamespaces, err
	}
	delegations := translate.DelegationsOf(sink)
	accepted := sets.New[string]()
	for _, claim := range claims {
		if claim.IsAccepted() && delegations.Allow(claim.Namespace, claim.ServiceName()) {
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
		add(namespace, false, g.bindings.Grant(ctx, g.wanted(sink, namespace)))
	}
	// Hosts that an earlier sink has left would override this one's. Only who may write entries there can put them there.
	unbound := withHosts.Difference(accepted)
	for _, binding := range bindings {
		unbound.Delete(binding.Namespace)
	}
	for namespace := range unbound {
		err := g.bindings.Grant(ctx, g.wanted(sink, namespace))
		if !apierrors.IsNotFound(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			add(namespace, true, err)
		}
	}
	for _, binding := range bindings {
		namespace := binding.Namespace
		switch {
		case accepted.Has(namespace):
		case !slices.Contains(seen.Vacated, namespace): // The sink needs its rights to take its entries back.
			add(namespace, true, g.bindings.Repair(ctx, binding, g.wanted(sink, namespace)))
		default:
			if err := g.bindings.Revoke(ctx, binding); err != nil {
				add(namespace, true, err)
			}
		}
	}
	slices.SortFunc(granted, func(a, b sinks.ClaimNamespace) int { return cmp.Compare(a.Name, b.Name) })
	return granted, nil
}

// revokeAll is for a sink that is gone. It also carries out the deletion policy, as the garbage collector does in the
// sink's namespace. A binding goes last, since it is what brings another try.
func (g *grants) revokeAll(ctx context.Context, sink types.NamespacedName) error {
	bindings, err := g.bindings.Of(sink)
	for _, binding := range bindings {
		var failure error
		if binding.Annotations[annotationDeleteEntries] != "" {
			failure = g.deleteEntries(ctx, sink, binding.Namespace)
		}
		if failure == nil {
			failure = g.bindings.Revoke(ctx, binding)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("leaving the namespace %s: %w", binding.Namespace, failure))
		}
	}
	return err
}

func (g *grants) deleteEntries(ctx context.Context, sink types.NamespacedName, namespace string) error {
	owned := metav1.ListOptions{LabelSelector: g.bindings.Labels(sink).String()}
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
