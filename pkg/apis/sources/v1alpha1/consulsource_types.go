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
// +kubebuilder:resource:categories=all;knative;sources
// +kubebuilder:metadata:labels={"duck.knative.dev/source=true","eventing.knative.dev/source=true","knative.dev/crd-install=true"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Sink",type=string,JSONPath=`.status.sinkUri`
// +kubebuilder:printcolumn:name="Services",type=integer,JSONPath=`.status.services`
// +kubebuilder:printcolumn:name="Instances",type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`

// ConsulSource watches one Consul datacenter and sends its changes to a sink as CloudEvents.
type ConsulSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to watch and where to send it.
	Spec ConsulSourceSpec `json:"spec"`

	// Status is what the controller and the adapter see.
	// +optional
	Status ConsulSourceStatus `json:"status,omitzero"`
}

// ConsulSourceSpec says what to watch and where to send it.
// +kubebuilder:validation:XValidation:rule="has(self.sink) && (has(self.sink.ref) || has(self.sink.uri))",message="a sink is required: set sink.ref or sink.uri"
// +kubebuilder:validation:XValidation:rule="!has(self.sink) || !has(self.sink.ref) || has(self.sink.ref.apiVersion)",message="sink.ref needs an apiVersion"
// +kubebuilder:validation:XValidation:rule="!has(self.sink) || !has(self.sink.uri) || (isURL(self.sink.uri) && (has(self.sink.ref) ? size(url(self.sink.uri).getScheme()) == 0 : url(self.sink.uri).getScheme() in ['http', 'https'] && size(url(self.sink.uri).getHost()) > 0))",message="sink.uri must be an http or https URL, or a path that starts with / beside sink.ref"
// +kubebuilder:validation:XValidation:rule="!has(self.ceOverrides) || !has(self.ceOverrides.extensions) || ['id', 'source', 'specversion', 'type', 'subject', 'time', 'data', 'datacontenttype', 'dataschema', 'sequence', 'signature', 'partitionkey', 'datacenter', 'health'].all(name, !(name in self.ceOverrides.extensions))",message="ceOverrides can't replace an attribute that the source sets itself"
// +kubebuilder:validation:XValidation:rule="self.services.enabled || (has(self.keys) && size(self.keys) > 0) || has(self.nodes) || has(self.checks) || has(self.events)",message="nothing to watch: enable services, or set keys, nodes, checks or events"
// +kubebuilder:validation:XValidation:rule="!has(self.consul.peer) || size(self.consul.peer) == 0 || !(has(self.keys) || has(self.nodes) || has(self.checks) || has(self.events))",message="a peer exports only services: watch keys, nodes, checks and events in another source"
// +kubebuilder:validation:XValidation:rule="!has(self.queries) || !has(self.consul.peer) || size(self.consul.peer) == 0",message="a peer exports no prepared queries: set queries in another source"
// +kubebuilder:validation:XValidation:rule="!has(self.queries) || self.services.enabled",message="queries are sent as services: enable services, and set services.exclude to ['*'] for queries alone"
type ConsulSourceSpec struct {
	duckv1.SourceSpec `json:",inline"`
	Watches           `json:",inline"`

	// SigningSecret names a Secret whose entries are the keys to sign events with, of 16 bytes or more each.
	// By default the controller makes one.
	// +optional
	SigningSecret common.ObjectName `json:"signingSecret,omitempty"`

	// Pods shapes the adapter's pods.
	// +optional
	Pods common.Pods `json:"pods,omitzero"`
}

// Watches says which Consul to watch, and for what. It is all of a spec that the adapter reads.
type Watches struct {
	// Consul says how to reach Consul.
	Consul Consul `json:"consul"`

	// Services selects the services to watch: all of them by default.
	// +kubebuilder:default={}
	// +optional
	Services ServiceWatch `json:"services,omitzero"`

	// Queries has prepared queries executed and sent as services named <query>.query, even when it is empty.
	// +optional
	Queries *QueryWatch `json:"queries,omitempty"`

	// Keys turns on key events, for each key or prefix listed.
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Keys []KeyWatch `json:"keys,omitempty"`

	// Nodes turns on node events, even when it is empty.
	// +optional
	Nodes *NodeWatch `json:"nodes,omitempty"`

	// Checks turns on check events, even when it is empty.
	// +optional
	Checks *CheckWatch `json:"checks,omitempty"`

	// Events turns on Consul's user events, even when it is empty.
	// +optional
	Events *UserEventWatch `json:"events,omitempty"`

	// ResyncPeriod is how often every service is sent again, which bounds how long a lost event matters.
	// +kubebuilder:default="60s"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be a duration from 1s to 24h, such as 60s"
	// +optional
	ResyncPeriod *metav1.Duration `json:"resyncPeriod,omitempty"`
}

