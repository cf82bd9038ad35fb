// Package consulname reads the names that Consul's DNS answers, such as primary.db.service.dc2.consul.
package consulname

import (
	"slices"
	"strings"
)

// Domain is Consul's default one.
const Domain = "consul"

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
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), ".")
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
		if name.Name, name.Tag = labels[0][1:], labels[1][1:]; name.Tag == "tcp" {
			name.Tag = ""
		}
	default:
		name.Name, name.Tag = labels[at-1], strings.Join(labels[:at-1], ".")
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
