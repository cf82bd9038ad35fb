package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// +genclient
// +genreconciler
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;knative
// +kubebuilder:metadata:labels={"knative.dev/crd-install=true"}
// +kubebuilder:printcolumn:name="Service",type=string,JSONPath=`.spec.service`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Host",type=string,JSONPath=`.status.hosts[0].name`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ServiceClaim moves one Consul service's entries into its own namespace, and chooses some of their settings.
// It takes effect only where the IstioSink delegates that service to that namespace.
type ServiceClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the service, and says how it appears in the mesh.
	Spec ServiceClaimSpec `json:"spec"`

	// Status says whether the claim is in force, and how the service is doing.
	// +optional
	Status ServiceClaimStatus `json:"status,omitzero"`
}

// ServiceClaimSpec has only the settings that reach no other service's name, address or traffic.
// Each replaces what the IstioSink says of the service.
type ServiceClaimSpec struct {
	// Sink is the IstioSink that routes the service.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can't be changed: make another claim"
	Sink SinkReference `json:"sink"`

	// Service is the service's name in Consul, in any letter case. It is no glob.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.trim() != ''",message="must name a service"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can't be changed: make another claim"
	Service string `json:"service"`

	// Port is the port that callers use. By default the host keeps the one that it has.
	// +optional
	Port Port `json:"port,omitempty"`

	// Protocol is that port's protocol, whatever the instances say.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// Ports are named ports that the service's hosts always have. An instance that lacks one is left out of them.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Ports []NamedPort `json:"ports,omitzero"`

	// ExtraPorts are ports that the instances listen on, but don't register.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=port
	// +optional
	ExtraPorts []ExtraPort `json:"extraPorts,omitzero"`

	// PodSelector adds the pods with these labels, in the claim's namespace, to the service's host.
	// The host then stays when the service leaves Consul.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	PodSelector map[string]LabelValue `json:"podSelector,omitempty"`

	// PodPort is the port that those pods listen on, where it isn't the service's.
	// +optional
	PodPort Port `json:"podPort,omitempty"`

	// ExportTo lists the namespaces that see the hosts: "." is the claim's own, "*" is all and "~" is none.
	// Callers in ambient mode ignore it.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$`
	// +kubebuilder:validation:XValidation:rule="size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))",message="* and ~ must stand alone"
	// +optional
	ExportTo []string `json:"exportTo,omitzero"`

	// ServiceAccount is the instances' identity in the claim's namespace.
	// It turns mutual TLS on, so the instances need sidecars.
	// +optional
	ServiceAccount common.ObjectName `json:"serviceAccount,omitempty"`

	// SubjectAltNames are the names that callers expect in the instances' certificates.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	SubjectAltNames []string `json:"subjectAltNames,omitzero"`

	// Health says which instances get traffic.
	// +optional
	Health Health `json:"health,omitzero"`

	// Labels says which tags and Meta become labels.
	// +optional
	Labels Labels `json:"labels,omitzero"`

	// EntryMetadata holds labels and annotations for the service's ServiceEntries, such as the choice of a waypoint.
	// +optional
	EntryMetadata EntryMetadata `json:"entryMetadata,omitzero"`
}

// SinkReference names an IstioSink.
type SinkReference struct {
	// Name is the IstioSink's name.
	Name common.ObjectName `json:"name"`

	// Namespace is the IstioSink's namespace: the claim's own by default.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// ServiceClaimStatus says whether the claim is in force, and how the service is doing.
type ServiceClaimStatus struct {
	duckv1.Status  `json:",inline"`
	ClaimedService `json:",inline"`
}

// ClaimedService is what the sink's pod sees of a claimed service.
type ClaimedService struct {
	// AppliedGeneration is the generation of the claim that the fields beside it follow from.
	// +optional
	AppliedGeneration int64 `json:"appliedGeneration,omitempty"`

	// Hosts are the service's hosts, the main one first.
	// +optional
	Hosts []HostStatus `json:"hosts,omitempty"`

	// Instances is the number of Consul's instances that are routed to. Pods are not counted.
	// +optional
	Instances int32 `json:"instances"`

	// RegisteredInstances also counts those that get no traffic, such as the unhealthy ones.
	// +optional
	RegisteredInstances int32 `json:"registeredInstances"`

	// Problems lists what was skipped, rewritten or refused.
	// +optional
	Problems []common.Problem `json:"problems,omitempty"`
}

// HostStatus describes one host.
type HostStatus struct {
	// Name is what callers dial.
	Name string `json:"name"`

	// VirtualIP is the host's address. It has none under the resolution NONE.
	// +optional
	VirtualIP string `json:"virtualIP,omitempty"`

	// Ports are the ports that callers can dial.
	// +optional
	Ports []PortStatus `json:"ports,omitempty"`

	// Endpoints is the number of Consul's instances behind the host.
	// +optional
	Endpoints int32 `json:"endpoints"`
}

// PortStatus describes one port of a host.
type PortStatus struct {
	// Port is the port's number.
	Port int32 `json:"port"`

	// Protocol is what Istio takes the port to speak.
	Protocol string `json:"protocol"`
}

// +kubebuilder:object:root=true

// ServiceClaimList is a list of ServiceClaims.
type ServiceClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceClaim `json:"items"`
}
