package translate

import (
	"slices"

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
	switch choice := fold(t.settings.Endpoints); {
	case t.overMCP():
		return choice != "workloadentries"
	case choice == "auto":
		return t.noRoom || slices.ContainsFunc(t.previous.Hosts, Host.wentInline) // A service never goes back, so it can't flap.
	default:
		return choice == "inline"
	}
}

func (m *Mapping) overMCP() bool { return m.spec.Output.Is(sinks.OutputMCP) }

// WithoutRoom gives a copy of the mapping under which Auto means inline.
func (m Mapping) WithoutRoom() *Mapping {
	m.noRoom = true
	return &m
}

func (h Host) wentInline() bool {
	spec := &h.Entry.Spec
	return h.Entry.Annotations[annotationInline] != "" || spec.WorkloadSelector == nil && spec.Resolution != networking.ServiceEntry_NONE
}

// chooseForm replaces a host's selector with the endpoints that it selects, where that is preferred and routes the same.
func (t *translation) chooseForm(host, previous *istio.ServiceEntry, c claim, members []member, routed []*istio.WorkloadEntry) {
	spec, isAuto := &host.Spec, fold(t.settings.Endpoints) == "auto"
	listable := !c.pods && spec.WorkloadSelector != nil
	if !t.prefersInline() {
		t.result.MayGoInline = t.result.MayGoInline || isAuto && listable
		return
	}
	if isAuto {
		host.Annotations[annotationInline] = present
	}
	// What is served by MCP meets neither ztunnel nor etcd.
	if !listable || !t.overMCP() && !suitsAnObject(host, previous, members) {
		return
	}
	endpoints := inlineEndpoints(spec, routed)
	if len(endpoints) == 0 && spec.Resolution != networking.ServiceEntry_STATIC {
		return // With neither endpoints nor a selector, proxies would resolve the host itself.
	}
	spec.WorkloadSelector, spec.Endpoints = nil, endpoints
	t.nameCanonicalService(host.Labels) // For ztunnel, istiod reads this from the host.
}

// suitsAnObject reports whether a host in the API server can list its members, and marks one that never will.
// Unhealthy members count too, so that a failing check never changes a host's form.
func suitsAnObject(host, previous *istio.ServiceEntry, members []member) bool {
	// A scheduler that has put two instances on one node will do so again, so the host doesn't go back.
	if previous.Annotations[annotationSharedAddress] != "" || shareAnAddress(members) {
		host.Annotations[annotationSharedAddress] = present
		return false
	}
	limit := maxInlineBytes
	if previous.Spec.WorkloadSelector != nil {
		limit /= 2 // Or a host at the limit would change its form back and forth.
	}
	return inlineSize(selected(host.Spec.WorkloadSelector.Labels, members)) <= limit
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
