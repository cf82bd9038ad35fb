package translate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const maxNamedPorts = 16

// registration reads what an instance says of itself.
type registration struct{ *events.Instance }

// port is where an instance listens. Its announcement is a protocol, plaintext, or empty.
type port struct {
	number    int
	announced string
}

func (r registration) String() string {
	return fmt.Sprintf("instance %.64q on node %.64q", r.ID, r.Node.Name)
}

// property looks a lower-case key up in the Meta, and then in the tags, in any letter case.
func (r registration) property(key string) string {
	if value, found := lookUp(r.Meta, key); found {
		return strings.TrimSpace(value)
	}
	for _, tag := range r.Tags {
		if name, value, isPair := cutTag(tag); isPair && strings.EqualFold(name, key) {
			return value
		}
	}
	return ""
}

func (r registration) hasTag(tag string) bool { return consulname.HasTag(r.Instance, tag) }

// tagSet is the same for two instances that have the same tags.
func (r registration) tagSet() string {
	folded := make([]string, len(r.Tags))
	for i, tag := range r.Tags {
		folded[i] = fold(tag)
	}
	slices.Sort(folded)
	return strings.Join(slices.Compact(folded), "\x00")
}

func (r registration) fits(match *sinks.Match) bool {
	for _, glob := range match.Tags {
		if !slices.ContainsFunc(r.Tags, func(tag string) bool { return glob.Matches(strings.TrimSpace(tag)) }) {
			return false
		}
	}
	for key, glob := range match.Meta {
		if value := r.property(fold(key)); value == "" || !glob.Matches(value) {
			return false
		}
	}
	return true
}

// address gives the address and the port to route to, as registered. The choice is the setting address.
func (r registration) address(choice string, wantsIPv6 bool) (address string, number int) {
	onNode := r.nodeAddress(wantsIPv6)
	switch choice {
	case "", "service":
	case "node":
		address = onNode
	default:
		if tagged, found := lookUp(r.TaggedAddresses, choice); found && tagged.Address != "" {
			_, host, number := splitTagged(tagged)
			return host, cmp.Or(number, r.Port)
		}
		address, _ = lookUp(r.Node.TaggedAddresses, choice)
	}
	return cmp.Or(address, r.ownAddress(wantsIPv6), onNode), r.Port
}

func (r registration) ownAddress(wantsIPv6 bool) string {
	own := strings.TrimSpace(r.Address)
	if ip, err := netip.ParseAddr(strings.Trim(own, "[]")); err == nil && ip.IsUnspecified() {
		return "" // The service registered what it binds to, which is every address of its node.
	}
	return inFamily(own, r.TaggedAddresses[lanTag(wantsIPv6)].Address, wantsIPv6)
}

func (r registration) nodeAddress(wantsIPv6 bool) string {
	return inFamily(r.Node.Address, r.Node.TaggedAddresses[lanTag(wantsIPv6)], wantsIPv6)
}

// inFamily takes the tagged address where the usual one is of the other family, as Consul's DNS does.
func inFamily(usual, tagged string, wantsIPv6 bool) string {
	if tagged != "" && isOfOtherFamily(cleanAddress(usual), wantsIPv6) {
		return tagged
	}
	return usual
}

func lanTag(isIPv6 bool) string {
	if isIPv6 {
		return "lan_ipv6"
	}
	return "lan_ipv4"
}

// ports gives all of the instance's by name, with the main one at this number.
func (r registration) ports(number int, s *subject) map[string]port {
	ports := r.namedPorts(s)
	if said := r.property("protocol"); said != "" && knownProtocol(said) == "" && s.settings.Protocol == "" {
		s.report(problem.UnknownProtocol, "%s: Istio doesn't know the protocol %.32q: set protocol for this service", r, said)
	}
	main := port{number: number, announced: r.announced()}
	for _, name := range slices.Sorted(maps.Keys(ports)) {
		if ports[name].number == number && main.announced == "" {
			main.announced = ports[name].announced
		}
	}
	ports[mainPort] = main

	// Spring's gRPC starters announce their port beside the web port.
	said := cmp.Or(r.property("grpc_port"), r.property("grpc.port"))
	switch {
	case said == "":
	case !isPort(parsePort(said)):
		s.report(problem.PortLeftOut, "%s: its gRPC port is not from 1 to 65535", r)
	case r.isSecure():
		ports[announcedPort] = port{number: parsePort(said), announced: opaque} // It may be TLS too, or may not.
	default:
		ports[announcedPort] = port{number: parsePort(said), announced: "GRPC"}
	}
	return ports
}

