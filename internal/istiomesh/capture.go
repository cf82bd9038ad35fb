package istiomesh

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const dnsCaptureVariable = "ISTIO_META_DNS_CAPTURE"

// Capture says which of a pod's calls go to its sidecar. Each list has commas between its items, and the JSON names are
// those of global.proxy in Istio's chart.
type Capture struct {
	IncludedRanges string `json:"includeIPRanges"`
	ExcludedRanges string `json:"excludeIPRanges,omitempty"`
	IncludedPorts  string `json:"includeOutboundPorts,omitempty"`
	ExcludedPorts  string `json:"excludeOutboundPorts,omitempty"`
}

// InjectorName names the ConfigMap from which the revision of a mesh config injects its sidecars.
func InjectorName(configName string) string {
	return "istio-sidecar-injector" + strings.TrimPrefix(configName, ConfigName)
}

// ReadCapture parses the injector's ConfigMap.
func ReadCapture(injector *corev1.ConfigMap) (Capture, error) {
	var values struct {
		Global struct {
			Proxy Capture `json:"proxy"`
		} `json:"global"`
	}
	values.Global.Proxy.IncludedRanges = "*"
	err := json.Unmarshal([]byte(injector.Data["values"]), &values)
	return values.Global.Proxy, err
}

// CaptureOf reads the annotations in which injection records a pod's capture, whether the mesh or the pod chose it.
func CaptureOf(pod *corev1.Pod) Capture {
	const prefix = "traffic.sidecar.istio.io/"
	included, isSet := pod.Annotations[prefix+"includeOutboundIPRanges"]
	if !isSet {
		included = "*"
	}
	return Capture{
		IncludedRanges: included,
		ExcludedRanges: pod.Annotations[prefix+"excludeOutboundIPRanges"],
		IncludedPorts:  pod.Annotations[prefix+"includeOutboundPorts"],
		ExcludedPorts:  pod.Annotations[prefix+"excludeOutboundPorts"],
	}
}

// WhyMissed tells which setting keeps some call to these addresses on a port from the sidecar, or gives "".
func (c Capture) WhyMissed(addresses netip.Prefix, port int) string {
	covers := func(included netip.Prefix) bool {
		return included.Bits() <= addresses.Bits() && included.Contains(addresses.Addr())
	}
	switch {
	case slices.Contains(items(c.ExcludedPorts), strconv.Itoa(port)):
		return fmt.Sprintf("the port %d is in excludeOutboundPorts", port)
	case slices.ContainsFunc(prefixes(c.ExcludedRanges), addresses.Overlaps):
		return fmt.Sprintf("the excluded IP ranges overlap %s", addresses)
	case slices.Contains(items(c.IncludedPorts), strconv.Itoa(port)):
		return ""
	case strings.TrimSpace(c.IncludedRanges) == "*" || slices.ContainsFunc(prefixes(c.IncludedRanges), covers):
		return ""
	}
	return fmt.Sprintf("the included IP ranges lack %s", addresses)
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// prefixes passes over what is no range. Istio starts no sidecar with such a list.
func prefixes(list string) (ranges []netip.Prefix) {
	for _, item := range items(list) {
		prefix, err := netip.ParsePrefix(item)
		if err == nil {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}