// Consul says how to reach one datacenter.
// +kubebuilder:validation:XValidation:rule="has(self.address) || has(self.addresses)",message="address or addresses is required"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || !has(self.address) || !self.address.trim().lowerAscii().startsWith('http://')",message="tls is set, but the address starts with http://"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || !has(self.addresses) || !self.addresses.exists(a, a.trim().lowerAscii().startsWith('http://'))",message="tls is set, but one of the addresses starts with http://"
// +kubebuilder:validation:XValidation:rule="!has(self.token) || !has(self.login)",message="set either token or login"
type Consul struct {
	// Address is an agent's or a server's HTTP API, such as https://consul.example:8501.
	// With no scheme it is http, or https where tls is set.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')`,message="must be [http:// or https://]host[:port][/path], such as https://consul.example:8501"
	// +optional
	Address string `json:"address,omitempty"`

	// Addresses are further agents or servers of the same datacenter, in the order to try them after address.
	// ---
	// It is a pointer so that a Consul can be compared with ==.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:XValidation:rule=`self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')`,message="must be [http:// or https://]host[:port][/path], such as https://consul.example:8501"
	// +optional
	Addresses *[]string `json:"addresses,omitempty"`

	// Datacenter is the datacenter to watch: the agent's own by default.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Datacenter string `json:"datacenter,omitempty"`

	// Namespace is the Consul Enterprise namespace to watch.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="!self.contains('*')",message="a source watches one namespace"
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Partition is the Consul Enterprise admin partition to watch.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Partition string `json:"partition,omitempty"`

	// Peer names a peered cluster. The source then watches the services that are imported from it, and no others.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Peer string `json:"peer,omitempty"`

	// Token is where the ACL token is kept.
	// +optional
	Token *SecretKey `json:"token,omitempty"`

	// Login gets the ACL token from an auth method, with the adapter's ServiceAccount.
	// +optional
	Login *Login `json:"login,omitempty"`

	// TLS configures HTTPS.
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// MaxConnections bounds the adapter's connections to Consul, which allows a client 200 by default.
	// +kubebuilder:default=96
	// +kubebuilder:validation:Minimum=40
	// +kubebuilder:validation:Maximum=20000
	// +optional
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// MaxWatches bounds the services that get a blocking query of their own. The others share a few.
	// Set it behind a load balancer that opens a connection to Consul for each request.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	MaxWatches int32 `json:"maxWatches,omitempty"`

	// MaxWait bounds how long a blocking query stays open. Set it below the idle timeout of a load balancer.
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
	if c.Addresses != nil {
		all = append(all, *c.Addresses...)
	}
	return all
}

// Login says how to log in to Consul.
type Login struct {
	// AuthMethod names Consul's auth method, of the type kubernetes or jwt.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	AuthMethod string `json:"authMethod"`

	// Audience is that of the ServiceAccount's token. The default is the API server's, which the type kubernetes needs.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Audience string `json:"audience,omitempty"`

	// Namespace is the Consul Enterprise namespace of the auth method: the watched one by default.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// TLS configures HTTPS to Consul.
type TLS struct {
	// CACert is where the PEM certificates to trust are kept. By default the system's are trusted.
	// +optional
	CACert *SecretKey `json:"caCert,omitempty"`

	// ClientCertSecret names a Secret with the entries tls.crt and tls.key, to present to Consul.
	// +optional
	ClientCertSecret common.ObjectName `json:"clientCertSecret,omitempty"`

	// ServerName is the name to expect in Consul's certificate, such as server.dc1.consul.
	// +optional
	ServerName string `json:"serverName,omitempty"`
}

// SecretKey is one entry of a Secret in the source's namespace.
type SecretKey struct {
	// Name is the Secret's name.
	Name common.ObjectName `json:"name"`

	// Key is the entry's key.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`
	Key string `json:"key"`
}

// ServiceWatch selects services and their instances. All that is set must hold.
type ServiceWatch struct {
	// Enabled set to false turns service events off.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Include keeps only the services whose name matches one of these globs.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Include []common.Glob `json:"include,omitempty"`

	// Exclude leaves out the services whose name matches one of these globs.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Exclude []common.Glob `json:"exclude,omitempty"`

	// Tags keeps only the instances that have all of these tags, in any letter case.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tags []string `json:"tags,omitempty"`

	// Filter is a Consul filter expression for /v1/health/service, such as: Service.Meta.env == "prod".
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Filter string `json:"filter,omitempty"`
}

// QueryWatch selects prepared queries.
type QueryWatch struct {
	// Names keeps only the queries whose name matches one of these globs.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// KeyWatch watches one key, or all keys under a prefix.
// +kubebuilder:validation:XValidation:rule="has(self.key) != has(self.prefix)",message="set either key or prefix"
type KeyWatch struct {
	// Key is the one key to watch.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Key string `json:"key,omitempty"`

	// Prefix is the start of the keys to watch. "/" is all keys.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// IncludeValues puts values in the events, where every subscriber can read them.
	// +optional
	IncludeValues bool `json:"includeValues,omitempty"`
}

// NodeWatch selects nodes.
type NodeWatch struct {
	// Names keeps only the nodes whose name matches one of these globs.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// CheckWatch selects health checks.
type CheckWatch struct {
	// Services keeps only the checks of services whose name matches one of these globs.
	// By default all checks count, those of nodes too.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Services []common.Glob `json:"services,omitempty"`
}

// UserEventWatch selects Consul's user events.
type UserEventWatch struct {
	// Names keeps only the events whose name matches one of these globs.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Names []common.Glob `json:"names,omitempty"`
}

// ConsulSourceStatus is what the controller and the adapter see.
type ConsulSourceStatus struct {
	duckv1.SourceStatus `json:",inline"`
	common.Totals       `json:",inline"`

	// Datacenter is the datacenter that the adapter watches.
	// +optional
	Datacenter string `json:"datacenter,omitempty"`

	// SigningSecret names the Secret that holds the signing keys.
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
