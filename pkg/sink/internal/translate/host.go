package translate

import (
	"maps"
	"net/netip"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Host is one host's ServiceEntry.
type Host struct {
	// Entry has addresses only under resolution NONE, or where it is carried over.
	Entry *istio.ServiceEntry
	// FixedIP is the virtual IP that the user chose, if any.
	FixedIP netip.Addr
}

// Name is the host's name.
func (h Host) Name() string { return h.Entry.Spec.Hosts[0] }

// Routes reports whether the host selects or lists an entry.
func (h Host) Routes(entry *istio.WorkloadEntry) bool {
	if selector := h.Entry.Spec.WorkloadSelector; selector != nil {
		return Selects(selector.Labels, entry.Spec.Labels)
	}
	isListed := func(endpoint *networking.WorkloadEntry) bool { return endpoint.GetLabels()[labelEntry] == entry.Name }
	return slices.Contains(h.Entry.Spec.Addresses, entry.Spec.Address) || slices.ContainsFunc(h.Entry.Spec.Endpoints, isListed)
}

// Router gives Routes for many entries, without a search of the host's list for each.
func (h Host) Router() func(*istio.WorkloadEntry) bool {
	if len(h.Entry.Spec.Endpoints) == 0 {
		return h.Routes
	}
	listed := h.Listed()
	return func(entry *istio.WorkloadEntry) bool { return listed.Has(entry.Name) }
}

// Listed names the entries that the host has as inline endpoints.
func (h Host) Listed() sets.Set[string] {
	names := make(sets.Set[string], len(h.Entry.Spec.Endpoints))
	for _, endpoint := range h.Entry.Spec.Endpoints {
		names.Insert(endpoint.GetLabels()[labelEntry])
	}
	return names
}

// isInline reports whether the host has its endpoints from its own list, which may be empty.
func (h Host) isInline() bool {
	return h.Entry.Spec.WorkloadSelector == nil && h.Entry.Spec.Resolution != networking.ServiceEntry_NONE
}

// IsUnexported reports whether the host is exported to nobody.
func (h Host) IsUnexported() bool { return slices.Contains(h.Entry.Spec.ExportTo, Nobody) }

// SelectsPods reports whether pods may be behind the host.
func (h Host) SelectsPods() bool {
	selector := h.Entry.Spec.WorkloadSelector
	return selector != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(selector.Labels)), IsOwnLabel)
}
