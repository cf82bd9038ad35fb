package v1alpha1

import common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"

// Settings configure how a Consul service appears in the mesh.
type Settings struct {
	// exclude leaves the service out of the mesh when it is true. By default, only the service named consul is left
	// out. To make services opt-in, set spec.exclude to true, and exclude to false in a rule under spec.services.
	// +optional
	Exclude *bool `json:"exclude,omitempty"`

	// includeConnect also routes to Consul Connect proxies and gateways. The default is false, because they expect
	// Consul's own mutual TLS.
	// +optional
	IncludeConnect *bool `json:"includeConnect,omitempty"`

	// includeKubernetes also routes to instances that consul-k8s registered from Kubernetes. The default is false,
	// because their traffic would loop back into the mesh.
	// +optional
	IncludeKubernetes *bool `json:"includeKubernetes,omitempty"`

	// hosts configures the service's hostnames in the mesh. By default, the service web gets web.service.consul.
	// +optional
	Hosts Hosts `json:"hosts,omitzero"`

	// port is the port that callers dial. Each instance gets the traffic on the port that it registered, or on this
	// port if it registered none. The default is the port that most instances use when the host is created. The
	// host also gets the fixed ports that its instances register.
	// +optional
	Port Port `json:"port,omitempty"`

	// protocol is the protocol of the host's main port: HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO, MYSQL or
	// REDIS. The default is the protocol that the healthy instances declare, for example with the Meta or tag
	// protocol=http. In a rule that names one service, it also takes in a service that would be left to Consul's DNS
	// because it seems to use UDP.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// defaultProtocol is the protocol to assume for an instance that declares none, and for an item of extraPorts that
	// has none. It takes the same values as protocol. The default is TCP. It doesn't apply to ports on which servers
	// usually speak first, such as 3306, unless it is in a rule that names the service.
	// +optional
	DefaultProtocol Protocol `json:"defaultProtocol,omitempty"`

	// ports lists named ports that the service's hosts must always have. An instance that lacks one of them gets no
	// traffic at all. A named port that isn't listed here is on the main host while some instance has it.
	// Example: [{name: admin, port: 9000, protocol: HTTP}].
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

	// splitByTag moves the instances that have one of these tags from the service's main host to <tag>.<host>, which
	// has its own port and protocol. For example, [{tag: rpc, protocol: TCP}] moves those of the service nomad that
	// are tagged rpc to rpc.nomad.service.consul.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=tag
	// +optional
	SplitByTag []Role `json:"splitByTag,omitzero"`

	// address chooses which address of an instance to route to: service (the default), node, or the name of a tagged
	// address such as wan. If an instance lacks that address, its service address is used, or else its node's.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Address string `json:"address,omitempty"`

	// location is the ServiceEntry's location: MESH_INTERNAL (the default) or MESH_EXTERNAL. The latter costs
	// sidecars less memory, but Istio then never turns on mutual TLS by itself, also not for pods.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']",message="must be MESH_INTERNAL or MESH_EXTERNAL"
	// +optional
	Location string `json:"location,omitempty"`

	// resolution is the ServiceEntry's resolution: AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE. AUTO, the default, uses
	// DNS while an instance that gets traffic has a hostname other than its machine's own, and STATIC otherwise. STATIC
	// and NONE skip such instances. Under NONE the host lists its instances' addresses in place of a virtual IP, and
	// captures calls to those.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS', 'DNS_ROUND_ROBIN', 'NONE']",message="must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE"
	// +optional
	Resolution string `json:"resolution,omitempty"`

	// endpoints decides how instances are represented in Istio. WorkloadEntries creates one WorkloadEntry for each
	// instance. Inline lists the instances in the ServiceEntry, which costs istiod far less in a large catalog. Auto,
	// the default, uses WorkloadEntries in a small catalog and Inline in a large one. Some hosts need WorkloadEntries
	// regardless, such as one with a podSelector or with two instances at one address unless the mesh has only
	// sidecars. When output is MCP, Auto means Inline, and instances may share an address.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['workloadentries', 'inline', 'auto']",message="must be WorkloadEntries, Inline or Auto"
	// +optional
	Endpoints string `json:"endpoints,omitempty"`

	// exportTo lists the namespaces that can see the service's hosts. "." is the IstioSink's namespace, "*" is all
	// namespaces and "~" is none. If it isn't set, the mesh's default applies. Callers in ambient mode ignore
	// exportTo.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:XValidation:rule=`self.matches(r'^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$')`,message="must be the name of a namespace (letters, digits and dashes), or . for this namespace, * for all or ~ for none"
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message=`an empty list would open the hosts to every namespace: write ["."] for this namespace alone, or ["*"] for all`
	// +kubebuilder:validation:XValidation:rule="size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))",message="* and ~ can't be combined with other items"
	// +optional
	ExportTo []string `json:"exportTo,omitzero"`

	// subjectAltNames lists the names that callers accept in the instances' certificates. Example:
	// ["spiffe://cluster.local/ns/shop/sa/shop"].
	// +kubebuilder:validation:MaxItems=32
	// +optional
	SubjectAltNames []string `json:"subjectAltNames,omitzero"`

	// serviceAccount is the ServiceAccount whose identity the instances have. It is in the IstioSink's namespace, or
	// in the ServiceClaim's if the service is claimed. Setting it turns on mutual TLS, so the instances need sidecars.
	// +optional
	ServiceAccount common.ObjectName `json:"serviceAccount,omitempty"`

	// network is the Istio network of the instances, in a multi-network mesh. The default is the network of their
	// source in spec.sources.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Network string `json:"network,omitempty"`

	// virtualIP sets the address of the service's main host, such as 241.0.0.10. By default, one is chosen from
	// spec.virtualIPRange. It is allowed only in a rule under spec.services that names one service.
	// +kubebuilder:validation:MaxLength=48
	// +kubebuilder:validation:XValidation:rule="isIP(self.trim()) && !ip(self.trim()).isUnspecified()",message="must be an IP address"
	// +optional
	VirtualIP string `json:"virtualIP,omitempty"`

	// health configures which instances get traffic, depending on their Consul health checks. By default, those that
	// are passing or in warning do.
	// +optional
	Health Health `json:"health,omitzero"`

	// labels selects which Consul tags and Meta become labels of the endpoints, for use in a DestinationRule's
	// subsets. By default, all of them do.
	// +optional
	Labels Labels `json:"labels,omitzero"`

	// entryMetadata adds labels and annotations to the service's ServiceEntries. The values in the spec and in every
	// matching rule are merged key by key, and a later value wins.
	// +optional
	EntryMetadata EntryMetadata `json:"entryMetadata,omitzero"`

	// podSelector adds the pods with these labels, in the IstioSink's namespace, to the service's host beside its
	// Consul instances. The host then stays in the mesh even if the service is deregistered. It is allowed only in a
	// rule under spec.services that names one service. Example: {app: shop}.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	PodSelector map[string]LabelValue `json:"podSelector,omitempty"`

	// podPort is the port that the pods of podSelector listen on. The default is the port that callers dial.
	// +optional
	PodPort Port `json:"podPort,omitempty"`
}

