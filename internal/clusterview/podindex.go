package clusterview

import (
	"net"
	"slices"
	"strings"
)

// PodIndex finds the pod that has registered an instance itself, by its IP address or by one of its names.
type PodIndex map[string]*Pod

// NewPodIndex takes the pods of one namespace. A pod that is gone gives way to one that has its name or address now.
func NewPodIndex(namespace string, pods []*Pod) PodIndex {
	index := PodIndex{}
	for _, pod := range pods {
		keys := slices.Clone(pod.Addresses)
		if pod.Hostname != "" {
			keys = append(keys, pod.Hostname, pod.Hostname+"."+pod.Subdomain+"."+namespace)
		}
		for _, key := range keys {
			if other := index[key]; other == nil || other.State == PodGone {
				index[key] = pod
			}
		}
	}
	return index
}

// At gives nil unless a registered address is a pod's. isPodPort means that the instance has the port of the pods.
func (index PodIndex) At(address string, isPodPort bool) *Pod {
	if len(index) == 0 {
		return nil
	}
	pod := index[keyOf(address)]
	if pod == nil || pod.Hostname == "" && !isPodPort {
		return nil
	}
	return pod
}

// keyOf reads the names that the cluster's DNS gives a pod, such as web-0.web.shop.svc and 10-1-2-3.shop.pod. Any
// other name with a domain stays whole, so that the VM web-0.example.com isn't taken for the pod web-0.
func keyOf(address string) string {
	address = strings.Trim(strings.ToLower(strings.TrimSpace(address)), ".[]")
	parts := strings.Split(address, ".")
	if len(parts) > 2 && parts[2] == "pod" || len(parts) > 3 && parts[3] == "svc" {
		address = strings.Join(parts[:3], ".")
		for _, spelling := range []string{strings.ReplaceAll(parts[0], "-", "."), strings.ReplaceAll(parts[0], "-", ":")} {
			if net.ParseIP(spelling) != nil {
				address = spelling
			}
		}
	}
	if ip := net.ParseIP(address); ip != nil {
		return ip.String()
	}
	return address
}
