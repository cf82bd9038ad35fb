package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// ReleaseAnnotation on an IstioSink releases the removals that are held, each time its value changes.
const ReleaseAnnotation = "consul.knative.dev/release-removals"

// ConditionExportToHonored is there while exportTo keeps a host from some namespace. It is False where the mesh has
// ambient mode, whose callers ignore exportTo. It doesn't count towards Ready.
const ConditionExportToHonored apis.ConditionType = "ExportToHonored"

// +genclient
// +genreconciler
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;knative;sink
// +kubebuilder:metadata:labels={"duck.knative.dev/addressable=true","knative.dev/crd-install=true"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.address.url`
// +kubebuilder:printcolumn:name="Services",type=integer,JSONPath=`.status.services`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Problems",type=integer,JSONPath=`.status.problemCount`
// +kubebuilder:printcolumn:name="Worst Problem",type=string,JSONPath=`.status.problems[0].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name can have at most 63 characters, because it is used as a label value"

// IstioSink receives the events of ConsulSources, and keeps Istio ServiceEntries and WorkloadEntries (its
// "entries") in sync with Consul. By default, the Consul service web becomes the host web.service.consul. The
// entries are written to the IstioSink's namespace, or to the namespace of a service's ServiceClaim.
type IstioSink struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec lists the ConsulSources to accept events from, and configures how their services appear in the mesh.
	// Settings such as port and protocol apply to every service, unless a rule under services overrides them.
	Spec IstioSinkSpec `json:"spec"`

	// status is the observed state of the IstioSink.
	// +optional
	Status IstioSinkStatus `json:"status,omitzero"`
}

// IstioSinkSpec lists the ConsulSources to accept events from, and configures how their services appear in the
// mesh.
// +kubebuilder:validation:XValidation:rule="!has(self.virtualIP) && !has(self.podSelector)",message="virtualIP and podSelector belong to one service: set them in a rule under services"
// +kubebuilder:validation:XValidation:rule="!has(self.retiredOutput) || self.retiredOutput.trim().lowerAscii() != (has(self.output) ? self.output.trim().lowerAscii() : 'kubernetes')",message="retiredOutput can't be the output in use: set it to the old output, or remove it"
type IstioSinkSpec struct {
	// sources lists the ConsulSources to accept events from. The first source's services get hosts such as
	// web.service.consul, and the others' get hosts with their datacenter, such as web.service.dc2.consul. Removing a
	// source from this list removes its services from the mesh.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Sources []Source `json:"sources"`

	// The settings of every service, unless a rule under services replaces them.
	Settings `json:",inline"`

	// services lists rules that override the settings for some services, which they select by name, tag or Meta. Every
	// rule that matches a service applies, and a later rule overrides an earlier one field by field. Example:
	// [{name: "*-management", exclude: true}, {name: vault, protocol: TLS}].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Services []ServiceRule `json:"services,omitempty"`

	// delegations list which namespaces may claim which services with a ServiceClaim. By default, no service can be
	// claimed. Example: [{namespace: shop, services: [shop, "shop-*"]}].
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Delegations []Delegation `json:"delegations,omitempty"`

	// paused stops all changes to the mesh when it is true, so even instances that fail keep getting traffic. The sink
	// still receives events, and catches up when you set this back to false, the default. A pause stops the clocks of
	// holds and grace periods. It doesn't stop the deletionPolicy Delete.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// virtualIPRange is the IPv4 or IPv6 CIDR range from which each host gets a stable virtual IP. Nothing else may
	// use the range. The default is 241.0.0.0/8, which the IstioSinks of one cluster share out among themselves.
	// +kubebuilder:default="241.0.0.0/8"
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="isCIDR(self.trim())",message="must be a CIDR range, such as 241.0.0.0/8"
	// +optional
	VirtualIPRange string `json:"virtualIPRange,omitempty"`

	// removal configures when a service that is deregistered from Consul is removed from the mesh. If much of a
	// catalog disappears at once, the sink holds the removals for a while, in case it was an accident.
	// +kubebuilder:default={}
	// +optional
	Removal Removal `json:"removal,omitzero"`

	// deletionPolicy decides what happens to the ServiceEntries and WorkloadEntries when this IstioSink is deleted.
	// Retain, the default, leaves them for a new IstioSink of the same name to adopt. Delete removes them. Either
	// also applies to those in the namespaces of ServiceClaims.
	// +kubebuilder:default=Retain
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['retain', 'delete']",message="must be Retain or Delete"
	// +optional
	DeletionPolicy string `json:"deletionPolicy,omitempty"`

	// output is how the ServiceEntries and WorkloadEntries reach istiod. Kubernetes, the default, writes them to the
	// API server. MCP serves them to istiod directly, which suits very large catalogs but doesn't work in ambient
	// mode. After you change the output, the sink also keeps the old one up to date until you set retiredOutput.
	// +optional
	Output Output `json:"output,omitempty"`

	// retiredOutput completes a change of output. Set it to the old output, Kubernetes or MCP, once no istiod depends
	// on that. The sink then deletes its objects from the API server, or stops serving MCP.
	// +optional
	RetiredOutput Output `json:"retiredOutput,omitempty"`

	// mcp configures how the sink serves istiod when output is MCP.
	// +optional
	MCP MCP `json:"mcp,omitzero"`

	// pods configures the sink's pods, such as their number, resources and placement.
	// +optional
	Pods common.Pods `json:"pods,omitzero"`
}

