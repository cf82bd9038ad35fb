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
// +kubebuilder:printcolumn:name="Ready Pods",type=integer,JSONPath=`.status.readyPods`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ServiceClaim lets a team configure how its own Consul service appears in the mesh. It moves the service's
// ServiceEntries and WorkloadEntries into the claim's namespace. It takes effect only if the IstioSink's
// spec.delegations allow that namespace to claim that service.
type ServiceClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec names the service and its IstioSink. Each other field that is set overrides the IstioSink's setting for
	// this service. A field that isn't set keeps the IstioSink's value.
	Spec ServiceClaimSpec `json:"spec"`

	// status shows whether the claim is in effect, and the service's hosts and problems.
	// +optional
	Status ServiceClaimStatus `json:"status,omitzero"`
}

// ServiceClaimSpec has only the settings that reach no other service's name, address or traffic.
// Each replaces what the IstioSink says of the service.
// +kubebuilder:validation:XValidation:rule="!has(self.register) || has(self.podSelector)",message="register needs a podSelector, which says whose pods to register"
type ServiceClaimSpec struct {
	// sink refers to the IstioSink that routes the service. It can't be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can't be changed: create another ServiceClaim instead"
	Sink SinkReference `json:"sink"`

	// service is the name of the service in Consul, in any letter case. Globs aren't supported. It can't be changed.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.trim() != ''",message="must name a service"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can't be changed: create another ServiceClaim instead"
	Service string `json:"service"`

	// port is the port that callers dial. Each instance gets the traffic on the port that it registered. The default
	// is the IstioSink's setting, or else the port that the host already has.
	// +optional
	Port Port `json:"port,omitempty"`

	// protocol is the protocol of the host's main port: HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO, MYSQL or
	// REDIS. The default is the IstioSink's setting, or else the protocol that most instances declare.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// ports lists named ports that the service's hosts must always have. An instance that lacks one of them gets no
	// traffic at all. Example: [{name: admin, port: 9000, protocol: HTTP}].
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Ports []NamedPort `json:"ports,omitzero"`

	// extraPorts lists ports that the instances listen on but don't register in Consul. Traffic to each goes to the
	// same port number on every instance. Example: [{port: 8008, protocol: HTTP}].
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=port
	// +optional
	ExtraPorts []ExtraPort `json:"extraPorts,omitzero"`

	// podSelector adds the pods with these labels, in the claim's namespace, to the service's host beside its Consul
	// instances. The host then stays in the mesh even if the service is deregistered. Use it to move a service from
	// VMs to pods. It must not contain the selector of another claim in the namespace, or be contained in one. When you
	// change a value, the host has only Consul's instances for about two seconds. Example: {app: shop}.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	PodSelector map[string]LabelValue `json:"podSelector,omitempty"`

	// podPort is the port that the pods of podSelector listen on. The default is the port that callers dial.
	// +optional
	PodPort Port `json:"podPort,omitempty"`

	// register has the sink's ConsulRegistrar register the pods of podSelector in Consul, for the callers that still
	// ask Consul. Set it to {} for the defaults. It is off by default.
	// +optional
	Register *Registration `json:"register,omitempty"`

	// exportTo lists the namespaces that can see the service's hosts. "." is the claim's namespace, "*" is all
	// namespaces and "~" is none. By default, the same namespaces see them as without the claim. Callers in ambient
	// mode ignore exportTo.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:XValidation:rule=`self.matches(r'^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$')`,message="must be the name of a namespace (letters, digits and dashes), or . for this namespace, * for all or ~ for none"
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message=`an empty list would open the hosts to every namespace: write ["."] for this namespace alone, or ["*"] for all`
	// +kubebuilder:validation:XValidation:rule="size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))",message="* and ~ can't be combined with other items"
	// +optional
	ExportTo []string `json:"exportTo,omitzero"`

	// serviceAccount is the ServiceAccount, in the claim's namespace, whose identity the instances have. Setting it
	// turns on mutual TLS, so the instances need sidecars.
	// +optional
	ServiceAccount common.ObjectName `json:"serviceAccount,omitempty"`

	// subjectAltNames lists the names that callers accept in the instances' certificates. Example:
	// ["spiffe://cluster.local/ns/shop/sa/shop"].
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	SubjectAltNames []string `json:"subjectAltNames,omitzero"`

	// health configures which instances get traffic, depending on their Consul health checks.
	// +optional
	Health Health `json:"health,omitzero"`

	// labels selects which Consul tags and Meta become labels of the endpoints, for use in a DestinationRule's
	// subsets.
	// +optional
	Labels Labels `json:"labels,omitzero"`

	// entryMetadata adds labels and annotations to the service's ServiceEntries, for example to choose a waypoint.
	// They are merged with the IstioSink's, key by key.
	// +optional
	EntryMetadata EntryMetadata `json:"entryMetadata,omitzero"`
}

