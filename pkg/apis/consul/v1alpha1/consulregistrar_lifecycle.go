package v1alpha1

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The conditions of a ConsulRegistrar, beside Ready and Deployed.
const (
	// ConditionSinkProvided is True when the IstioSink exists.
	ConditionSinkProvided apis.ConditionType = "SinkProvided"
	// ConditionRegistering is True when the registrar can read and write its node in Consul.
	ConditionRegistering apis.ConditionType = "Registering"
	// ConditionRegisteringNormally is False while it works in a slower or less safe way than usual. It doesn't count
	// towards Ready.
	ConditionRegisteringNormally apis.ConditionType = "RegisteringNormally"
	// ConditionClaimsRegistered is False while Consul isn't as some claim asks. It doesn't count towards Ready.
	ConditionClaimsRegistered apis.ConditionType = "ClaimsRegistered"
)

var conditionSet = apis.NewLivingConditionSet(ConditionSinkProvided, common.ConditionDeployed, ConditionRegistering)

// GetGroupVersionKind implements kmeta.OwnerRefable.
func (*ConsulRegistrar) GetGroupVersionKind() schema.GroupVersionKind {
	return SchemeGroupVersion.WithKind("ConsulRegistrar")
}

// GetConditionSet implements duckv1.KRShaped.
func (*ConsulRegistrar) GetConditionSet() apis.ConditionSet { return conditionSet }

// GetStatus implements duckv1.KRShaped.
func (r *ConsulRegistrar) GetStatus() *duckv1.Status { return &r.Status.Status }

// Manage reads and sets the registrar's conditions.
func (s *ConsulRegistrarStatus) Manage() apis.ConditionManager { return conditionSet.Manage(s) }

// SinkName gives the full name of the registrar's IstioSink.
func (r *ConsulRegistrar) SinkName() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: string(r.Spec.Sink.Name)}
}

// Node names the node in Consul that the instances are registered on.
func (s ConsulRegistrarSpec) Node() string { return strings.TrimSpace(s.Cluster) }

// Retains reports whether the instances outlast the registrar.
func (s ConsulRegistrarSpec) Retains() bool {
	return strings.EqualFold(strings.TrimSpace(s.DeletionPolicy), "Retain")
}

// Claim finds the status of a ServiceClaim.
func (s *ConsulRegistrarStatus) Claim(namespace, name string) (status ClaimStatus, isListed bool) {
	for _, claim := range s.Claims {
		if claim.Namespace == namespace && claim.Name == name {
			return claim, true
		}
	}
	return ClaimStatus{}, false
}