// Source refers to a ConsulSource whose events the sink accepts.
type Source struct {
	// name is the name of the ConsulSource.
	Name common.ObjectName `json:"name"`

	// namespace is the namespace of the ConsulSource. The default is the IstioSink's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be the name of one namespace: lower-case letters, digits and dashes, with a letter or a digit at each end"
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// signingSecret names a Secret in the IstioSink's namespace that holds the keys that the source signs its events
	// with. The default is the ConsulSource's own signing Secret. You must set this for a source in another namespace,
	// or for an adapter that runs without the controller.
	// +optional
	SigningSecret common.ObjectName `json:"signingSecret,omitempty"`

	// network is the Istio network of this source's instances, in a multi-network mesh. A network in spec.network or
	// in a rule under spec.services overrides it.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Network string `json:"network,omitempty"`
}

// ServiceRule overrides the settings of the services that it selects. It needs name, match or both.
// +kubebuilder:validation:XValidation:rule="!(has(self.virtualIP) || has(self.podSelector)) || !has(self.name) || !(self.name.contains('*') || self.name.contains('?'))",message="virtualIP and podSelector belong to one service, so name can't be a glob"
// +kubebuilder:validation:XValidation:rule="!(has(self.virtualIP) || has(self.podSelector)) || !has(self.match)",message="virtualIP and podSelector belong to one service, so the rule can't have match"
// +kubebuilder:validation:XValidation:rule="has(self.name) || has(self.match)",message="a rule needs name or match"
type ServiceRule struct {
	// name selects services by their name in Consul, or by a glob such as "*-management". It is optional if match is
	// set.
	// +optional
	Name common.Glob `json:"name,omitempty"`

	// match selects services that have at least one instance, healthy or not, with all of these tags and Meta. The
	// rule then applies to the whole service. Letter case is ignored. Example: {meta: {framework: spring}}.
	// +optional
	Match *Match `json:"match,omitempty"`

	Settings `json:",inline"`
}

// Match describes an instance, healthy or not. It must have all that is listed, in any letter case.
// +kubebuilder:validation:XValidation:rule="has(self.tags) || has(self.meta)",message="match needs tags or meta"
type Match struct {
	// tags lists the tags that the instance must all have. Each can be a glob. Example: [mesh, "v2*"].
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Tags []common.Glob `json:"tags,omitempty"`

	// meta lists the Meta keys that the instance must all have, each with a value or a glob. A tag of the form
	// key=value or key|value also counts as Meta. Example: {env: "prod*"}.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Meta map[string]common.Glob `json:"meta,omitempty"`
}

// Covers reports whether the rule's name lets it apply to a service. Its match may still keep it from that.
func (r ServiceRule) Covers(service string) bool { return r.Name == "" || r.Name.Matches(service) }

