package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// ReleaseAnnotation on a ConsulSource confirms that what its token can no longer read is to be removed, each time its
// value changes.
const ReleaseAnnotation = "consul.knative.dev/release-removals"

// +genclient
// +genreconciler
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;knative;sources
// +kubebuilder:metadata:labels={"duck.knative.dev/source=true","eventing.knative.dev/source=true","knative.dev/crd-install=true"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Sink",type=string,JSONPath=`.status.sinkUri`
// +kubebuilder:printcolumn:name="Services",type=integer,JSONPath=`.status.services`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Problems",type=integer,JSONPath=`.status.problemCount`
// +kubebuilder:printcolumn:name="Worst Problem",type=string,JSONPath=`.status.problems[0].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ConsulSource watches one Consul datacenter and sends its changes as CloudEvents to the destination in spec.sink,
// which is usually a Broker. The controller runs a Deployment for it, called the adapter. A change of the spec replaces
// its pods. To finish a foreground deletion after the controller is gone, delete the source again in the background.
type ConsulSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec configures how to reach Consul, what to watch, and where to send the events. Only consul.address and sink
	// are required.
	Spec ConsulSourceSpec `json:"spec"`

	// status is the observed state of the ConsulSource.
	// +optional
	Status ConsulSourceStatus `json:"status,omitzero"`
}

// ConsulSourceSpec configures how to reach Consul, what to watch, and where to send the events.
// +kubebuilder:validation:XValidation:rule="has(self.sink) && (has(self.sink.ref) || has(self.sink.uri))",message="a sink is required: set sink.ref or sink.uri"
// +kubebuilder:validation:XValidation:rule="!has(self.sink) || !has(self.sink.ref) || has(self.sink.ref.apiVersion)",message="sink.ref needs an apiVersion"
// +kubebuilder:validation:XValidation:rule="!has(self.sink) || !has(self.sink.uri) || (isURL(self.sink.uri) && (has(self.sink.ref) ? size(url(self.sink.uri).getScheme()) == 0 : url(self.sink.uri).getScheme() in ['http', 'https'] && size(url(self.sink.uri).getHost()) > 0))",message="sink.uri must be an http or https URL, or a path that starts with / if sink.ref is set"
// +kubebuilder:validation:XValidation:rule="!has(self.ceOverrides) || !has(self.ceOverrides.extensions) || ['id', 'source', 'specversion', 'type', 'subject', 'time', 'data', 'datacontenttype', 'dataschema', 'sequence', 'signature', 'partitionkey', 'datacenter', 'health', 'previoushealth'].all(name, !(name in self.ceOverrides.extensions))",message="ceOverrides can't replace an attribute that the source sets itself"
// +kubebuilder:validation:XValidation:rule="self.services.enabled || (has(self.keys) && size(self.keys) > 0) || has(self.nodes) || has(self.checks) || has(self.events)",message="nothing to watch: enable services, or set keys, nodes, checks or events"
// +kubebuilder:validation:XValidation:rule="!has(self.consul.peer) || size(self.consul.peer) == 0 || !(has(self.keys) || has(self.nodes) || has(self.checks) || has(self.events))",message="a peer exports only services: watch keys, nodes, checks and events in another source"
// +kubebuilder:validation:XValidation:rule="!has(self.queries) || !has(self.consul.peer) || size(self.consul.peer) == 0",message="a peer exports no prepared queries: set queries in another source"
// +kubebuilder:validation:XValidation:rule="!has(self.queries) || self.services.enabled",message="queries are sent as services: enable services, and set services.exclude to ['*'] to send only queries"
type ConsulSourceSpec struct {
	duckv1.SourceSpec `json:",inline"`
	Watches           `json:",inline"`

	// signingSecret names a Secret in the source's namespace that holds the keys to sign events with. An IstioSink
	// accepts only signed events. The Secret must have 1 to 8 values, each a key of at least 16 bytes. By default, the
	// controller generates a Secret.
	// +optional
	SigningSecret common.ObjectName `json:"signingSecret,omitempty"`

	// pods configures the adapter's pods, such as their number, resources and placement.
	// +optional
	Pods common.Pods `json:"pods,omitzero"`
}