// Hosts configures a service's hostnames in the mesh.
type Hosts struct {
	// suffix is the domain that follows the service's name in its host. The default is service.consul, which gives
	// hosts such as web.service.consul.
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')",message="must be a domain name, such as service.consul"
	// +optional
	Suffix string `json:"suffix,omitempty"`

	// aliases lists additional hosts for the service. {name} is replaced by the service's name, and {dc} by a
	// datacenter. A host with {dc} reaches only that datacenter's instances. Example:
	// ["{name}", "{name}.{dc}.example.com"].
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=200
	// +kubebuilder:validation:items:XValidation:rule=`self.matches(r'^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$')`,message="must be letters, digits, dashes, dots and the placeholders {name} and {dc}, such as {name}.{dc}.example.com"
	// +optional
	Aliases []string `json:"aliases,omitzero"`

	// tags lists Consul tags that get a host of their own, which reaches only the instances that currently have the
	// tag. For example, [primary] adds primary.db.service.consul for the service db. A glob such as "*" skips tags
	// that aren't valid in a hostname. At most 32 tags of a service get a host. By default, none does.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:XValidation:rule=`self.matches(r'^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$')`,message="must be letters, digits, dashes, dots and the wildcards * and ?, with no dash or dot at either end"
	// +optional
	Tags []Tag `json:"tags,omitzero"`

	// datacenters adds hosts that include the datacenter, such as web.service.dc1.consul, for every source. By
	// default, the first source gets no such hosts.
	// +optional
	Datacenters *bool `json:"datacenters,omitempty"`

	// mergeDatacenters puts the instances from all sources behind the service's main host, each with its locality, so
	// that Istio can fail over between datacenters. By default, the main host has only the first source's instances.
	// +optional
	MergeDatacenters *bool `json:"mergeDatacenters,omitempty"`
}

