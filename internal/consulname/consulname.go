// Package consulname has the rules of the names that Consul's DNS answers, such as primary.db.service.dc2.consul. It is pure.
package consulname

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Domain is Consul's default one.
const Domain = "consul"

// MaxHops is how many names may lead to one another through the addresses of their instances.
const MaxHops = 4

// Kind is what a name stands for.
type Kind string

// The kinds of names. Other is any further one under Consul's domain, such as web.connect.consul.
const (
	Service Kind = "service"
	Node    Kind = "node"
	Query   Kind = "query"
	Other   Kind = "other"
)

// Name is a name under Consul's domain, in lower case. What it doesn't say is empty.
type Name struct {
	Kind Kind
	// Name is that of the service, the node or the query.
	Name, Tag                              string
	Datacenter, Peer, Namespace, Partition string
}

// Parse reads a name in any letter case, with or without the final dot. It is false for one that is neither under
// Domain nor under one of the further domains.
func Parse(text string, furtherDomains ...string) (Name, bool) {
	text = strings.TrimSuffix(fold(text), ".")
	if rest, ok := strings.CutSuffix(text, "."+Domain); ok {
		return parseLabels(strings.Split(rest, ".")), true
	}
	for _, domain := range furtherDomains {
		// Such a domain may hold ordinary hosts too.
		if rest, ok := strings.CutSuffix(text, "."+domain); ok {
			name := parseLabels(strings.Split(rest, "."))
			return name, name.Kind != Other
		}
	}
	return Name{}, false
}

// parseLabels goes from the right, as Consul does. So in beta.photos.service, beta is a tag and no part of the service.
func parseLabels(labels []string) Name {
	at := len(labels) - 1
	for at > 0 && !slices.Contains([]Kind{Service, Node, Query}, Kind(labels[at])) {
		at--
	}
	name := Name{Kind: Kind(labels[at]), Name: strings.Join(labels[:at], ".")}
	if at == 0 || slices.Contains(labels, "") || !name.setPlace(labels[at+1:]) {
		return Name{Kind: Other}
	}
	switch {
	case name.Kind != Service:
	case at == 2 && labels[0][0] == '_' && labels[1][0] == '_': // RFC 2782, where the tag stands for the protocol
		name.Name = labels[0][1:]
		name.Tag = labels[1][1:]
		if name.Tag == "tcp" {
			name.Tag = ""
		}
	default:
		name.Name = labels[at-1]
		name.Tag = strings.Join(labels[:at-1], ".")
	}
	return name
}

// setPlace reads a datacenter alone, or pairs such as team.ns and dc2.dc.
func (n *Name) setPlace(labels []string) bool {
	if len(labels) == 1 {
		n.Datacenter = labels[0]
		return true
	}
	fields := map[string]*string{"dc": &n.Datacenter, "peer": &n.Peer, "ns": &n.Namespace, "ap": &n.Partition}
	for pair := range slices.Chunk(labels, 2) {
		if len(pair) < 2 || fields[pair[1]] == nil {
			return false
		}
		*fields[pair[1]] = pair[0]
	}
	return true
}

// DomainOf gives the domain that a suffix of hosts stands for, such as corp for service.corp. It is false for any other suffix.
func DomainOf(suffix string) (string, bool) { return strings.CutPrefix(suffix, string(Service)+".") }

// PlaceOf gives the part of a name that says where it is, without what goes without saying.
func PlaceOf(origin events.Origin) Name {
	place := Name{Peer: fold(origin.Peer)}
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

// Spell writes the name out under a domain.
func (n Name) Spell(domain string) string {
	labels := []string{n.Tag, n.Name, string(n.Kind)}
	datacenter := n.Datacenter
	if n.Namespace+n.Partition != "" {
		labels = append(labels, cmp.Or(n.Namespace, "default"), "ns", cmp.Or(n.Partition, "default"), "ap")
		if datacenter != "" {
			datacenter += ".dc"
		}
	}
	if n.Peer != "" {
		labels = append(labels, n.Peer, "peer")
	}
	return strings.Join(slices.DeleteFunc(append(labels, datacenter, domain), func(label string) bool { return label == "" }), ".")
}

// ServiceName gives the name under which a service or a prepared query travels in events.
func (n Name) ServiceName() string {
	if n.Kind == Query {
		return n.Name + events.QuerySuffix
	}
	return n.Name
}

// HasPlace reports whether the name says where it is.
func (n Name) HasPlace() bool { return n.Datacenter+n.Peer+n.Namespace+n.Partition != "" }

// IsAt reports whether the name, as used at one origin, means something at another. What it doesn't say is as at the first.
func (n Name) IsAt(from, at events.Origin) bool {
	is := func(named, own, other, unset string) bool {
		return cmp.Or(named, fold(own), unset) == cmp.Or(fold(other), unset)
	}
	return is(n.Datacenter, from.Datacenter, at.Datacenter, "") &&
		is(n.Peer, from.Peer, at.Peer, "") &&
		is(n.Namespace, from.Namespace, at.Namespace, "default") &&
		is(n.Partition, from.Partition, at.Partition, "default")
}

// Selects reports whether an instance of the name's service has the name's tag, if that has one.
func (n Name) Selects(instance *events.Instance) bool { return n.Tag == "" || HasTag(instance, n.Tag) }

// NodeOf gives the node that the name stands for as the address of an instance, or nil. The instance was found under
// another name, at an origin. Consul takes that name for the instance's own node.
func (n Name) NodeOf(instance *events.Instance, under Name, origin events.Origin) *events.Node {
	switch {
	case !n.IsAt(origin, origin):
	case n.Kind != Node:
		if n.Kind == under.Kind && n.Name == under.Name && n.Selects(instance) {
			return &instance.Node
		}
	case strings.EqualFold(n.Name, instance.Node.Name):
		return &instance.Node
	case instance.AddressNode != nil && strings.EqualFold(n.Name, instance.AddressNode.Name):
		return instance.AddressNode
	}
	return nil
}

// HasTag compares tags as Consul's DNS does.
func HasTag(instance *events.Instance, tag string) bool {
	return slices.ContainsFunc(instance.Tags, func(has string) bool { return strings.EqualFold(strings.TrimSpace(has), tag) })
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
