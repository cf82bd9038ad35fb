package translate

import (
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// A host either selects WorkloadEntries or lists its endpoints. For each change behind a selector, istiod scans the
// whole namespace, and a list spares it that. This file alone chooses between the two.

const (
	// maxInlineBytes keeps a ServiceEntry that each change rewrites far below the limits of etcd and of Istio's CRD.
	maxInlineBytes = 256 << 10
	// endpointOverhead stands for an endpoint's fields other than its address, ports and labels.
	endpointOverhead = 200
)

// prefersInline is the choice for the service as a whole.
func (t *translation) prefersInline() bool {
	choice := fold(t.settings.Endpoints)
	return choice == "inline" || t.overMCP() && choice != "workloadentries"
}

func (m *Mapping) overMCP() bool { return m.spec.Output.Is(sinks.OutputMCP) }

// chooseForm replaces a host's selector with the endpoints that it selects, where that is preferred and routes the same.
// Unhealthy members count too, so that a failing check never changes a host's form.
func (t *translation) chooseForm(host, previous *istio.ServiceEntry, c claim, members []member, routed []*istio.WorkloadEntry) {
	spec := &host.Spec
	if !t.prefersInline() || c.pods || spec.WorkloadSelector == nil {
		return
	}
	// What is served by MCP meets neither ztunnel nor etcd.
	if !t.overMCP() {
		// A scheduler that has put two instances on one node will do so again, so the host doesn't go back.
		if previous.Annotations[annotationSharedAddress] != "" || shareAnAddress(members) {
			host.Annotations[annotationSharedAddress] = present
			return
		}
		limit := maxInlineBytes
		if previous.Spec.WorkloadSelector != nil {
			limit /= 2 // Or a host at the limit would change its form back and forth.
		}
		if inlineSize(selected(spec.WorkloadSelector.Labels, members)) > limit {
			return
		}
	}
	endpoints := inlineEndpoints(spec, routed)
	if len(endpoints) == 0 && spec.Resolution != networking.ServiceEntry_STATIC {
		return // With neither endpoints nor a selector, proxies would resolve the host itself.
	}
	spec.WorkloadSelector, spec.Endpoints = nil, endpoints
	t.nameCanonicalService(host.Labels) // For ztunnel, istiod reads this from the host.
}

// shareAnAddress reports whether two endpoints have one IP address or hostname. For ztunnel, istiod keys a host's inline
// endpoints by that alone, whatever their ports and networks, and so keeps only one of them.
func shareAnAddress(members []member) bool {
	seen := make(map[string]endpoint, len(members))
	for _, m := range members {
		if other, ok := seen[m.address]; ok && other != m.endpoint {
			return true
		}
		seen[m.address] = m.endpoint
	}
	return false
}

func inlineSize(members []member) (size int) {
	for _, m := range members {
		size += endpointOverhead + len(m.address)
		for name := range m.ports {
			size += len(name)
		}
		for key, value := range m.labels {
			size += len(key) + len(value)
		}
	}
	return size
}
