package translate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// undeclared makes a port listen on the virtual IP alone, where it carries HTTP, gRPC and TLS alike, and HTTP gets
	// its routes. It waits for the client's first bytes, which only TCP doesn't.
	undeclared = ""
	opaque     = "TCP"
	// plaintext is what secure=false announces. It is no protocol: gRPC and even TLS servers register it too.
	plaintext = "PLAINTEXT"
)

var (
	httpProtocols = []string{"HTTP", "HTTP2", "GRPC", "GRPC-WEB"}
	tlsProtocols  = []string{"HTTPS", "TLS"}
	// protocols are those of Istio's that run over TCP.
	protocols = slices.Concat(httpProtocols, tlsProtocols, []string{opaque, "MONGO", "MYSQL", "REDIS"})
)

func knownProtocol(text string) string {
	if protocol := upper(text); slices.Contains(protocols, protocol) {
		return protocol
	}
	return ""
}

// protocolOfName follows Istio's habit of naming a port <protocol>[-<suffix>].
func protocolOfName(name string) string {
	if name == "grpc-web" || strings.HasPrefix(name, "grpc-web-") {
		return "GRPC-WEB"
	}
	prefix, _, _ := strings.Cut(name, "-")
	return knownProtocol(prefix)
}

func isHTTP(protocol string) bool { return slices.Contains(httpProtocols, protocol) }
func isTLS(protocol string) bool  { return slices.Contains(tlsProtocols, protocol) }

// conflict reports whether two announcements can't be of one interface. To announce nothing conflicts with nothing.
func conflict(a, b string) bool {
	switch {
	case a == "" || b == "" || a == b:
		return false
	case a == plaintext || b == plaintext:
		return a != "HTTP" && b != "HTTP" // It is HTTP far more often than not.
	}
	return !isTLS(a) || !isTLS(b)
}

func anyConflict(announced []string) bool {
	distinct := sets.List(sets.New(announced...))
	return slices.ContainsFunc(distinct, func(a string) bool {
		return slices.ContainsFunc(distinct, func(b string) bool { return conflict(a, b) })
	})
}

// agreed gives what a port's instances announce together: "" for nothing, and opaque where they are in conflict.
func agreed(announced []string) (protocol string) {
	if anyConflict(announced) {
		return opaque
	}
	for _, said := range sets.List(sets.New(announced...)) {
		if protocol == "" || protocol == plaintext {
			protocol = said
		}
	}
	return protocol
}

// spokenOn gives what a host's port shows its callers to speak, in the form of an announcement.
func spokenOn(port hostPort) string {
	switch {
	case port.number == 0 || port.protocol == opaque:
		return ""
	case port.protocol == undeclared:
		return plaintext
	}
	return port.protocol
}

// waitsForClient reports whether a sidecar reads the client's first bytes before it connects.
func waitsForClient(protocol string) bool {
	return protocol == undeclared || isHTTP(protocol) || isTLS(protocol)
}
