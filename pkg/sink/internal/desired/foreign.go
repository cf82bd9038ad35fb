package desired

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// foreignEntries indexes the namespace's ServiceEntries that the sink doesn't own.
type foreignEntries struct {
	claims    map[string]foreignClaim
	byHost    map[string]sets.Set[string]
	addresses map[netip.Addr]int
}

type foreignClaim struct {
	hosts     []string
	addresses []netip.Addr
}

func newForeignEntries() foreignEntries {
	return foreignEntries{claims: map[string]foreignClaim{}, byHost: map[string]sets.Set[string]{}, addresses: map[netip.Addr]int{}}
}

// set replaces an entry's claim, and returns the hosts that it had or has.
func (f foreignEntries) set(name string, hosts, addresses []string) []string {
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

// claimant names an entry that claims the host, if one does.
func (f foreignEntries) claimant(host string) string {
	if f.byHost[host].Len() == 0 {
		return ""
	}
	return sets.List(f.byHost[host])[0]
}

func (f foreignEntries) hasAddress(address netip.Addr) bool { return f.addresses[address] > 0 }
