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
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name labels the sink's entries, so it can have 63 characters at most"

// IstioSink receives the events of ConsulSources, and keeps ServiceEntries and WorkloadEntries
// equal to them: in its own namespace, or in that of a service's ServiceClaim.
type IstioSink struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which sources to obey, and how their services appear in the mesh.
	Spec IstioSinkSpec `json:"spec"`

	// Status is what the controller and the sink's pod see.
	// +optional
	Status IstioSinkStatus `json:"status,omitzero"`
}

// IstioSinkSpec says which sources to obey, and how their services appear in the mesh.
// +kubebuilder:validation:XValidation:rule="!has(self.virtualIP) && !has(self.podSelector)",message="virtualIP and podSelector belong to one service: set them under services"
// +kubebuilder:validation:XValidation:rule="!has(self.retiredOutput) || self.retiredOutput.trim().lowerAscii() != (has(self.output) ? self.output.trim().lowerAscii() : 'kubernetes')",message="retiredOutput can't be the output in use"
type IstioSinkSpec struct {
	// Sources are the ConsulSources to obey. The first one's services get the plain hosts.
	// Taking a source off this list removes its entries.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Sources []Source `json:"sources"`

	// The settings of every service, unless a rule under services replaces them.
	Settings `json:",inline"`

	// Services holds settings for the services that match by name, tag or Meta.
	// Every rule that matches applies, and a later one wins field by field.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Services []ServiceRule `json:"services,omitempty"`

	// Delegations say which namespaces may take which services, with a ServiceClaim.
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Delegations []Delegation `json:"delegations,omitempty"`

	// Paused stops all changes to the mesh, those of health too. The sink goes on taking events, and catches up when this is unset.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// VirtualIPRange is where each host's stable address comes from. Nothing else may use it.
	// +kubebuilder:default="241.0.0.0/8"
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="isCIDR(self.trim())",message="must be a CIDR range, such as 241.0.0.0/8"
	// +optional
	VirtualIPRange string `json:"virtualIPRange,omitempty"`

	// Removal says how entries go when services leave Consul.
	// +kubebuilder:default={}
	// +optional
	Removal Removal `json:"removal,omitzero"`

	// DeletionPolicy says what becomes of the entries when this IstioSink is deleted:
	// Retain leaves them for a new sink of the same name to adopt, and Delete removes them.
	// +kubebuilder:default=Retain
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['retain', 'delete']",message="must be Retain or Delete"
	// +optional
	DeletionPolicy string `json:"deletionPolicy,omitempty"`

	// Output is Kubernetes (the default), which writes the entries to the API server, or MCP, which serves them to istiod.
	// After a change, the old output is kept up to date too, until retiredOutput names it.
	// +optional
	Output Output `json:"output,omitempty"`

	// RetiredOutput ends a change of output. Set it once no istiod depends on the old one.
	// +optional
	RetiredOutput Output `json:"retiredOutput,omitempty"`

	// MCP says how istiod is served where the output is MCP.
	// +optional
	MCP MCP `json:"mcp,omitzero"`

	// Pods shapes the sink's pods.
	// +optional
	Pods common.Pods `json:"pods,omitzero"`
}

// Source names a ConsulSource.
type Source struct {
	// Name is the ConsulSource's name.
	Name common.ObjectName `json:"name"`

	// Namespace is the ConsulSource's namespace: the sink's own by default.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// SigningSecret names a Secret in the sink's namespace that holds the source's signing keys.
	// It is needed for a source in another namespace, or one that runs without the controller.
	// +optional
	SigningSecret common.ObjectName `json:"signingSecret,omitempty"`

	// Network is the Istio network of this source's instances, unless a service's settings name one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Network string `json:"network,omitempty"`
}

// ServiceRule holds the settings of the services that it matches.
// +kubebuilder:validation:XValidation:rule="!(has(self.virtualIP) || has(self.podSelector)) || !has(self.name) || !(self.name.contains('*') || self.name.contains('?'))",message="virtualIP and podSelector belong to one service, so name can't be a glob"
// +kubebuilder:validation:XValidation:rule="!(has(self.virtualIP) || has(self.podSelector)) || !has(self.match)",message="virtualIP and podSelector belong to one service, so the rule can't have match"
// +kubebuilder:validation:XValidation:rule="has(self.name) || has(self.match)",message="a rule needs name or match"
type ServiceRule struct {
	// Name is a service's name in Consul, or a glob. With match, it may be left out.
	// +optional
	Name common.Glob `json:"name,omitempty"`

	// Match narrows the rule to the services that have an instance with these tags and Meta.
	// The rule then applies to the whole service.
	// +optional
	Match *Match `json:"match,omitempty"`

	Settings `json:",inline"`
}

