package translate

import (
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// MachineName is an instance's hostname, with the address of its node.
type MachineName struct {
	Hostname string
	Address  netip.Addr
}

// Hostnames knows which hostnames resolve to their node's address, and to no other.
type Hostnames interface {
	IsOwn(MachineName) (isOwn, isKnown bool)
}

// MachineNameOf is false unless an instance has a hostname that a proxy would resolve, on a node with an IP address.
func MachineNameOf(instance *events.Instance) (MachineName, bool) {
	if instance.Address == "" || isIP(instance.Address) {
		return MachineName{}, false
	}
	hostname := cleanAddress(instance.Address)
	address, err := netip.ParseAddr(cleanAddress(instance.Node.Address))
	if _, isConsuls := consulname.Parse(hostname); hostname == "" || isIP(hostname) || isConsuls || err != nil {
		return MachineName{}, false
	}
	return MachineName{hostname, address}, true
}

// machineNames puts a node's address in the place of a hostname that is only the machine's own name.
type machineNames struct {
	subject *subject
	known   Hostnames
	// asked are those that the result depends on.
	asked []MachineName
	// stored holds, by source, those that the stored endpoints show to have been own names.
	stored map[string]sets.Set[MachineName]
}

// address gives the one to route to, for the one that the settings have chosen of an instance.
func (n *machineNames) address(view *catalog.View, instance *events.Instance, chosen string) string {
	s := n.subject
	if chosen != strings.TrimSpace(instance.Address) || strings.HasPrefix(upper(s.settings.Resolution), "DNS") {
		return chosen
	}
	name, isCandidate := MachineNameOf(instance)
	if !isCandidate || name.Address.Is6() != s.wantsIPv6() {
		return chosen
	}
	n.asked = append(n.asked, name)
	var isOwn, isKnown bool
	if n.known != nil {
		isOwn, isKnown = n.known.IsOwn(name)
	}
	if isOwn || !isKnown && n.wasOwn(view, name) {
		return name.Address.String()
	}
	return chosen
}

// wasOwn lets a restart while DNS is down change nothing. A preview, which looks nothing up, goes by it too.
func (n *machineNames) wasOwn(view *catalog.View, name MachineName) bool {
	if n.stored[view.Source] == nil {
		s := n.subject
		addresses := make(map[string]string, len(s.memory.endpoints))
		for _, e := range s.memory.endpoints {
			addresses[e.instance] = e.address
		}
		stored := sets.New[MachineName]()
		for i := range view.Instances {
			instance := &view.Instances[i]
			other, isCandidate := MachineNameOf(instance)
			if isCandidate && addresses[s.mapping.EntryName(view.Source, s.name, instance.Node.Name, instance.ID)] == other.Address.String() {
				stored.Insert(other)
			}
		}
		n.stored[view.Source] = stored
	}
	return n.stored[view.Source].Has(name)
}
