package program

// The variables of every pod. The first two are named as in Knative's adapters.
const (
	EnvNamespace = "NAMESPACE"
	EnvName      = "NAME"
	EnvPodName   = "POD_NAME"
	EnvPodIP     = "POD_IP"
	EnvLease     = "LEASE_NAME"
	EnvRevision  = "REVISION"
)

// The variables of the pods that talk to Consul.
const (
	// EnvSecrets is a folder with one folder for each Secret that the spec names.
	EnvSecrets = "SECRETS_DIR"
	// EnvLoginToken is a file with the ServiceAccount token to log in to Consul with.
	EnvLoginToken = "LOGIN_TOKEN_FILE"
)

// EnvRegistrar holds a registrar's settings as JSON.
const EnvRegistrar = "REGISTRAR_SETTINGS"

// The variables of the adapter alone.
const (
	// EnvWatches holds a ConsulSource's spec, without its sink, as JSON or YAML.
	EnvWatches = "CONSUL_SOURCE_SPEC"
	// EnvSigningKeys is a folder in which each file is a key.
	EnvSigningKeys = "SIGNING_KEYS_DIR"
	// EnvRelease is the value of the source's annotation that releases removals.
	EnvRelease = "RELEASE_REMOVALS"
)

// The variables of the sink alone.
const (
	// EnvSourceKeys is a JSON object that gives each source's folder of keys, by namespace/name.
	EnvSourceKeys = "SOURCE_KEYS_DIRS"
	// EnvIngressSecret names the Secret that says who may send to the sink, and holds its certificate.
	EnvIngressSecret = "INGRESS_SECRET"
	// EnvMCP holds an IstioSink's spec.mcp as JSON. The pod serves MCP only where it is set.
	EnvMCP = "MCP_SETTINGS"
)

// The variables that tell the adapter where and how to send.
const (
	EnvSink      = "K_SINK"
	EnvOverrides = "K_CE_OVERRIDES"
	EnvCACerts   = "K_CA_CERTS"
	EnvAudience  = "K_AUDIENCE"
	EnvTimeout   = "K_SINK_TIMEOUT"
	// EnvDestination is what the status and the log call the object behind EnvSink, such as "Broker default".
	EnvDestination = "DESTINATION_NAME"
	// EnvTrustBundle is a file of further certificates to trust.
	EnvTrustBundle = "TRUST_BUNDLE_FILE"
	// EnvTokenFile is a file with a ServiceAccount token for the audience.
	EnvTokenFile = "OIDC_TOKEN_FILE"
)

// The variables that configure telemetry.
const (
	EnvLogging       = "K_LOGGING_CONFIG"
	EnvObservability = "K_OBSERVABILITY_CONFIG"
)
