package desired

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// foreignEntries indexes the ServiceEntries that the sink doesn't own.
type foreignEntries struct {
	claims    map[types.NamespacedName]foreignClaim
	byHost    map[string]sets.Set[types.NamespacedName]
	addresses map[netip.Addr]int
}

type foreignClaim struct {
	hosts     []string
	addresses []netip.Addr
}

func newForeignEntries() foreignEntries {
	return foreignEntries{claims: map[types.NamespacedName]foreignClaim{}, byHost: map[string]sets.Set[types.NamespacedName]{}, addresses: map[netip.Addr]int{}}
}

// set replaces an entry's claim, and returns the hosts that it had or has.
func (f foreignEntries) set(entry output.Foreign) []string {
	name, hosts, addresses := types.NamespacedName{Namespace: entry.Namespace, Name: entry.Name}, entry.Hosts, entry.Addresses
	old := f.claims[name]
	for _, host := range old.hosts {
		if f.byHost[host].Delete(name).Len() == 0 {
			delete(f.byHost, host)
		}
	}
	for _, address := range old.addresses {
		if f.addresses[address]--; f.addresses[address] == 0 {
			delete(f.addresses, address)
		}
	}
	delete(f.claims, name)

	var claim foreignClaim
	for _, host := range hosts {
		host = strings.TrimSuffix(strings.ToLower(host), ".")
		claim.hosts = append(claim.hosts, host)
		f.byHost[host] = f.byHost[host].Clone().Insert(name)
	}
	for _, text := range addresses {
		first, _, _ := strings.Cut(text, "/")
		if address, err := netip.ParseAddr(first); err == nil {
			claim.addresses = append(claim.addresses, address)
			f.addresses[address]++
		}
	}
	if len(hosts)+len(addresses) > 0 {
		f.claims[name] = claim
	}
	return slices.Concat(old.hosts, claim.hosts)
}

// claimant names an entry that claims the host, if one does. A team's entries count only for the hosts in its namespace.
func (f foreignEntries) claimant(host, sinkNamespace, hostNamespace string) (first string) {
	for entry := range f.byHost[host] {
		name := entry.Name
		if entry.Namespace != hostNamespace {
			name = entry.String()
		}
		if (entry.Namespace == sinkNamespace || entry.Namespace == hostNamespace) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

func (f foreignEntries) hasAddress(address netip.Addr) bool { return f.addresses[address] > 0 }