// Watches says which Consul to watch, and for what. It is all of a spec that the adapter reads.
type Watches struct {
	// consul configures how to connect to Consul.
	Consul Consul `json:"consul"`

	// services selects the services and instances to watch. By default, all are watched. If you set several of
	// include, exclude, tags and filter, all of them apply.
	// +kubebuilder:default={}
	// +optional
	Services ServiceWatch `json:"services,omitzero"`

	// queries turns on prepared queries. The adapter executes each query every 5 seconds, and sends the result as a
	// service named <query>.query. Set it to {} for all queries. The token needs query:read. It is off by default.
	// A query that has no name or is a template is skipped, and one with an empty result counts as deregistered.
	// +optional
	Queries *QueryWatch `json:"queries,omitempty"`

	// keys lists keys and prefixes in Consul's KV store to send key.put and key.deleted events for. By default, none
	// is watched. Example: [{prefix: config/}].
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Keys []KeyWatch `json:"keys,omitempty"`

	// nodes turns on the events node.joined, node.changed and node.left. Set it to {} for all nodes. It is off by
	// default.
	// +optional
	Nodes *NodeWatch `json:"nodes,omitempty"`

	// checks turns on check.changed events for Consul's health checks. Set it to {} for all checks. It is off by
	// default. Service events include each instance's health either way.
	// +optional
	Checks *CheckWatch `json:"checks,omitempty"`

	// events turns on event.fired events for Consul's user events, as sent by "consul event". Set it to {} for all of
	// them. It is off by default. Consul spreads them by gossip with no guarantee, so the agent at address must be in
	// the watched datacenter.
	// +optional
	Events *UserEventWatch `json:"events,omitempty"`

	// keepMeta lists globs for the keys of Meta, and of tags such as key=value, that are sent as they are. By default,
	// a key that names a secret, such as db_password or api-token, is left out, and passwords in URLs are masked.
	// Example: [ring-token].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	KeepMeta []common.Glob `json:"keepMeta,omitempty"`

	// resyncPeriod is how often every service is sent again, so that subscribers recover from a lost event. It can be
	// from 1s to 24h. The default is 60s.
	// +kubebuilder:default="60s"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be a duration from 1s to 24h, such as 60s"
	// +optional
	ResyncPeriod *metav1.Duration `json:"resyncPeriod,omitempty"`
}

// Consul configures how to connect to one Consul datacenter.
// +kubebuilder:validation:XValidation:rule="has(self.address) || has(self.addresses)",message="address or addresses is required"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || !has(self.address) || !self.address.trim().lowerAscii().startsWith('http://')",message="tls is set, but the address starts with http://"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || !has(self.addresses) || !self.addresses.exists(a, a.trim().lowerAscii().startsWith('http://'))",message="tls is set, but one of the addresses starts with http://"
// +kubebuilder:validation:XValidation:rule="!has(self.token) || !has(self.login)",message="set either token or login"
type Consul struct {
	// address is the HTTP API of a Consul agent or server, such as https://consul.example:8501. Without a scheme, it
	// uses HTTPS if tls is set, or if a token or a login is set and the host isn't loopback. Otherwise it uses HTTP. It
	// is required unless addresses is set.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')`,message="must be [http:// or https://]host[:port][/path], such as https://consul.example:8501"
	// +optional
	Address string `json:"address,omitempty"`

	// addresses lists more agents or servers in the same datacenter to fail over to. They are tried in order, after
	// address. Example: ["https://consul-2.example:8501"].
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:XValidation:rule=`self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')`,message="must be [http:// or https://]host[:port][/path], such as https://consul.example:8501"
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// datacenter is the datacenter to watch, such as dc2. The default is that of the agent at address when the source
	// first reads it. The source then stays with that datacenter until this field names another.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Datacenter string `json:"datacenter,omitempty"`

	// namespace is the Consul Enterprise namespace to watch. A source watches only one.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="!self.contains('*')",message="a source watches one namespace, so * isn't allowed"
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// partition is the Consul Enterprise admin partition to watch.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Partition string `json:"partition,omitempty"`

	// peer is the name of a peered Consul cluster. If it is set, the source watches only the services imported from
	// that peer. The token then also needs peering = "read", and any proxy must let /v1/internal/ui/services through.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Peer string `json:"peer,omitempty"`

	// token refers to the key of a Secret that holds Consul's ACL token. The token needs service:read and node:read. A
	// changed Secret is picked up without a restart. It can't be set with login. Example:
	// {name: consul-token, key: token}.
	// +optional
	Token *SecretKey `json:"token,omitempty"`

	// login makes the adapter get its ACL token by logging in to a Consul auth method with its ServiceAccount. It
	// can't be set with token. Example: {authMethod: kubernetes}.
	// +optional
	Login *Login `json:"login,omitempty"`

	// tls configures the certificates for HTTPS connections to Consul.
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// maxConnections limits the number of connections that the adapter opens to Consul. The default is 96, and the
	// minimum is 40. Keep it below Consul's own limit for one client, which is 200 by default.
	// +kubebuilder:default=96
	// +kubebuilder:validation:Minimum=40
	// +kubebuilder:validation:Maximum=20000
	// +optional
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// maxWatches limits the number of services that get a blocking query of their own. The other services share a few
	// queries. Set it if a load balancer opens a connection to Consul for each request. The default is as many as
	// maxConnections allows.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	MaxWatches int32 `json:"maxWatches,omitempty"`

	// maxWait limits how long a blocking query stays open. Set it below the idle timeout of any load balancer in front
	// of Consul, for example to 25s. The default is 150s over HTTP/2 and 37s otherwise. It can only be lowered, and
	// the minimum is 5s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('5s')",message="must be a duration of 5s or more, such as 25s"
	// +optional
	MaxWait *metav1.Duration `json:"maxWait,omitempty"`
}

