package translate

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// This file finds the calls that a host would break, other than those to its own instances' ports.

// whyUDP tells why a backend's names must go on resolving to real addresses, or gives "". No proxy takes datagrams off
// a virtual IP. A user who names the service's protocol, or gives it pods, has asked for its host.
func whyUDP(b *backend) string {
	if b.subject.named.Protocol != "" || b.hasPods() {
		return ""
	}
	for _, view := range b.views {
		if view.Restored && b.subject.memory.hadUDP(view.Source) {
			return "the mesh carries no UDP, which the service used when the sink last heard of it"
		}
	}
	ports := sets.New[int]()
	for _, o := range b.outcomes {
		ports.Insert(o.registration.Port)
	}
	for _, o := range b.outcomes {
		if o.reason == reasonConnect {
			continue
		}
		if sign := o.registration.signOfUDP(b.subject.name, len(ports) > 1); sign != "" {
			return fmt.Sprintf("the mesh carries no UDP, and the %s %s. If its callers use only TCP, set protocol in a rule that names the service", o.registration, sign)
		}
	}
	return ""
}

// whyUnreachable tells why callers would resolve a host to a virtual IP that doesn't lead them to their proxy, or gives "".
func whyUnreachable(s *subject, h *plannedHost) string {
	if upper(s.settings.Resolution) == "NONE" {
		return ""
	}
	addresses := s.mapping.VirtualIPs
	if h.fixedIP.IsValid() {
		addresses = netip.PrefixFrom(h.fixedIP, h.fixedIP.BitLen())
	}
	mesh := s.cluster.Mesh()
	if mesh.OnlyIPv6 && addresses.Addr().Is4() {
		return "the cluster has only IPv6: set virtualIPRange to an IPv6 range"
	}
	for _, capture := range mesh.Captures {
		for _, p := range h.ports {
			if why := capture.WhyMissed(addresses, p.number); why != "" {
				return fmt.Sprintf("the sidecars capture DNS, but wouldn't get its calls: in Istio's global.proxy, %s. Change that, or virtualIPRange", why)
			}
		}
	}
	return ""
}

// serviceCalled names a Kubernetes Service whose callers would get the host instead, or gives "".
func serviceCalled(s *subject, h *plannedHost) string {
	name, _, hasNamespace := strings.Cut(h.host, ".")
	for _, namespace := range s.cluster.ServicesCalled(h.host) {
		// A bare name means the Service only in its own namespace.
		if hasNamespace || isVisibleIn(s, h.exportTo, namespace) {
			return namespace + "/" + name
		}
	}
	return ""
}

func isVisibleIn(s *subject, exportTo []string, namespace string) bool {
	if len(exportTo) == 0 {
		exportTo = s.cluster.Mesh().DefaultExportTo
	}
	return s.cluster.Mesh().HasAmbientPods || istiomesh.IsExportedTo(exportTo, s.namespace, namespace)
}

// reportRivals tells of the entries in other namespaces. Those in the sink's and the host's compete for the host itself.
func reportRivals(s *subject, h *plannedHost) {
	for _, rival := range s.cluster.EntriesWith(h.host) {
		namespace, _, _ := strings.Cut(rival, "/")
		if namespace != s.namespace && namespace != s.mapping.Namespace {
			s.report(problem.HostClaimed, "the ServiceEntry %s also has the host %s. Callers in its namespace use that one, and so may all others if it is older: remove the host from it", rival, h.host)
		}
	}
}

// exportTo gives the setting without repeats, which istiod refuses. It adds the namespace of the hosts' waypoint, which
// would otherwise get their calls and have no endpoints for them.
func exportTo(s *subject) []string {
	var namespaces []string
	for _, namespace := range s.settings.ExportTo {
		namespaces = append(namespaces, fold(namespace))
	}
	inForce := namespaces
	if len(inForce) == 0 {
		inForce = s.cluster.Mesh().DefaultExportTo
	}
	if waypoint := waypointNamespace(s); waypoint != "" && !istiomesh.IsExportedTo(inForce, s.namespace, waypoint) {
		namespaces = append(filter(inForce, func(namespace string) bool { return namespace != Nobody }), waypoint)
	}
	for i, namespace := range namespaces {
		if namespace == s.namespace {
			namespaces[i] = "."
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func waypointNamespace(s *subject) string {
	namespace, isChosen := istiomesh.WaypointNamespace(selectorOf(s.settings.EntryMetadata.Labels), s.namespace)
	if !isChosen {
		namespace = s.cluster.Namespace(s.namespace).Waypoint
	}
	if !isDNSLabel(namespace) {
		return "" // istiod would refuse the whole host.
	}
	return namespace
}
