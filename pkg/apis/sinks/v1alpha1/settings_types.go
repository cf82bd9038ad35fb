package v1alpha1

import common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"

// Settings say how a Consul service appears in the mesh.
type Settings struct {
	// Exclude leaves the service out of the mesh.
	// The service "consul" is left out unless this is set to false.
	// +optional
	Exclude *bool `json:"exclude,omitempty"`

	// IncludeConnect routes to Connect proxies and gateways, which are left out by default.
	// +optional
	IncludeConnect *bool `json:"includeConnect,omitempty"`

	// IncludeKubernetes routes to instances that consul-k8s registered, which are left out by default.
	// +optional
	IncludeKubernetes *bool `json:"includeKubernetes,omitempty"`

	// Hosts says which hosts the service gets.
	// +optional
	Hosts Hosts `json:"hosts,omitzero"`

	// Port is the port that callers use. By default it is the commonest instance port when the host
	// is created, and is then kept. Ports that the service moves to are added beside it, unless this is set.
	// Instances that are registered with no port are reached on this one.
	// +optional
	Port Port `json:"port,omitempty"`

	// Protocol is that port's protocol, whatever the instances say.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// DefaultProtocol stands in where neither protocol nor an instance says anything. The default is TCP.
	// +optional
	DefaultProtocol Protocol `json:"defaultProtocol,omitempty"`

	// Ports are named ports that the service's hosts always have. An instance that lacks one is left out of them.
	// Named ports that aren't listed here are added while every instance has them.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Ports []NamedPort `json:"ports,omitempty"`

	// ExtraPorts are ports that the instances listen on, but don't register. Each reaches the same port of every instance.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=port
	// +optional
	ExtraPorts []ExtraPort `json:"extraPorts,omitempty"`

	// SplitByTag moves the instances that have one of these tags from the service's host to <tag>.<host>,
	// which has its own port and protocol.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=tag
	// +optional
	SplitByTag []Role `json:"splitByTag,omitempty"`

	// Address is the address to route to: service (the default), node, or a tagged address such as wan.
	// An instance that lacks it falls back to its service address, and then to its node's.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Address string `json:"address,omitempty"`

	// Location is MESH_INTERNAL (the default) or MESH_EXTERNAL.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']",message="must be MESH_INTERNAL or MESH_EXTERNAL"
	// +optional
	Location string `json:"location,omitempty"`

	// Resolution is AUTO (the default: DNS while an instance has a hostname, else STATIC),
	// STATIC, DNS, DNS_ROUND_ROBIN or NONE.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS', 'DNS_ROUND_ROBIN', 'NONE']",message="must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE"
	// +optional
	Resolution string `json:"resolution,omitempty"`

	// Endpoints is WorkloadEntries (the default: an object for each instance), Inline, which lists
	// the instances in their hosts' ServiceEntries and costs istiod far less in a big catalog, or Auto,
	// which gives a small catalog the first and a big one the second.
	// A host whose instances share an address gets WorkloadEntries all the same.
	// Where the output is MCP, endpoints are inline unless this is set to WorkloadEntries.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['workloadentries', 'inline', 'auto']",message="must be WorkloadEntries, Inline or Auto"
	// +optional
	Endpoints string `json:"endpoints,omitempty"`

	// ExportTo lists the namespaces that see the hosts: "." is the sink's own, "*" is all and "~" is none.
	// Callers in ambient mode ignore it.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$`
	// +kubebuilder:validation:XValidation:rule="size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))",message="* and ~ must stand alone"
	// +optional
	ExportTo []string `json:"exportTo,omitempty"`

	// SubjectAltNames are the names that callers expect in the instances' certificates.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	SubjectAltNames []string `json:"subjectAltNames,omitempty"`

	// ServiceAccount is the instances' identity in the sink's namespace.
	// It turns mutual TLS on, so the instances need sidecars.
	// +optional
	ServiceAccount common.ObjectName `json:"serviceAccount,omitempty"`

	// Network is the instances' Istio network.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Network string `json:"network,omitempty"`

	// VirtualIP fixes the address of one service's main host.
	// +kubebuilder:validation:MaxLength=48
	// +kubebuilder:validation:XValidation:rule="isIP(self.trim()) && !ip(self.trim()).isUnspecified()",message="must be an IP address"
	// +optional
	VirtualIP string `json:"virtualIP,omitempty"`

	// Health says which instances get traffic.
	// +optional
	Health Health `json:"health,omitzero"`

	// Labels says which tags and Meta become labels.
	// +optional
	Labels Labels `json:"labels,omitzero"`

	// EntryMetadata holds labels and annotations for the service's ServiceEntries.
	// +optional
	EntryMetadata EntryMetadata `json:"entryMetadata,omitzero"`

	// PodSelector adds the pods with these labels, in the sink's namespace, to one service's host.
	// The host then stays when the service leaves Consul.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	PodSelector map[string]LabelValue `json:"podSelector,omitempty"`

	// PodPort is the port that those pods listen on, where it isn't the service's.
	// +optional
	PodPort Port `json:"podPort,omitempty"`
}

