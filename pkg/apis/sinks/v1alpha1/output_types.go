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

// MCP says how istiod is served where the output is MCP.
type MCP struct {
	// TLS is Disabled (the default), Strict, or Permissive, which serves a port of each kind while istiod moves over.
	// The certificate is from the sink's own CA.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.trim().lowerAscii() in ['disabled', 'permissive', 'strict']",message="must be Disabled, Permissive or Strict"
	// +optional
	TLS string `json:"tls,omitempty"`

	// FullBodies puts every entry's content into every answer. By default, an entry that istiod has already
	// is only named with its version, which makes a change in a big catalog several times quicker.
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
	// Address goes into configSources in Istio's mesh config.
	Address string `json:"address"`

	// CACerts goes into that source's tlsSettings, where the address has TLS.
	// +optional
	CACerts string `json:"caCerts,omitempty"`

	// Istiods names each connected istiod by its pod and namespace.
	// +optional
	Istiods []string `json:"istiods,omitempty"`
}
