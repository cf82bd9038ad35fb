package v1alpha1

import "strings"

// Output is a way for a sink's entries to reach istiod.
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['kubernetes', 'mcp']",message="must be Kubernetes or MCP"
type Output string

// The outputs.
const (
	OutputKubernetes Output = "Kubernetes"
	OutputMCP        Output = "MCP"
)

// Is forgives the letter case and spaces that people type.
func (o Output) Is(other Output) bool {
	return strings.EqualFold(strings.TrimSpace(string(o)), string(other))
}

// MCP configures how the sink serves istiod when the output is MCP.
type MCP struct {
	// tls decides whether MCP is served over TLS. Disabled, the default, serves plain text on port 15010. Strict
	// serves TLS on port 15012. Permissive serves both, so that you can move istiod from one to the other. The
	// certificate is issued by the sink's own CA, which is in status.mcp.caCerts.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['disabled', 'permissive', 'strict']",message="must be Disabled, Permissive or Strict"
	// +optional
	TLS string `json:"tls,omitempty"`

	// fullBodies makes every response to istiod include the content of every ServiceEntry and WorkloadEntry. By
	// default, those that istiod already has are sent as a name and a version only, which is several times faster in a
	// large catalog. Set this to true if istiod logs "Error updating an existing resource" at each change.
	// +optional
	FullBodies bool `json:"fullBodies,omitempty"`
}

// ServesPlain reports whether there is a port without TLS.
func (m MCP) ServesPlain() bool { return !m.tlsIs("Strict") }

// ServesTLS reports whether there is a port with TLS.
func (m MCP) ServesTLS() bool { return m.tlsIs("Strict") || m.tlsIs("Permissive") }

func (m MCP) tlsIs(mode string) bool { return strings.EqualFold(strings.TrimSpace(m.TLS), mode) }

// MCPStatus tells how to point istiod at the sink, and which ones are connected.
type MCPStatus struct {
	// address is the address to add to configSources in Istio's mesh config.
	Address string `json:"address"`

	// caCerts holds the PEM certificates to put in tlsSettings.caCertificates of that item of configSources. It is
	// present only when the address uses TLS.
	// +optional
	CACerts string `json:"caCerts,omitempty"`

	// istiods lists the connected istiods, each by its pod and namespace.
	// +optional
	Istiods []string `json:"istiods,omitempty"`
}
