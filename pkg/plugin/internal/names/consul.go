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
	origin   events.Origin
}

func (r Record) address() string { return cmp.Or(r.Address, r.Node.Address) }

// Knows reports whether what Consul would answer for a name has been read.
func (c Consul) Knows(name consulname.Name) bool {
	at := c.at(name)
	return len(at) > 0 && !slices.ContainsFunc(at, func(catalog Catalog) bool { return catalog.Services[name.ServiceName()].Err != nil })
}

// Answer gives the instances behind a name. Consul's DNS leaves out only the critical ones.
func (c Consul) Answer(name consulname.Name) []Record { return answer(name, c.at(name)) }

func answer(name consulname.Name, catalogs []Catalog) (records []Record) {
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
					records = append(records, Record{instance, catalog.Source, selected, catalog.Origin})
				}
			}
		}
	}
	return records
}

// Addresses gives what one record of a name resolves to. A name whose instances were not read stays as it is.
func (c Consul) Addresses(name consulname.Name, record Record) []string {
	return c.resolve(name, record, record.address(), consulname.MaxHops)
}

func (c Consul) resolve(under consulname.Name, record Record, address string, hops int) (addresses []string) {
	next, isName := consulname.Parse(address)
	if !isName {
		return []string{Canonical(address)}
	}
	if hops == 0 {
		return nil
	}
	if node := next.NodeOf(&record.Instance, under, record.origin); node != nil {
		return c.resolve(under, record, node.Address, hops-1)
	}
	records := answer(next, c.seenFrom(record.origin, next))
	if len(records) == 0 {
		return []string{Canonical(address)}
	}
	for _, behind := range records {
		addresses = append(addresses, c.resolve(next, behind, behind.address(), hops-1)...)
	}
	return addresses
}

// Canonical spells an IP address or a hostname so that equal ones compare equal.
func Canonical(address string) string {
	address = strings.TrimSuffix(fold(address), ".")
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		return ip.Unmap().String()
	}
	return address
}

// at gives the catalogs that a caller means by a name. One that says where it is has only the caller's datacenter to go by.
func (c Consul) at(name consulname.Name) []Catalog {
	var from events.Origin
	if first := slices.IndexFunc(c.Catalogs, func(catalog Catalog) bool { return catalog.Source == c.First }); first >= 0 {
		from = c.Catalogs[first].Origin
	}
	if name.HasPlace() {
		from = events.Origin{Datacenter: from.Datacenter}
	}
	return c.seenFrom(from, name)
}

func (c Consul) seenFrom(from events.Origin, name consulname.Name) (catalogs []Catalog) {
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
