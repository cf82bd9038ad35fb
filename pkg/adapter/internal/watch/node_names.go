package watch

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// maxNodeHops is how many names of nodes may lead to one another.
const maxNodeHops = 4

// nodeName is an address such as vm1.node.consul, in lower case.
type nodeName struct{ node, domain string }

// parseNodeName is false for an address that names no node of the origin. Only the sink knows Consul's domain, so any is taken.
func parseNodeName(address string, origin events.Origin) (nodeName, bool) {
	address = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(address)), ".")
	at := strings.LastIndex(address, ".node.")
	if at <= 0 || origin.Peer != "" {
		return nodeName{}, false
	}
	datacenter := strings.ToLower(origin.Datacenter)
	if name, ok := consulname.Parse(address); ok {
		here := cmp.Or(name.Datacenter, datacenter) == datacenter && name.Peer == ""
		return nodeName{name.Name, consulname.Domain}, name.Kind == consulname.Node && here
	}
	return nodeName{address[:at], strings.TrimPrefix(address[at+len(".node."):], datacenter+".")}, true
}

// otherNodeOf gives the name in an instance's address, where it is that of a node other than its own.
func otherNodeOf(instance events.Instance, origin events.Origin) (nodeName, bool) {
	name, ok := parseNodeName(cmp.Or(instance.Address, instance.Node.Address), origin)
	return name, ok && !strings.EqualFold(name.node, instance.Node.Name)
}

func namesAnyNode(instances []events.Instance, origin events.Origin) bool {
	return slices.ContainsFunc(instances, func(instance events.Instance) bool {
		_, ok := otherNodeOf(instance, origin)
		return ok
	})
}

// nodeAddresses holds the nodes with their addresses alone, by lower-cased name.
type nodeAddresses map[string]events.Node

func addressesOf(nodes map[string]events.Node) nodeAddresses {
	addresses := make(nodeAddresses, len(nodes))
	for name, node := range nodes {
		addresses[strings.ToLower(name)] = events.Node{Name: node.Name, Address: node.Address}
	}
	return addresses
}

// fill gives a copy of the instances that has AddressNode set, and the names of the nodes on the way.
func (a nodeAddresses) fill(instances []events.Instance, origin events.Origin) (filled []events.Instance, used sets.Set[string]) {
	filled = slices.Clone(instances)
	used = sets.New[string]()
	for i, instance := range filled {
		name, ok := otherNodeOf(instance, origin)
		node, exists := a[name.node]
		if !ok || !exists {
			continue
		}
		used.Insert(node.Name)
		for range maxNodeHops - 1 {
			// Under another domain, it may be an ordinary host.
			next, ok := parseNodeName(node.Address, origin)
			further, exists := a[next.node]
			if !ok || !exists || next.domain != name.domain && next.domain != consulname.Domain {
				break
			}
			node.Address = further.Address
			used.Insert(further.Name)
		}
		instance.AddressNode = &node
		if wire.Fits(instance) {
			filled[i] = instance
		}
	}
	return filled, used
}