// Removal configures when a service that is deregistered from Consul is removed from the mesh.
type Removal struct {
	// gracePeriod is how long a host stays in the mesh, with no endpoints, after its service is deregistered. A
	// service that is registered again within that time keeps its port and virtual IP. The default is 5m.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')",message="must be a duration, such as 5m"
	// +optional
	GracePeriod *metav1.Duration `json:"gracePeriod,omitempty"`

	// holdPercent is the threshold for a mass removal. If a source loses more than this percentage of its services at
	// once, and at least holdMinServices, the sink keeps them in the mesh for up to holdTimeout. The default is 50.
	// Set it to 100 to never hold removals.
	// +kubebuilder:default=50
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	HoldPercent int32 `json:"holdPercent,omitempty"`

	// holdMinServices is the smallest number of services that a source must lose at once for the sink to hold their
	// removal. holdPercent must be exceeded too. The default is 10.
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self <= 2147483647",message="must be at most 2147483647"
	// +optional
	HoldMinServices int32 `json:"holdMinServices,omitempty"`

	// holdTimeout is the longest time that a mass removal is held. The default is 15m. To end a hold early, give the
	// IstioSink's annotation consul.knative.dev/release-removals a new value.
	// +kubebuilder:default="15m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')",message="must be a duration, such as 15m"
	// +optional
	HoldTimeout *metav1.Duration `json:"holdTimeout,omitempty"`
}

// IstioSinkStatus is the observed state of an IstioSink.
type IstioSinkStatus struct {
	duckv1.Status        `json:",inline"`
	duckv1.AddressStatus `json:",inline"`
	common.Totals        `json:",inline"`

	// sources shows the state of each ConsulSource in spec.sources.
	// +optional
	Sources []SourceStatus `json:"sources,omitempty"`

	// policies lists the Knative EventPolicies that the sink enforces.
	// +optional
	Policies []AppliedPolicy `json:"policies,omitempty"`

	// mcp shows how to connect istiod to the sink, and which istiods are connected. It is present only while the sink
	// serves MCP.
	// +optional
	MCP *MCPStatus `json:"mcp,omitempty"`

	// pause shows how many changes are waiting for the sink to resume. It is present only while the sink is paused.
	// +optional
	Pause *PauseStatus `json:"pause,omitempty"`

	// claimNamespaces lists the namespaces in which the sink has been given permissions because of a ServiceClaim.
	// +optional
	ClaimNamespaces []ClaimNamespace `json:"claimNamespaces,omitempty"`

	// matchedServices lists the claimed services whose delegation depends on their tags or Meta, with the verdicts.
	// +optional
	MatchedServices []MatchedService `json:"matchedServices,omitempty"`
}

// PauseStatus shows how many changes are waiting for a paused sink to resume.
type PauseStatus struct {
	// waitingServices is the number of services that would change in the mesh if the sink resumed now.
	WaitingServices int32 `json:"waitingServices"`

	// waitingChanges is the number of ServiceEntries and WorkloadEntries that would be created, updated or deleted if
	// the sink resumed now.
	WaitingChanges int32 `json:"waitingChanges"`
}

// AppliedPolicy names an EventPolicy in the sink's namespace.
type AppliedPolicy struct {
	// apiVersion is the API group and version of the EventPolicy.
	APIVersion string `json:"apiVersion"`

	// name is the name of the EventPolicy.
	Name string `json:"name"`
}

// SourceStatus is the state of one ConsulSource, as the sink sees it.
type SourceStatus struct {
	// name identifies the ConsulSource, as namespace/name.
	Name string `json:"name"`

	// state shows whether the source's periodic catalog.listed events arrive. It is Waiting before the first one,
	// Heard while they arrive, and Silent when three in a row are missing.
	State SourceState `json:"state"`

	// heldRemovals is the number of services that disappeared from Consul in a mass removal, and that the sink still
	// keeps in the mesh.
	// +optional
	HeldRemovals int32 `json:"heldRemovals,omitempty"`

	// heldUntil is when the earliest hold ends and its services are removed, unless they are registered again first.
	// +optional
	HeldUntil *metav1.Time `json:"heldUntil,omitempty"`
}

// SourceState shows whether a source's catalog.listed events arrive.
type SourceState string

// The states of a source.
const (
	SourceWaiting SourceState = "Waiting"
	SourceHeard   SourceState = "Heard"
	SourceSilent  SourceState = "Silent"
)

// +kubebuilder:object:root=true

// IstioSinkList is a list of IstioSinks.
type IstioSinkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []IstioSink `json:"items"`
}
