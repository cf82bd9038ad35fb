package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const maxNamedPorts = 16

// protocols are those of Istio's that run over TCP.
var protocols = []string{"HTTP", "HTTPS", "HTTP2", "GRPC", "GRPC-WEB", "TLS", "TCP", "MONGO", "MYSQL", "REDIS"}

// port is where an instance listens. Its protocol is empty where the instance doesn't say.
type port struct {
	number   int
	protocol string
}

// chooseAddress gives the address and port to route to, as registered.
func chooseAddress(instance events.Instance, choice string) (address string, number int) {
	switch choice {
	case "", "service":
	case "node":
		address = instance.Node.Address
	default:
		if tagged, ok := lookUp(instance.TaggedAddresses, choice); ok && tagged.Address != "" {
			_, host, number := splitTagged(tagged)
			return host, cmp.Or(number, instance.Port)
		}
		address, _ = lookUp(instance.Node.TaggedAddresses, choice)
	}
	own := strings.TrimSpace(instance.Address)
	if ip, err := netip.ParseAddr(strings.Trim(own, "[]")); err == nil && ip.IsUnspecified() {
		own = "" // The service registered what it binds to, which is every address of its node.
	}
	return cmp.Or(address, own, instance.Node.Address), instance.Port
}

// splitTagged reads a tagged address, which Kratos writes as a URL.
func splitTagged(tagged events.Address) (scheme, host string, number int) {
	parsed, err := url.Parse(strings.TrimSpace(tagged.Address))
	if err != nil || parsed.Host == "" {
		return "", tagged.Address, tagged.Port
	}
	number, _ = strconv.Atoi(parsed.Port())
	if scheme = parsed.Scheme; scheme == "grpcs" || parsed.Query().Get("isSecure") == "true" {
		scheme = "tls" // A proxy that took it for plain gRPC or HTTP would break the handshake.
	}
	return scheme, parsed.Hostname(), cmp.Or(tagged.Port, number)
}

// cleanAddress gives an IP address or a hostname in the form that istiod takes, or "" if it is neither.
func cleanAddress(address string) string {
	address = fold(address)
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		if ip = ip.Unmap(); ip.Zone() != "" || ip.IsUnspecified() {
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

// namedPorts gathers an instance's further ports. Consul's own Ports win over Meta, and Meta over tagged addresses.
func (t *translation) namedPorts(instance events.Instance) map[string]port {
	ports := map[string]port{}
	add := func(name, scheme string, number int) {
		if !isPort(number) {
			t.log.Add(problem.PortLeftOut, fmt.Sprintf("%s: its port %.64q is not from 1 to 65535", describe(instance), name))
			return
		}
		key := portName(name)
		if _, taken := ports[key]; taken {
			return
		}
		if len(ports) == maxNamedPorts {
			t.log.Add(problem.PortLeftOut, fmt.Sprintf("%s has more than %d named ports, so the rest are left out", describe(instance), maxNamedPorts))
			return
		}
		ports[key] = port{number: number, protocol: cmp.Or(knownProtocol(scheme), protocolOfName(key))}
	}
	for _, name := range slices.Sorted(maps.Keys(instance.Ports)) {
		add(name, "", instance.Ports[name])
	}
	for _, key := range slices.Sorted(maps.Keys(instance.Meta)) {
		if name, ok := strings.CutPrefix(strings.ToLower(key), "port-"); ok {
			number, _ := strconv.Atoi(strings.TrimSpace(instance.Meta[key])) // What is no number is reported as 0 is.
			add(name, "", number)
		}
	}
	own, _ := chooseAddress(instance, "service")
	for _, tag := range slices.Sorted(maps.Keys(instance.TaggedAddresses)) {
		scheme, host, number := splitTagged(instance.TaggedAddresses[tag])
		// An entry has one address, so a port on another one can't be reached through it.
		if !isNetworkTag(tag) && fold(tag) != fold(t.settings.Address) && number != 0 && strings.TrimSuffix(cleanAddress(host), ".") == strings.TrimSuffix(cleanAddress(own), ".") {
			add(tag, scheme, number)
		}
	}
	return ports
}

// announcedPort gives the gRPC port that Spring's gRPC starters announce beside the web port.
func (t *translation) announcedPort(instance events.Instance) (port, bool) {
	said := cmp.Or(property(instance, "grpc_port"), property(instance, "grpc.port"))
	if said == "" {
		return port{}, false
	}
	number, _ := strconv.Atoi(said) // What is no number is reported as 0 is.
	if !isPort(number) {
		t.log.Add(problem.PortLeftOut, describe(instance)+": its gRPC port is not from 1 to 65535")
		return port{}, false
	}
	if fold(property(instance, "secure")) == "true" {
		return port{number: number, protocol: "TCP"}, true // It may be TLS too, and a proxy that took that for gRPC would break it.
	}
	return port{number: number, protocol: "GRPC"}, true
}

// isNetworkTag tells Consul's own tagged addresses, which are other ways to the same port.
func isNetworkTag(tag string) bool {
	network, _, _ := strings.Cut(fold(tag), "_")
	return network == "lan" || network == "wan" || network == "virtual" || network == "consul-virtual"
}

// mainProtocol gives what the instance says that its main port speaks, if anything.
func (t *translation) mainProtocol(instance events.Instance, number int, named map[string]port) string {
	if said := property(instance, "protocol"); said != "" && knownProtocol(said) == "" && t.settings.Protocol == "" {
		t.log.Add(problem.UnknownProtocol, fmt.Sprintf("%s: Istio doesn't know the protocol %.32q: set protocol for this service", describe(instance), said))
	}
	if protocol := saidProtocol(instance); protocol != "" {
		return protocol
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if named[name].number == number && named[name].protocol != "" {
			return named[name].protocol
		}
	}
	return ""
}

func saidProtocol(instance events.Instance) string {
	if protocol := knownProtocol(property(instance, "protocol")); protocol != "" {
		return protocol
	}
	switch fold(property(instance, "secure")) {
	case "true":
		return "HTTPS"
	case "false":
		return "HTTP"
	}
	return ""
}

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
