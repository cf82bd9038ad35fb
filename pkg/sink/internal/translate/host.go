package translate

import (
	"net/netip"
	"slices"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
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
		return selects(selector.Labels, entry.Spec.Labels)
	}
	return slices.Contains(h.Entry.Spec.Addresses, entry.Spec.Address) || slices.ContainsFunc(h.Entry.Spec.Endpoints, func(endpoint *networking.WorkloadEntry) bool {
		return endpoint.GetLabels()[labelEntry] == entry.Name
	})
}

// SelectsPods reports whether pods may be behind the host, which the sink doesn't see.
func (h Host) SelectsPods() bool {
	selector := h.Entry.Spec.WorkloadSelector
	return selector != nil && selector.Labels[labelBackend] == ""
}
