package translate

import (
	"cmp"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// splitTagged reads a tagged address, which Kratos writes as a URL.
func splitTagged(tagged events.Address) (scheme, host string, number int) {
	parsed, err := url.Parse(strings.TrimSpace(tagged.Address))
	if err != nil || parsed.Host == "" {
		return "", tagged.Address, tagged.Port
	}
	scheme = parsed.Scheme
	if scheme == "grpcs" || parsed.Query().Get("isSecure") == "true" {
		scheme = "tls" // A proxy that took it for plain gRPC or HTTP would break the handshake.
	}
	return scheme, parsed.Hostname(), cmp.Or(tagged.Port, parsePort(parsed.Port()))
}

// cleanAddress gives an IP address or a hostname in the form that istiod takes, or "" if it is neither.
func cleanAddress(address string) string {
	address = fold(address)
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		ip = ip.Unmap()
		if ip.Zone() != "" || ip.IsUnspecified() {
			return ""
		}
		return ip.String()
	}
	if isHost(strings.TrimSuffix(address, ".")) {
		return address // A final dot stays, so that the proxy skips its search path.
	}
	return ""
}

func isIP(address string) bool {
	_, err := netip.ParseAddr(address)
	return err == nil
}

func isPort(number int) bool { return 1 <= number && number <= 65535 }

// isNetworkTag tells Consul's own tagged addresses, which are other ways to the same port.
func isNetworkTag(tag string) bool {
	network, _, _ := strings.Cut(fold(tag), "_")
	return network == "lan" || network == "wan" || network == "virtual" || network == "consul-virtual"
}

// parsePort gives 0, which is no port, for what is no number.
func parsePort(text string) int {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	return number
}

// isOfOtherFamily is false for a hostname, which each proxy resolves in its own family.
func isOfOtherFamily(address string, wantsIPv6 bool) bool {
	return strings.Contains(address, ":") != wantsIPv6 && isIP(address)
}

// whyForbidden tells why no proxy may be sent to an address, or gives "". A link-local one would lead each caller to
// its own machine's services, such as a cloud's metadata, and loopback on these ports into the caller's own sidecar.
func whyForbidden(address string, ports map[string]port) string {
	ip, err := netip.ParseAddr(address)
	isLoopback := err == nil && ip.IsLoopback() || strings.TrimSuffix(address, ".") == "localhost"
	for _, port := range ports {
		if isLoopback && isSidecarPort(port.number) {
			return "loopback, on one of a sidecar's own ports"
		}
	}
	switch {
	case err != nil:
		return ""
	case ip.IsLinkLocalUnicast():
		return "link-local"
	case !ip.IsGlobalUnicast() && !isLoopback:
		return "multicast or broadcast"
	}
	return ""
}
