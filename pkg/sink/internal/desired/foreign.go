package desired

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// foreignEntries indexes the ServiceEntries that the sink doesn't own, each by namespace/name.
type foreignEntries struct {
	entries   map[string]foreignEntry
	byHost    index[string]
	byAddress index[netip.Addr]
}

type foreignEntry struct {
	namespace, name string
	hosts           []string
	addresses       []netip.Addr
}

func newForeignEntries() foreignEntries {
	return foreignEntries{entries: map[string]foreignEntry{}, byHost: index[string]{}, byAddress: index[netip.Addr]{}}
}

// set replaces what an entry takes, and returns the hosts that it had or has.
func (f foreignEntries) set(given output.Foreign) []string {
	key := given.Namespace + "/" + given.Name
	old := f.entries[key]
	f.byHost.remove(key, old.hosts...)
	f.byAddress.remove(key, old.addresses...)
	delete(f.entries, key)

	entry := foreignEntry{namespace: given.Namespace, name: given.Name}
	for _, host := range given.Hosts {
		entry.hosts = append(entry.hosts, strings.TrimSuffix(strings.ToLower(host), "."))
	}
	for _, text := range given.Addresses {
		first, _, _ := strings.Cut(text, "/")
		if address, err := netip.ParseAddr(first); err == nil { // What is no address takes none.
			entry.addresses = append(entry.addresses, address)
		}
	}
	if len(entry.hosts)+len(entry.addresses) > 0 {
		f.entries[key] = entry
		f.byHost.add(key, entry.hosts...)
		f.byAddress.add(key, entry.addresses...)
	}
	return slices.Concat(old.hosts, entry.hosts)
}

// in names the entries of a namespace.
func (f foreignEntries) in(namespace string) (names []string) {
	for _, entry := range f.entries {
		if entry.namespace == namespace {
			names = append(names, entry.name)
		}
	}
	slices.Sort(names)
	return names
}

// rival names an entry that has the host, if one does. A team's entries count only for the hosts in its namespace.
func (f foreignEntries) rival(host, sinkNamespace, hostNamespace string) string {
	for _, key := range f.byHost.at(host) {
		switch entry := f.entries[key]; entry.namespace {
		case hostNamespace:
			return entry.name
		case sinkNamespace:
			return key
		}
	}
	return ""
}

func (f foreignEntries) hasAddress(address netip.Addr) bool { return f.byAddress[address].Len() > 0 }