// AllAddresses gives Address and Addresses, in the order to try them.
func (c Consul) AllAddresses() (all []string) {
	if c.Address != "" {
		all = append(all, c.Address)
	}
	return append(all, c.Addresses...)
}

// Login configures how the adapter logs in to Consul.
type Login struct {
	// authMethod is the name of the Consul auth method to log in to. Its type must be kubernetes or jwt.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	AuthMethod string `json:"authMethod"`

	// audience is the audience of the ServiceAccount token that the adapter logs in with. The default is the API
	// server's audience, which an auth method of the type kubernetes requires.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Audience string `json:"audience,omitempty"`

	// namespace is the Consul Enterprise namespace of the auth method. The default is the namespace that the source
	// watches.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// TLS configures HTTPS to Consul.
type TLS struct {
	// caCert refers to the key of a Secret that holds the PEM certificates to verify Consul with. By default, the
	// system's CAs are trusted. Example: {name: consul-ca, key: ca.crt}.
	// +optional
	CACert *SecretKey `json:"caCert,omitempty"`

	// clientCertSecret names a Secret with the client certificate to present to Consul, under the keys tls.crt and
	// tls.key.
	// +optional
	ClientCertSecret common.ObjectName `json:"clientCertSecret,omitempty"`

	// serverName is the name to expect in Consul's certificate, such as server.dc1.consul. The default is the host in
	// the address.
	// +optional
	ServerName string `json:"serverName,omitempty"`
}

// SecretKey refers to one key of a Secret in the source's namespace.
type SecretKey struct {
	// name is the name of a Secret in the same namespace.
	Name common.ObjectName `json:"name"`

	// key is the key in the Secret's data that holds the value.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')`,message="must be the key of a Secret: letters, digits, dashes, underscores and dots, such as ca.crt"
	Key string `json:"key"`
}

// ServiceWatch selects services and their instances. Every field that is set applies.
type ServiceWatch struct {
	// enabled decides whether service events are sent. The default is true. Set it to false for a source that watches
	// only keys, nodes, checks or user events.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// include lists globs for the names of the services to watch. By default, all services are watched. Example:
	// [web, "pay-*"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Include []common.Glob `json:"include,omitempty"`

	// exclude lists globs for the names of services to leave out, even if include matches them. Example: ["*-canary"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Exclude []common.Glob `json:"exclude,omitempty"`

	// tags selects only the instances that have all of these tags, in any letter case. Example: [mesh].
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tags []string `json:"tags,omitempty"`

	// filter selects only the instances that match a Consul filter expression for /v1/health/service. Example:
	// Service.Meta.env == "prod"
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Filter string `json:"filter,omitempty"`
}

// QueryWatch selects prepared queries.
type QueryWatch struct {
	// names lists globs for the names of the prepared queries to send. By default, all queries that have a name are
	// sent. Example: ["store-*"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// KeyWatch watches one key, or all keys under a prefix.
// +kubebuilder:validation:XValidation:rule="has(self.key) != has(self.prefix)",message="set either key or prefix"
type KeyWatch struct {
	// key is the path of a single key to watch, such as config/web/timeout. Set either key or prefix.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Key string `json:"key,omitempty"`

	// prefix watches all keys that start with this text, such as config/. Use "/" for all keys. Set either key or
	// prefix. While a prefix has no keys, the token must be allowed to read the prefix itself.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// includeValues puts the keys' values in the events, where every subscriber can read them. The default is false.
	// A value of over about 180 KiB is left out.
	// +optional
	IncludeValues bool `json:"includeValues,omitempty"`
}

// NodeWatch selects nodes.
type NodeWatch struct {
	// names lists globs for the names of the nodes to watch. By default, all nodes are watched. Example: ["db-*"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// CheckWatch selects health checks.
type CheckWatch struct {
	// services lists globs for the names of the services whose checks to watch. By default, all checks are watched,
	// including those of nodes. Example: ["pay-*"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Services []common.Glob `json:"services,omitempty"`
}

// UserEventWatch selects Consul's user events.
type UserEventWatch struct {
	// names lists globs for the names of the user events to send. By default, all are sent. Example: ["deploy-*"].
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// ConsulSourceStatus is the observed state of a ConsulSource.
type ConsulSourceStatus struct {
	duckv1.SourceStatus `json:",inline"`
	common.Totals       `json:",inline"`

	// datacenter is the Consul datacenter that the adapter watches.
	// +optional
	Datacenter string `json:"datacenter,omitempty"`

	// signingSecret is the name of the Secret that holds the keys that events are signed with.
	// +optional
	SigningSecret string `json:"signingSecret,omitempty"`
}

// +kubebuilder:object:root=true

// ConsulSourceList is a list of ConsulSources.
type ConsulSourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ConsulSource `json:"items"`
}