// NamedPort is an additional port that instances register by name: in Consul's Ports, as the Meta key port-<name>,
// or as a tagged address.
type NamedPort struct {
	// name is the name of the port in Consul, such as admin for the Meta key port-admin.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')`,message="must be letters, digits, dashes and underscores, with a letter or a digit at each end"
	Name string `json:"name"`

	// port is the port that callers dial. The default is the number that most instances use when the port is added to
	// the host.
	// +optional
	Port Port `json:"port,omitempty"`

	// protocol is the port's protocol, such as HTTP. By default it is taken from the port's name, as in grpc or
	// http-admin, or from the scheme of its tagged address. Otherwise the IstioSink's defaultProtocol applies.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// ExtraPort is a port that the instances listen on but don't register in Consul.
type ExtraPort struct {
	// port is the port that callers dial and that the instances listen on.
	Port Port `json:"port"`

	// protocol is the port's protocol, such as HTTP. The default is the IstioSink's defaultProtocol.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// Role gives the instances that have one tag a host of their own.
type Role struct {
	// tag is the Consul tag that selects the instances. It is also the start of their host.
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')`,message="must be letters, digits, dashes and dots, with a letter or a digit at each end"
	Tag Tag `json:"tag"`

	// port is the port that callers dial on the tag's host. The default is the port that most of the tagged instances
	// use when the host is created.
	// +optional
	Port Port `json:"port,omitempty"`

	// protocol is the protocol of the tag's host, such as HTTP. The default is the protocol that most of the tagged
	// instances declare.
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`
}

// Health configures which instances get traffic, depending on their Consul health checks.
type Health struct {
	// routeWarning decides whether instances whose health is warning get traffic. The default is true, and they then
	// have their warning weight from Consul.
	// +optional
	RouteWarning *bool `json:"routeWarning,omitempty"`

	// keepAllWhenAllFail sends traffic to all instances, except those in maintenance, while none of them is healthy.
	// That guards against a broken health check. The default is false, which leaves the host with no endpoints.
	// +optional
	KeepAllWhenAllFail *bool `json:"keepAllWhenAllFail,omitempty"`
}

// Labels selects which Consul tags and Meta become labels of the endpoints.
type Labels struct {
	// tags lists globs for the tags that become labels. A tag of the form key=value or key|value is matched by its
	// key. If this isn't set, all tags become labels, and with [] none does. Example: [version, canary].
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Tags []common.Glob `json:"tags,omitzero"`

	// meta lists globs for the Meta keys that become labels. If this isn't set, all keys become labels, and with []
	// none does. Example: [version, "team-*"].
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Meta []common.Glob `json:"meta,omitzero"`
}

// EntryMetadata holds labels and annotations to add to ServiceEntries.
type EntryMetadata struct {
	// labels are added to the ServiceEntries. Keys under consul.knative.dev are reserved. Labels that other tools add
	// are removed, so list those here too. Example: {istio.io/use-waypoint: waypoint}.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	Labels map[string]EntryLabelValue `json:"labels,omitempty"`

	// annotations are added to the ServiceEntries, for example to tell a GitOps tool to ignore them. Keys under
	// consul.knative.dev are reserved.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))",message="each key must be a name of up to 63 letters, digits, dashes, underscores and dots, with an optional prefix such as example.com/"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))",message="keys under consul.knative.dev are reserved"
	// +optional
	Annotations map[string]EntryAnnotationValue `json:"annotations,omitempty"`
}

// EntryLabelValue is the value of a Kubernetes label, which may be empty.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$')`,message="must be empty, or letters, digits, dashes, underscores and dots, with a letter or a digit at each end"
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
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$')`,message="must be letters, digits, dashes, underscores and dots, with a letter or a digit at each end"
type LabelValue string
