package reconciler

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	corelisters "k8s.io/client-go/listers/core/v1"
	knative "knative.dev/pkg/reconciler"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	registrarlisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/consul/v1alpha1"
	sinklisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/claimstatus"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

type claimReconciler struct {
	sinks      sinklisters.IstioSinkLister
	claims     sinklisters.ServiceClaimLister
	namespaces corelisters.NamespaceLister
	registrars registrarlisters.ConsulRegistrarLister
}

// ReconcileKind accepts or refuses a claim. The sink's reconciler grants the rights for an accepted one, and its pod applies it.
func (r *claimReconciler) ReconcileKind(ctx context.Context, claim *sinks.ServiceClaim) knative.Event {
	defer workload.LogFailures(ctx, &claim.Status.Status)()
	if err := r.judge(claim); err != nil {
		return err
	}
	all, err := r.registrars.ConsulRegistrars(claim.SinkName().Namespace).List(labels.Everything())
	if err != nil {
		return err
	}
	claimstatus.MarkRegistered(claim, all)
	return nil
}

func (r *claimReconciler) judge(claim *sinks.ServiceClaim) error {
	name := claim.SinkName()
	sink, err := r.sinks.IstioSinks(name.Namespace).Get(name.Name)
	if apierrors.IsNotFound(err) {
		claimstatus.Refuse(claim, lease.Condition{Reason: sinks.ReasonSinkNotFound, Message: fmt.Sprintf("there is no IstioSink %s: check spec.sink", name)})
		return nil
	} else if err != nil {
		return err
	}
	mapping, invalid := translate.NewMapping(sink)
	if invalid != nil {
		claimstatus.Postpone(claim, sink)
		return nil //nolint:nilerr // The sink's status has the cause, and its correction brings another try.
	}
	all, err := r.claims.List(labels.Everything())
	if err != nil {
		return err
	}
	byNamespace := map[string][]*sinks.ServiceClaim{}
	for _, other := range all {
		byNamespace[other.Namespace] = append(byNamespace[other.Namespace], other)
	}
	why := r.whyUnfit(claim, byNamespace[claim.Namespace])
	if why.Reason == "" {
		rivals := slices.DeleteFunc(all, func(other *sinks.ServiceClaim) bool {
			return other.SinkName() != name || other.UID == claim.UID || r.whyUnfit(other, byNamespace[other.Namespace]).Reason != ""
		})
		_, refused := mapping.WithClaims(append(rivals, claim))
		why = refused[claim]
	}
	switch {
	case why.Reason == translate.ReasonNotDelegated && mapping.Delegations.Await(claim.Namespace, claim.ServiceName()):
		claimstatus.AwaitMatch(claim)
	case why.Reason != "":
		claimstatus.Refuse(claim, why)
	default:
		claimstatus.Accept(claim, sink)
	}
	return nil
}

// whyUnfit gives the reasons that lie outside the claim's sink.
func (r *claimReconciler) whyUnfit(claim *sinks.ServiceClaim, neighbours []*sinks.ServiceClaim) lease.Condition {
	// Kubernetes waits 5 s before it empties the namespace, in which time the entries are back in the sink's.
	if r.isEnding(claim.Namespace) {
		return lease.Condition{Reason: "NamespaceDeleted", Message: "the namespace is being deleted"}
	}
	// The names and selectors of entries have the sink's name in them, but not its namespace.
	name := claim.SinkName()
	if _, err := r.sinks.IstioSinks(claim.Namespace).Get(name.Name); err == nil && claim.Namespace != name.Namespace {
		return lease.Condition{Reason: "SinkNameTaken", Message: fmt.Sprintf("this namespace has its own IstioSink %s, whose entries couldn't be told apart from those of IstioSink %s: rename one of the two", name.Name, name)}
	}
	for _, other := range neighbours {
		if other.SinkName() == name || !other.IsAccepted() || claim.IsAccepted() && translate.CompareClaims(other, claim) > 0 {
			continue
		}
		if other.Spec.Sink.Name == claim.Spec.Sink.Name && other.ServiceName() == claim.ServiceName() {
			return lease.Condition{Reason: "SinkNameTaken", Message: fmt.Sprintf("the ServiceClaim %s claims this service from another IstioSink that is also named %s, so their entries couldn't be told apart", other.Name, name.Name)}
		}
		if other.ServiceName() != claim.ServiceName() && translate.SelectorsOverlap(claim, other) {
			return lease.Condition{Reason: translate.ReasonInvalidClaim, Message: fmt.Sprintf("podSelector overlaps with that of the ServiceClaim %s, so one service would get the other's instances: use labels that tell them apart", other.Name)}
		}
	}
	return lease.Condition{}
}

func (r *claimReconciler) isEnding(name string) bool {
	namespace, err := r.namespaces.Get(name) // A lister fails only where there is none, as for a namespace that is brand new.
	return err == nil && namespace.Status.Phase == corev1.NamespaceTerminating
}

func claimsOf(lister sinklisters.ServiceClaimLister, sink types.NamespacedName) ([]*sinks.ServiceClaim, error) {
	all, err := lister.List(labels.Everything())
	return slices.DeleteFunc(all, func(claim *sinks.ServiceClaim) bool { return claim.SinkName() != sink }), err
}
