// Package names compares the names and ports that work through Consul's DNS with those of the mesh. It is pure.
package names

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Catalog is what one source sees. What Consul has and the source leaves out is in each service's Unselected.
type Catalog struct {
	// Source is the source's namespace/name.
	Source string
	adapter.Catalog
}

// Consul stands for Consul's DNS, as callers in the datacenter of a sink's first source see it.
type Consul struct {
	Catalogs []Catalog
	// First is the namespace/name of that source.
	First string
}

// Record is an instance that Consul's DNS gives for a name.
type Record struct {
	events.Instance
	// Source is the one that selects it, or else one that leaves it out.
	Source   string
	Selected bool
}

func (r Record) address() string { return cmp.Or(r.Address, r.Node.Address) }

// Knows reports whether what Consul would answer for a name has been read.
func (c Consul) Knows(name consulname.Name) bool {
	at := c.at(name)
	return len(at) > 0 && !slices.ContainsFunc(at, func(catalog Catalog) bool { return catalog.Services[name.ServiceName()].Err != nil })
}

// Answer gives the instances behind a name. Consul's DNS leaves out only the critical ones.
func (c Consul) Answer(name consulname.Name) (records []Record) {
	catalogs := c.at(name)
	seen := map[[2]string]bool{}
	for _, selected := range []bool{true, false} {
		for _, catalog := range catalogs {
			service := catalog.Services[name.ServiceName()]
			instances := service.Unselected
			if selected {
				instances = service.Instances
			}
			for _, instance := range instances {
				key := [2]string{instance.Node.Name, instance.ID}
				if healthy := instance.Health == events.Passing || instance.Health == events.Warning; healthy && !seen[key] && name.Selects(&instance) {
					seen[key] = true
					records = append(records, Record{instance, catalog.Source, selected})
				}
			}
		}
	}
	return records
}

// canonical spells an IP address or a hostname so that equal ones compare equal.
func canonical(address string) string {
	address = strings.TrimSuffix(fold(address), ".")
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		return ip.Unmap().String()
	}
	return address
}

// at gives the catalogs that a caller means by a name. One that says where it is has only the caller's datacenter to go by.
func (c Consul) at(name consulname.Name) (catalogs []Catalog) {
	var from events.Origin
	if first := slices.IndexFunc(c.Catalogs, func(catalog Catalog) bool { return catalog.Source == c.First }); first >= 0 {
		from = c.Catalogs[first].Origin
	}
	if name.HasPlace() {
		from = events.Origin{Datacenter: from.Datacenter}
	}
	for _, catalog := range c.Catalogs {
		if name.Peer != "" { // A peer is the same, whichever datacenter imports it.
			name.Datacenter = fold(catalog.Origin.Datacenter)
		}
		if name.IsAt(from, catalog.Origin) {
			catalogs = append(catalogs, catalog)
		}
	}
	return catalogs
}

func fold[T ~string](text T) string { return strings.ToLower(strings.TrimSpace(string(text))) }