// Registration configures what is registered in Consul for a claim's pods.
type Registration struct {
	// tags are given to each instance. Example: [http, v2].
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=255
	// +optional
	Tags []string `json:"tags,omitempty"`

	// meta is given to each instance as its Meta. Example: {team: shop}.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^[-_a-zA-Z0-9]{1,128}$'))",message="each key must be up to 128 letters, digits, dashes and underscores"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('^(?i)(consul-|registrar-|external-source$)'))",message="external-source, and keys that start with consul- or registrar-, are reserved"
	// +optional
	Meta map[string]MetaValue `json:"meta,omitempty"`

	// address is the IP address or hostname of a gateway or a load balancer, for callers that can't reach pods. It is
	// registered in place of the pods, and passes while any of them is Ready. Its port is the one that callers dial,
	// unless it has its own. Example: shop-lb.example.com:8080.
	// +kubebuilder:validation:MaxLength=260
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches(r'^(?i)([0-9a-f:.]+|([a-z0-9]([-a-z0-9.]*)|\[[0-9a-f:.]+\])(:[0-9]{1,5})?)$')`,message="must be an IP address or a hostname, with an optional port, such as shop-lb.example.com:8080"
	// +optional
	Address string `json:"address,omitempty"`
}

// MetaValue is a value in an instance's Meta.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="size(bytes(self)) <= 512",message="must be at most 512 bytes"
type MetaValue string

// SinkReference names an IstioSink.
type SinkReference struct {
	// name is the name of the IstioSink.
	Name common.ObjectName `json:"name"`

	// namespace is the namespace of the IstioSink. The default is the claim's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be the name of one namespace: lower-case letters, digits and dashes, with a letter or a digit at each end"
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// ServiceClaimStatus shows whether the claim is in effect, and the service's hosts and problems.
type ServiceClaimStatus struct {
	duckv1.Status  `json:",inline"`
	ClaimedService `json:",inline"`
}

// ClaimedService is what the sink's pod sees of a claimed service.
type ClaimedService struct {
	// appliedGeneration is the generation of the claim that hosts, instances and problems reflect.
	// +optional
	AppliedGeneration int64 `json:"appliedGeneration,omitempty"`

	// hosts lists the service's hosts in the mesh, starting with the main one.
	// +optional
	Hosts []HostStatus `json:"hosts,omitempty"`

	// instances is the number of the service's Consul instances that get traffic. Pods aren't counted.
	// +optional
	Instances int32 `json:"instances"`

	// registeredInstances is the number of the service's instances in Consul, including those that get no traffic,
	// such as unhealthy ones and those that stand for pods.
	// +optional
	RegisteredInstances int32 `json:"registeredInstances"`

	// pods is the number of running pods that podSelector selects. It is absent for a claim with no podSelector.
	// +optional
	Pods *int32 `json:"pods,omitempty"`

	// readyPods is the number of those pods that are Ready, and so get traffic.
	// +optional
	ReadyPods *int32 `json:"readyPods,omitempty"`

	// podPort is the setting podPort that is in force, from the claim or from the IstioSink.
	// +optional
	PodPort int32 `json:"podPort,omitempty"`

	// problems lists what is wrong with the service, such as an instance that was skipped or a write that was refused.
	// +optional
	Problems []common.Problem `json:"problems,omitempty"`
}

// HostStatus describes one host.
type HostStatus struct {
	// name is the hostname that callers dial, such as shop.service.consul.
	Name string `json:"name"`

	// virtualIP is the address that the host resolves to in the mesh. It is absent if the resolution is NONE.
	// +optional
	VirtualIP string `json:"virtualIP,omitempty"`

	// ports lists the ports that callers can dial.
	// +optional
	Ports []PortStatus `json:"ports,omitempty"`

	// endpoints is the number of Consul instances that get the host's traffic. Pods aren't counted.
	// +optional
	Endpoints int32 `json:"endpoints"`
}

// PortStatus describes one port of a host.
type PortStatus struct {
	// port is the port number.
	Port int32 `json:"port"`

	// protocol is the protocol that Istio uses for the port, such as HTTP. It is empty where Istio detects the
	// protocol of each connection.
	Protocol string `json:"protocol"`
}

// +kubebuilder:object:root=true

// ServiceClaimList is a list of ServiceClaims.
type ServiceClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceClaim `json:"items"`
}