// namedPorts lets Consul's own Ports win over Meta, and Meta over tagged addresses.
func (r registration) namedPorts(s *subject) map[string]port {
	ports := map[string]port{}
	add := func(name, scheme string, number int) {
		key := portName(name)
		protocol := cmp.Or(knownProtocol(scheme), protocolOfName(key))
		if isHTTP(protocol) && r.isSecure() {
			protocol = opaque // It may be TLS too, or may not.
		}
		switch {
		case !isPort(number):
			s.report(problem.PortLeftOut, "%s: its port %.64q is not from 1 to 65535", r, name)
		case ports[key].number != 0:
		case len(ports) == maxNamedPorts:
			s.report(problem.PortLeftOut, "%s has more than %d named ports, so the rest are left out", r, maxNamedPorts)
		default:
			ports[key] = port{number: number, announced: protocol}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Ports)) {
		add(name, "", r.Ports[name])
	}
	for _, key := range slices.Sorted(maps.Keys(r.Meta)) {
		if name, namesAPort := strings.CutPrefix(strings.ToLower(key), "port-"); namesAPort {
			add(name, "", parsePort(r.Meta[key]))
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(r.TaggedAddresses)) {
		if isNetworkTag(tag) || fold(tag) == fold(s.settings.Address) {
			continue
		}
		scheme, host, number := splitTagged(r.TaggedAddresses[tag])
		own, _ := r.address("service", s.wantsIPv6())
		// An entry has one address, so a port on another one can't be reached through it.
		if number != 0 && strings.TrimSuffix(cleanAddress(host), ".") == strings.TrimSuffix(cleanAddress(own), ".") {
			add(tag, scheme, number)
		}
	}
	return ports
}

func (r registration) isSecure() bool { return fold(r.property("secure")) == "true" }

// announced gives what the instance says that its main port speaks, if anything.
func (r registration) announced() string {
	protocol := knownProtocol(r.property("protocol"))
	switch {
	case r.isSecure() && (protocol == "" || protocol == "HTTP"):
		return "HTTPS"
	case r.isSecure() && isHTTP(protocol):
		return "TLS"
	case protocol == "" && fold(r.property("secure")) == "false":
		return plaintext
	}
	return protocol
}

// isOnlyUDP reports whether the instance says that nothing listens for TCP on its port.
func (r registration) isOnlyUDP() bool {
	return r.hasTag("udp") && !r.hasTag("tcp") || fold(r.property("protocol")) == "udp"
}

// signOfUDP tells what shows that callers send the instance datagrams, or gives "". A scheduler may hand out any high
// port, so that is no sign where the service has other ports too.
func (r registration) signOfUDP(service string, hasOtherPorts bool) string {
	switch {
	case r.isOnlyUDP() || r.hasTag("udp"):
		return "is marked as UDP"
	case slices.Contains(r.CheckTypes, "udp"):
		return "has a UDP check"
	case udpPorts.Has(r.Port) && (r.Port < firstDynamicPort || !hasOtherPorts):
		return fmt.Sprintf("has the port %d, which is usually UDP", r.Port)
	case udpNames.Has(service):
		return "has the name of a UDP service"
	}
	return ""
}

func (r registration) locality(origin events.Origin) string {
	region := labelValue(cmp.Or(r.Locality.Region, clusterOf(origin)))
	zone := cmp.Or(r.Locality.Zone, r.property("zone"), r.Node.Meta["zone"])
	if region == "" || zone == "" {
		return region
	}
	return region + "/" + labelValue(zone)
}

func cutTag(tag string) (key, value string, ok bool) {
	at := strings.IndexAny(tag, "|=")
	if at < 0 {
		return "", "", false
	}
	return strings.TrimSpace(tag[:at]), strings.TrimSpace(tag[at+1:]), true
}

// lookUp finds a key in any letter case. Of several spellings it always takes the same one.
func lookUp[V string | events.Address](entries map[string]V, key string) (V, bool) {
	spelling := ""
	for candidate := range entries {
		if strings.EqualFold(candidate, key) {
			spelling = max(spelling, candidate)
		}
	}
	value, found := entries[spelling]
	return value, found && spelling != ""
}
