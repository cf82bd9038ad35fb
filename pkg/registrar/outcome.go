package registrar

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
)

// outcome is how a pass has gone in which Consul answered.
type outcome struct {
	cluster view
	wanted  wanted
	refused map[types.NamespacedName]refusal
	// warnings may have nils.
	warnings []error
}

// claims gives the status of each but those whose pods are still being listed.
func (o outcome) claims() (claims []registrars.ClaimStatus) {
	for _, claim := range o.cluster.plan.Claims {
		why := o.refused[claim.NamespacedName].Condition
		if err := o.cluster.unseen[claim.Namespace]; err != nil {
			why = lease.NewCondition("NamespaceUnusable", fmt.Errorf("the pods can't be watched, so their instances stay as they are: %w", err))
		} else if o.wanted.held.Has(claim.NamespacedName) {
			continue
		}
		claims = append(claims, registrars.ClaimStatus{
			Namespace: claim.Namespace, Name: claim.Name, Generation: claim.Generation, Reason: why.Reason, Message: why.Message,
		})
	}
	return claims
}

// problems has those of the claims that are gone too, whose instances can't be removed.
func (o outcome) problems() (problems []common.Problem) {
	for _, why := range o.refused {
		problems = append(problems, problem.New(why.service, problem.WriteRefused, why.Message))
	}
	for _, claim := range o.cluster.plan.Claims {
		if err := o.cluster.unseen[claim.Namespace]; err != nil {
			problems = append(problems, problem.New(claim.Service, problem.Unreadable, "its pods can't be watched: "+err.Error()))
		}
	}
	return problems
}

func (o outcome) report() (lease.Report, error) {
	services := sets.New[string]()
	instances := 0
	for _, i := range o.wanted.instances {
		if o.refused[i.claim].Reason == "" {
			services.Insert(i.Service)
			instances++
		}
	}
	packed, err := lease.Pack(o.claims())
	report := lease.Report{
		Starting:  len(o.cluster.pods)+len(o.cluster.unseen) < o.cluster.plan.Namespaces().Len(),
		Totals:    problem.Totals(services.Len(), instances, o.problems()),
		Registrar: &lease.RegistrarReport{Claims: packed, HasLeft: o.cluster.plan.IsLeaving && len(o.refused) == 0},
	}
	if warning := cmp.Or(o.warnings...); warning != nil {
		report.Warning = lease.NewCondition(consul.ReasonOf(warning), warning)
	}
	return report, err
}