// Match describes an instance, healthy or not. It must have all that is listed, in any letter case.
// +kubebuilder:validation:XValidation:rule="has(self.tags) || has(self.meta)",message="match needs tags or meta"
type Match struct {
	// Tags are tags or globs.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Tags []common.Glob `json:"tags,omitempty"`

	// Meta gives a value or a glob for each key of the service's Meta. A tag key=value or key|value counts too.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Meta map[string]common.Glob `json:"meta,omitempty"`
}

// Covers reports whether the rule's name lets it apply to a service. Its match may still keep it from that.
func (r ServiceRule) Covers(service string) bool { return r.Name == "" || r.Name.Matches(service) }

// Removal says how entries go when services leave Consul.
type Removal struct {
	// GracePeriod is how long a host stays, with no endpoints, after its service has left.
	// A service that returns in time keeps its port and virtual IP.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')",message="must be a duration, such as 5m"
	// +optional
	GracePeriod *metav1.Duration `json:"gracePeriod,omitempty"`

	// HoldPercent holds removals once a source's catalog has shrunk by more than this share.
	// 100 turns holding off.
	// +kubebuilder:default=50
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	HoldPercent int32 `json:"holdPercent,omitempty"`

	// HoldMinServices is the fewest services that a catalog must lose for removals to be held.
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self <= 2147483647",message="must be 2147483647 at most"
	// +optional
	HoldMinServices int32 `json:"holdMinServices,omitempty"`

	// HoldTimeout is how long removals are held at most.
	// +kubebuilder:default="15m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')",message="must be a duration, such as 15m"
	// +optional
	HoldTimeout *metav1.Duration `json:"holdTimeout,omitempty"`
}

// IstioSinkStatus is what the controller and the sink's pod see.
type IstioSinkStatus struct {
	duckv1.Status        `json:",inline"`
	duckv1.AddressStatus `json:",inline"`
	common.Totals        `json:",inline"`

	// Sources tells how each listed source is doing.
	// +optional
	Sources []SourceStatus `json:"sources,omitempty"`

	// Policies lists the EventPolicies that apply to this sink and are in force.
	// +optional
	Policies []AppliedPolicy `json:"policies,omitempty"`

	// MCP is there while the sink serves MCP.
	// +optional
	MCP *MCPStatus `json:"mcp,omitempty"`

	// Pause is there from when the sink has stopped its changes until it resumes.
	// +optional
	Pause *PauseStatus `json:"pause,omitempty"`

	// ClaimNamespaces lists where the sink has rights for the sake of ServiceClaims.
	// +optional
	ClaimNamespaces []ClaimNamespace `json:"claimNamespaces,omitempty"`
}

// PauseStatus tells how much waits for the end of a pause.
type PauseStatus struct {
	// WaitingServices is the number of services whose entries would change.
	WaitingServices int32 `json:"waitingServices"`

	// WaitingChanges is the number of entries that would be created, updated or deleted.
	WaitingChanges int32 `json:"waitingChanges"`
}

// AppliedPolicy names an EventPolicy in the sink's namespace.
type AppliedPolicy struct {
	// APIVersion is the EventPolicy's group and version.
	APIVersion string `json:"apiVersion"`

	// Name is the EventPolicy's name.
	Name string `json:"name"`
}

// SourceStatus tells how one listed source is doing, as the sink sees it.
type SourceStatus struct {
	// Name is the source's namespace and name, with a slash between them.
	Name string `json:"name"`

	// State is Heard while listings arrive, Waiting before the first, and Silent when they are overdue.
	State SourceState `json:"state"`

	// HeldRemovals is the number of services that have left Consul but are kept in the mesh.
	// +optional
	HeldRemovals int32 `json:"heldRemovals,omitempty"`

	// HeldUntil is when the first of those services go, unless the catalog recovers or they are released.
	// +optional
	HeldUntil *metav1.Time `json:"heldUntil,omitempty"`
}

// SourceState says whether a source's listings arrive.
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