// Hosts says which hosts a service gets.
type Hosts struct {
	// Suffix follows the service's name. The default is service.consul.
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')",message="must be a domain name, such as service.consul"
	// +optional
	Suffix string `json:"suffix,omitempty"`

	// Aliases are further hosts. {name} stands for the service and {dc} for the datacenter:
	// "{name}" is the bare name, and "{name}.service.{dc}.consul" reaches one datacenter.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=200
	// +kubebuilder:validation:items:Pattern=`^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$`
	// +optional
	Aliases []string `json:"aliases,omitempty"`

	// Tags each add a host <tag>.<host>, for the instances that have the tag at the time. They can be globs,
	// such as "*", which pass over the tags that can't be part of a host. A service gets 32 such hosts at most.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Pattern=`^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$`
	// +optional
	Tags []Tag `json:"tags,omitempty"`

	// Datacenters adds [<tag>.]<service>.service.<datacenter>.consul for every source, the first one too.
	// +optional
	Datacenters *bool `json:"datacenters,omitempty"`

	// MergeDatacenters puts the instances of all sources under one host, each with its locality.
	// +optional
	MergeDatacenters *bool `json:"mergeDatacenters,omitempty"`
}

// NamedPort is a further port, which instances give in Consul's Ports, in port-<name> Meta or as a tagged address.
type NamedPort struct {
	// Name is the port's name in Consul.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$`
	Name string `json:"name"`

	// Port is the port that callers use: by default the commonest among the instances.
	// +optional
	Port Port `json:"port,omitempty"`

	// Protocol is the port's protocol: by default what its name or address says.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// ExtraPort is a port that no instance registers.
type ExtraPort struct {
	// Port is the port that callers dial, and that the instances listen on.
	Port Port `json:"port"`

	// Protocol is the port's protocol: defaultProtocol by default.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// Role is the part of a service that has one tag.
type Role struct {
	// Tag marks the role's instances.
	// +kubebuilder:validation:Pattern=`^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$`
	Tag Tag `json:"tag"`

	// Port is the port that callers use: by default the commonest among the role's instances.
	// +optional
	Port Port `json:"port,omitempty"`

	// Protocol is that port's protocol.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// Health says which instances get traffic.
type Health struct {
	// RouteWarning set to false takes out instances in warning. By default they stay, at their warning weight.
	// +optional
	RouteWarning *bool `json:"routeWarning,omitempty"`

	// KeepAllWhenAllFail routes to every instance while none is healthy, except those in maintenance.
	// +optional
	KeepAllWhenAllFail *bool `json:"keepAllWhenAllFail,omitempty"`
}

// Labels says which tags and Meta become labels. A list that isn't set allows all, and an empty one allows none.
type Labels struct {
	// Tags are globs for plain tags, and for the keys of key|value and key=value tags.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Tags []common.Glob `json:"tags,omitzero"`

	// Meta are globs for the keys of the service's Meta.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Meta []common.Glob `json:"meta,omitzero"`
}

// EntryMetadata is added to ServiceEntries. Rules add to it key by key, and a later value wins.
type EntryMetadata struct {
	// Labels are such as istio.io/use-waypoint.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	Labels map[string]EntryLabelValue `json:"labels,omitempty"`

	// Annotations are such as those that tell a GitOps tool to leave an object alone.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	Annotations map[string]EntryAnnotationValue `json:"annotations,omitempty"`
}

// EntryLabelValue is the value of a Kubernetes label, which may be empty.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$`
type EntryLabelValue string

// EntryAnnotationValue is the value of an annotation.
// +kubebuilder:validation:MaxLength=4096
type EntryAnnotationValue string

// Port is a TCP port number.
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type Port int32

// Protocol is a protocol that Istio knows, in any letter case.
// +kubebuilder:validation:MaxLength=12
// +kubebuilder:validation:XValidation:rule="self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']",message="must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO, MYSQL or REDIS"
type Protocol string

// Tag is a Consul tag that can be part of a host.
// +kubebuilder:validation:MaxLength=63
type Tag string

// LabelValue is the value of a Kubernetes label.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$`
type LabelValue string
