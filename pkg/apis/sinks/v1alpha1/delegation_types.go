package v1alpha1

import common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"

// Delegation allows the ServiceClaims in one namespace to claim some Consul services.
// +kubebuilder:validation:XValidation:rule="has(self.services) || has(self.match)",message="a delegation needs services or match"
type Delegation struct {
	// namespace is the namespace whose ServiceClaims may claim the services.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be the name of one namespace: lower-case letters, digits and dashes, with a letter or a digit at each end"
	Namespace string `json:"namespace"`

	// services lists the Consul services that may be claimed, by name or glob. Example: [shop, "shop-*"].
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Services []common.Glob `json:"services,omitempty"`

	// match limits the delegation to the services that have an instance with these tags or this Meta, as in a rule.
	// Whoever may register an instance of a service can then hand it to the namespace. Example: {meta: {team: shop}}.
	// +optional
	Match *Match `json:"match,omitempty"`
}

// Covers reports whether the names let the delegation apply. Its match may still keep it from that.
func (d Delegation) Covers(namespace, service string) bool {
	return d.Namespace == namespace && (d.Services == nil || common.MatchesAny(d.Services, service))
}

// MatchedService is a claimed service that only a delegation with a match can give to the claim's namespace.
type MatchedService struct {
	// namespace is the namespace of the claim.
	Namespace string `json:"namespace"`

	// service is the name of the Consul service.
	Service string `json:"service"`

	// judged is true once the sink has looked at the service's instances.
	// +optional
	Judged bool `json:"judged,omitempty"`

	// holds is true while a match gives the service to the namespace.
	// +optional
	Holds bool `json:"holds,omitempty"`

	// match identifies the match that holds, or that last did.
	// +optional
	Match string `json:"match,omitempty"`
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
