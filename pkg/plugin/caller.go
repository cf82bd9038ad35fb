package plugin

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
)

// caller is a pod whose calls to the mesh's hosts are in question.
type caller struct{ *corev1.Pod }

// readCaller takes NAME, NAMESPACE/NAME, or pod/NAME as kubectl prints it.
func readCaller(ctx context.Context, c *cluster.Cluster, from string) (*caller, error) {
	namespace, name, hasNamespace := strings.Cut(strings.ToLower(strings.TrimSpace(from)), "/")
	if !hasNamespace {
		name = namespace
	}
	if !hasNamespace || namespace == "pod" {
		namespace = c.Namespace
	}
	pod, err := c.Pods.Get(ctx, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	return &caller{pod}, nil
}

func (c *caller) String() string { return c.Namespace + "/" + c.Name }

// sees reports whether the pod's proxy gets a host. ztunnel ignores exportTo.
func (c *caller) sees(host *istio.ServiceEntry) bool {
	if istiomesh.SidecarOf(c.Pod) == nil {
		return istiomesh.IsAmbient(c.Pod)
	}
	return istiomesh.IsExportedTo(host.Spec.ExportTo, host.Namespace, c.Namespace)
}

// whyPassingBy tells why the pod gets Consul's own answer for a host's name, or gives "".
func (c *caller) whyPassingBy(host *istio.ServiceEntry) string {
	name := host.Spec.Hosts[0]
	switch {
	case !c.sees(host):
		return fmt.Sprintf("The pod %s has no proxy that knows %s, so it resolves the name through its usual DNS.", c, name)
	case !istiomesh.CapturesDNS(c.Pod):
		return fmt.Sprintf("The pod %s doesn't capture DNS, so only its calls to the HTTP and gRPC ports of %s go through the mesh.", c, name)
	}
	return ""
}

// whyFailing tells of the calls that the pod sends to a virtual IP where no proxy takes them.
func (c *caller) whyFailing(host *istio.ServiceEntry, dialed int) (reasons []string) {
	if c.whyPassingBy(host) != "" || host.Spec.Resolution == networking.ServiceEntry_NONE || len(host.Spec.Addresses) == 0 {
		return nil
	}
	name := host.Spec.Hosts[0]
	address, err := netip.ParseAddr(host.Spec.Addresses[0])
	if err != nil {
		return []string{fmt.Sprintf("The address of %s is no virtual IP: %v.", name, err)}
	}
	isOfSameFamily := func(own corev1.PodIP) bool { return strings.Contains(own.IP, ":") == address.Is6() }
	if len(c.Status.PodIPs) > 0 && !slices.ContainsFunc(c.Status.PodIPs, isOfSameFamily) {
		return []string{fmt.Sprintf("The pod %s can't reach %s: it has no address of the family of %s. Change virtualIPRange.", c, name, address)}
	}
	if istiomesh.SidecarOf(c.Pod) == nil {
		return nil
	}
	for _, port := range host.Spec.Ports {
		number := int(port.GetNumber())
		why := istiomesh.CaptureOf(c.Pod).WhyMissed(netip.PrefixFrom(address, address.BitLen()), number)
		if why != "" && (dialed == 0 || dialed == number) {
			reasons = append(reasons, fmt.Sprintf("The pod %s can't reach %s:%d: it resolves the name to a virtual IP, but its sidecar doesn't get the call, because %s. Change its traffic.sidecar.istio.io annotations, or turn its DNS capture off.", c, name, number, why))
		}
	}
	return reasons
}
