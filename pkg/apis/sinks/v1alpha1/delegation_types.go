package v1alpha1

import (
	"slices"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Delegation lets the ServiceClaims of one namespace take some services.
type Delegation struct {
	// Namespace is the team's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// Services are names in Consul, or globs.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Services []common.Glob `json:"services"`
}

// Delegates reports whether a namespace may claim a service.
func (s IstioSinkSpec) Delegates(namespace, service string) bool {
	return slices.ContainsFunc(s.Delegations, func(d Delegation) bool { return d.Namespace == namespace && common.MatchesAny(d.Services, service) })
}

// ClaimNamespace is a namespace in which the sink has rights for the sake of ServiceClaims.
type ClaimNamespace struct {
	// Name is the namespace's name.
	Name string `json:"name"`

	// Releasing means that it has no accepted claim left. The rights end when the sink's entries have left it.
	// +optional
	Releasing bool `json:"releasing,omitempty"`

	// Failure is why the sink can't work there.
	// +optional
	Failure string `json:"failure,omitempty"`
}
