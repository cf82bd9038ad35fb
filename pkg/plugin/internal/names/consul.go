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

// maxHops ends a loop of addresses that name one another.
const maxHops = 4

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

// ServiceOf gives the name under which a service or a prepared query travels.
func ServiceOf(name consulname.Name) string {
	if name.Kind == consulname.Query {
		return name.Name + events.QuerySuffix
	}
	return name.Name
}

// Knows reports whether what Consul would answer for a name has been read.
func (c Consul) Knows(name consulname.Name) bool {
	at := c.at(name)
	return len(at) > 0 && !slices.ContainsFunc(at, func(catalog Catalog) bool { return catalog.Services[ServiceOf(name)].Err != nil })
}

// Answer gives the instances behind a name. Consul's DNS leaves out only the critical ones.
func (c Consul) Answer(name consulname.Name) (records []Record) {
	seen := map[[2]string]bool{}
	for _, selected := range []bool{true, false} {
		for _, catalog := range c.at(name) {
			service := catalog.Services[ServiceOf(name)]
			instances := service.Unselected
			if selected {
				instances = service.Instances
			}
			for _, instance := range instances {
				key := [2]string{instance.Node.Name, instance.ID}
				if healthy := instance.Health == events.Passing || instance.Health == events.Warning; healthy && !seen[key] && (name.Tag == "" || hasTag(instance, name.Tag)) {
					seen[key], records = true, append(records, Record{instance, catalog.Source, selected})
				}
			}
		}
	}
	return records
}

// Addresses gives what one record of a name resolves to. A name whose instances were not read stays as it is.
func (c Consul) Addresses(name consulname.Name, record Record) []string {
	return c.resolve(name, record.Instance, cmp.Or(record.Address, record.Node.Address), maxHops)
}

func (c Consul) resolve(under consulname.Name, instance events.Instance, address string, hops int) (addresses []string) {
	next, isName := consulname.Parse(address)
	switch {
	case !isName:
		return []string{Canonical(address)}
	case hops == 0:
		return nil
	case next.Kind == under.Kind && next.Name == under.Name, next.Kind == consulname.Node && strings.EqualFold(next.Name, instance.Node.Name):
		return c.resolve(under, instance, instance.Node.Address, hops-1)
	case next.Kind == consulname.Node && instance.AddressNode != nil:
		return []string{Canonical(instance.AddressNode.Address)}
	}
	next.Datacenter = cmp.Or(next.Datacenter, under.Datacenter)
	records := c.Answer(next)
	if len(records) == 0 {
		return []string{Canonical(address)}
	}
	for _, record := range records {
		addresses = append(addresses, c.resolve(next, record.Instance, cmp.Or(record.Address, record.Node.Address), hops-1)...)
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

// at gives the catalogs of the datacenter, peer, namespace and partition that a name is in.
func (c Consul) at(name consulname.Name) (catalogs []Catalog) {
	want := placeOf(events.Origin{Datacenter: name.Datacenter, Peer: name.Peer, Namespace: name.Namespace, Partition: name.Partition})
	if first := slices.IndexFunc(c.Catalogs, func(catalog Catalog) bool { return catalog.Source == c.First }); first >= 0 {
		if own := placeOf(c.Catalogs[first].Origin); want == (consulname.Name{}) {
			want = own
		} else if want.Peer == "" {
			want.Datacenter = cmp.Or(want.Datacenter, own.Datacenter)
		}
	}
	for _, catalog := range c.Catalogs {
		if placeOf(catalog.Origin) == want {
			catalogs = append(catalogs, catalog)
		}
	}
	return catalogs
}

// placeOf gives the part of a name that says where it is, without what goes without saying.
func placeOf(origin events.Origin) consulname.Name {
	place := consulname.Name{Peer: fold(origin.Peer)}
	if place.Peer == "" {
		place.Datacenter = fold(origin.Datacenter)
	}
	if fold(origin.Namespace) != "default" {
		place.Namespace = fold(origin.Namespace)
	}
	if fold(origin.Partition) != "default" {
		place.Partition = fold(origin.Partition)
	}
	return place
}

func hasPlace(name consulname.Name) bool {
	return name.Datacenter+name.Peer+name.Namespace+name.Partition != ""
}

// Spell writes a name out under a domain.
func Spell(name consulname.Name, domain string) string {
	labels := []string{name.Tag, name.Name, string(name.Kind)}
	datacenter := name.Datacenter
	if name.Namespace+name.Partition != "" {
		labels = append(labels, cmp.Or(name.Namespace, "default"), "ns", cmp.Or(name.Partition, "default"), "ap")
		if datacenter != "" {
			datacenter += ".dc"
		}
	}
	if name.Peer != "" {
		labels = append(labels, name.Peer, "peer")
	}
	return strings.Join(slices.DeleteFunc(append(labels, datacenter, domain), func(label string) bool { return label == "" }), ".")
}

func hasTag(instance events.Instance, tag string) bool {
	return slices.ContainsFunc(instance.Tags, func(has string) bool { return fold(has) == tag })
}

func fold[T ~string](text T) string { return strings.ToLower(strings.TrimSpace(string(text))) }
