package claimstatus

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"knative.dev/pkg/apis"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// MarkRegistered sets the condition that tells what the registrars in the sink's namespace have made of a claim. Where
// the sink has several, as for two datacenters, the first that falls short speaks.
func MarkRegistered(claim *sinks.ServiceClaim, inNamespace []*registrars.ConsulRegistrar) {
	status := &claim.Status
	defer markReady(status)
	if claim.Spec.Register == nil {
		status.Conditions = slices.DeleteFunc(status.Conditions, func(c apis.Condition) bool { return c.Type == sinks.ConditionRegistered })
		return
	}
	state := corev1.ConditionFalse
	why := lease.Condition{Reason: "NoRegistrar", Message: fmt.Sprintf("IstioSink %s has no ConsulRegistrar: ask its owner to create one", claim.SinkName())}
	slices.SortFunc(inNamespace, func(a, b *registrars.ConsulRegistrar) int { return cmp.Compare(a.Name, b.Name) })
	for _, registrar := range inNamespace {
		if registrar.SinkName() != claim.SinkName() || registrar.DeletionTimestamp != nil {
			continue
		}
		state, why = registeredBy(registrar, claim)
		if state != corev1.ConditionTrue {
			break
		}
	}
	set(status, sinks.ConditionRegistered, state, why)
}

// registeredBy passes over the moment in each rollout in which the registrar's work is Unknown.
func registeredBy(registrar *registrars.ConsulRegistrar, claim *sinks.ServiceClaim) (corev1.ConditionStatus, lease.Condition) {
	because := func(reason, message string) lease.Condition {
		return lease.Condition{Reason: reason, Message: fmt.Sprintf("ConsulRegistrar %s/%s: %s", registrar.Namespace, registrar.Name, message)}
	}
	registering := registrar.Status.GetCondition(registrars.ConditionRegistering)
	deployed := registrar.Status.GetCondition(common.ConditionDeployed)
	seen, isListed := registrar.Status.Claim(claim.Namespace, claim.Name)
	switch {
	case registering.IsFalse():
		return corev1.ConditionFalse, because(registering.Reason, registering.Message)
	case deployed != nil && !deployed.IsTrue():
		return corev1.ConditionFalse, because("RegistrarNotRunning", "it has no pod at work, so Consul may be out of date")
	case !isListed && !claim.IsAccepted():
		return corev1.ConditionUnknown, lease.Condition{Reason: "NotAccepted", Message: "the claim isn't accepted: see its Accepted condition"}
	case !isListed || seen.Generation != claim.Generation:
		return corev1.ConditionUnknown, because("AwaitingRegistrar", "it hasn't picked up the claim yet")
	case seen.Reason != "":
		return corev1.ConditionFalse, because(seen.Reason, seen.Message)
	}
	return corev1.ConditionTrue, lease.Condition{}
}
