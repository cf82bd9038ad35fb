package v1alpha1

import (
	"slices"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Delegation allows the ServiceClaims in one namespace to claim some Consul services.
type Delegation struct {
	// namespace is the namespace whose ServiceClaims may claim the services.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// services lists the Consul services that may be claimed, by name or glob. Example: [shop, "shop-*"].
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Services []common.Glob `json:"services"`
}

// Delegates reports whether a namespace may claim a service.
func (s IstioSinkSpec) Delegates(namespace, service string) bool {
	return slices.ContainsFunc(s.Delegations, func(d Delegation) bool { return d.Namespace == namespace && common.MatchesAny(d.Services, service) })
}

// ClaimNamespace is a namespace in which the sink has been given permissions because of a ServiceClaim.
type ClaimNamespace struct {
	// name is the name of the namespace.
	Name string `json:"name"`

	// releasing is true when the namespace has no accepted ServiceClaim left. The sink loses its permissions there
	// once it has removed its ServiceEntries and WorkloadEntries.
	// +optional
	Releasing bool `json:"releasing,omitempty"`

	// failure explains why the sink can't work in the namespace. It is absent when nothing is wrong.
	// +optional
	Failure string `json:"failure,omitempty"`
}
