package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// +genclient
// +genreconciler
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;knative
// +kubebuilder:metadata:labels={"knative.dev/crd-install=true"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Services",type=integer,JSONPath=`.status.services`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ConsulRegistrar registers the pods of ServiceClaims in Consul, so that callers that still ask Consul find a service
// that has moved to Kubernetes. A claim opts in with spec.register.
type ConsulRegistrar struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec configures how to reach Consul, and whose claims to serve. consul.address, sink and cluster are required.
	Spec ConsulRegistrarSpec `json:"spec"`

	// status is the observed state of the ConsulRegistrar.
	// +optional
	Status ConsulRegistrarStatus `json:"status,omitzero"`
}

// ConsulRegistrarSpec configures how to reach Consul, and whose claims to serve.
// +kubebuilder:validation:XValidation:rule="!has(self.consul.peer) || size(self.consul.peer) == 0",message="nothing can be registered in a peer: remove consul.peer"
type ConsulRegistrarSpec struct {
	// consul configures how to connect to Consul, as in a ConsulSource. The token also needs node:write for the node
	// that cluster names, and service:write for the claimed services. maxWatches has no effect here, and datacenter,
	// namespace and partition can't be changed.
	// +kubebuilder:validation:XValidation:rule="has(self.datacenter) == has(oldSelf.datacenter) && (!has(self.datacenter) || self.datacenter == oldSelf.datacenter) && has(self.__namespace__) == has(oldSelf.__namespace__) && (!has(self.__namespace__) || self.__namespace__ == oldSelf.__namespace__) && has(self.partition) == has(oldSelf.partition) && (!has(self.partition) || self.partition == oldSelf.partition)",message="datacenter, namespace and partition can't be changed, or the instances would stay behind: create another ConsulRegistrar, and then delete this one"
	Consul sources.Consul `json:"consul"`

	// sink refers to the IstioSink, in the registrar's namespace, whose accepted ServiceClaims are served.
	Sink LocalSinkReference `json:"sink"`

	// cluster is this cluster's name in Consul. The instances are registered on a node of that name, which must have no
	// agent. It can't be changed. Example: k8s-east.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?$')",message="must be letters, digits and dashes, such as k8s-east"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can't be changed: create another ConsulRegistrar, and then delete this one"
	Cluster string `json:"cluster"`

	// deletionPolicy decides what happens to the instances in Consul when this ConsulRegistrar is deleted. Delete, the
	// default, deregisters them. Retain leaves them as they are, for a new ConsulRegistrar of the same name to adopt.
	// +kubebuilder:default=Delete
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['retain', 'delete']",message="must be Retain or Delete"
	// +optional
	DeletionPolicy string `json:"deletionPolicy,omitempty"`

	// pods configures the registrar's own pods, such as their number, resources and placement.
	// +optional
	Pods common.Pods `json:"pods,omitzero"`
}

// LocalSinkReference names an IstioSink in the registrar's namespace.
type LocalSinkReference struct {
	// name is the name of the IstioSink.
	Name common.ObjectName `json:"name"`
}

// ConsulRegistrarStatus is the observed state of a ConsulRegistrar.
type ConsulRegistrarStatus struct {
	duckv1.Status `json:",inline"`
	common.Totals `json:",inline"`

	// datacenter is the Consul datacenter that the instances are registered in.
	// +optional
	Datacenter string `json:"datacenter,omitempty"`

	// claims shows how the registration of each ServiceClaim has gone.
	// +optional
	Claims []ClaimStatus `json:"claims,omitempty"`
}

// ClaimStatus shows how the registration of one ServiceClaim has gone.
type ClaimStatus struct {
	// namespace is the namespace of the ServiceClaim.
	Namespace string `json:"namespace"`

	// name is the name of the ServiceClaim.
	Name string `json:"name"`

	// generation is the generation of the ServiceClaim that this is about.
	Generation int64 `json:"generation"`

	// reason is the kind of failure, as one CamelCase word. It is absent when Consul has the claim's instances.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message explains the failure.
	// +optional
	Message string `json:"message,omitempty"`
}

// +kubebuilder:object:root=true

// ConsulRegistrarList is a list of ConsulRegistrars.
type ConsulRegistrarList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ConsulRegistrar `json:"items"`
}
