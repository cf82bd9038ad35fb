package events

import (
	"cmp"
	"maps"
	"slices"
)

// QuerySuffix follows the name of a prepared query, where it stands among the services.
const QuerySuffix = ".query"

// Service is the whole state of one service at the event's sequence. Any later one replaces it.
type Service struct {
	// Name is the service's name, lower-cased.
	Name string `json:"name"`
	// Query is set where these are the results of a prepared query. It is the query's name, and Name is that with QuerySuffix.
	Query string `json:"query,omitempty"`
	Origin
	// Instances are sorted by node and ID, and include the unhealthy ones. A service that is gone has none.
	Instances []Instance `json:"instances"`
	// Changes tell how this state differs from the one before. A repeat has none.
	Changes []Change `json:"changes,omitempty"`
	// Oversized counts the instances that were left out because each alone is too big for an event.
	Oversized int `json:"oversized,omitempty"`
	// Catalog describes the source's whole catalog at the time.
	Catalog Catalog `json:"catalog"`
	// Part is set where the state is spread over several events.
	Part Part `json:"part,omitzero"`
}

// Listing names every service of a source. One that it lacks is gone.
type Listing struct {
	Origin
	// Services are the names, lower-cased and sorted.
	Services []string `json:"services"`
	// ResyncSeconds is how soon the next listing is due.
	ResyncSeconds int `json:"resyncSeconds"`
	// Catalog describes the source's whole catalog at the time.
	Catalog Catalog `json:"catalog"`
	// Part is set where the list is spread over several events.
	Part Part `json:"part,omitzero"`
}

// Origin is the part of Consul that a source watches.
type Origin struct {
	// Datacenter is the Consul datacenter.
	Datacenter string `json:"datacenter"`
	// Namespace is the Consul Enterprise namespace, if the source names one.
	Namespace string `json:"namespace,omitempty"`
	// Partition is the Consul Enterprise admin partition, if the source names one.
	Partition string `json:"partition,omitempty"`
	// Peer is the peered cluster that the services are imported from, if the source names one.
	Peer string `json:"peer,omitempty"`
}

// Catalog lets a subscriber tell an accident in Consul from a change of the source's selection.
type Catalog struct {
	// Size is the number of services that the source selects.
	Size int `json:"size"`
	// Filter is a hash of that selection.
	Filter string `json:"filter"`
}

// Instance is one registration of a service.
type Instance struct {
	// ID is unique on its node only.
	ID string `json:"id"`
	// Service is the lower-cased name of the instance's service. It is set only in the results of a prepared query.
	Service string `json:"service,omitempty"`
	// Node is where the instance is registered.
	Node Node `json:"node"`
	// Kind is empty for a plain service, and otherwise such as connect-proxy or mesh-gateway.
	Kind string `json:"kind,omitempty"`
	// Address is as registered. Where it is empty, the node's applies.
	Address string `json:"address,omitempty"`
	// AddressNode is the node that the address names, where that is <node>.node.consul and the node is another one.
	AddressNode *Node `json:"addressNode,omitempty"`
	// Port is as registered, and may be no valid port.
	Port int `json:"port"`
	// Ports are the named ports of newer Consul versions.
	Ports map[string]int `json:"ports,omitempty"`
	// TaggedAddresses are further addresses, by tag.
	TaggedAddresses map[string]Address `json:"taggedAddresses,omitempty"`
	// Tags are sorted, with no repeats.
	Tags []string `json:"tags,omitempty"`
	// Meta is the service's Meta.
	Meta map[string]string `json:"meta,omitempty"`
	// Weights are the instance's shares of traffic.
	Weights Weights `json:"weights"`
	// Locality is the service's, or else its node's.
	Locality Locality `json:"locality,omitzero"`
	// Health is the worst of the instance's checks and its node's.
	Health Health `json:"health"`
}

// Node is a machine in Consul's catalog.
type Node struct {
	// Name is the node's name.
	Name string `json:"name"`
	// Address is as registered.
	Address string `json:"address,omitempty"`
	// TaggedAddresses are further addresses, by tag.
	TaggedAddresses map[string]string `json:"taggedAddresses,omitempty"`
	// Meta is the node's Meta.
	Meta map[string]string `json:"meta,omitempty"`
}

// Address is a tagged address of an instance.
type Address struct {
	// Address is as registered. Some clients put a URL here.
	Address string `json:"address"`
	// Port is 0 where the instance's own applies.
	Port int `json:"port,omitempty"`
}

// Weights are an instance's shares of traffic.
type Weights struct {
	// Passing applies while the instance is passing.
	Passing int `json:"passing"`
	// Warning applies while it is in warning.
	Warning int `json:"warning"`
}

// Locality is where an instance runs.
type Locality struct {
	// Region is such as a cloud region.
	Region string `json:"region,omitempty"`
	// Zone is a part of that region.
	Zone string `json:"zone,omitempty"`
}

// Health is passing, warning, critical or maintenance.
type Health string

// The kinds of health, from best to worst.
const (
	Passing     Health = "passing"
	Warning     Health = "warning"
	Critical    Health = "critical"
	Maintenance Health = "maintenance"
)

// Equal reports whether two instances say the same.
func (i Instance) Equal(other Instance) bool {
	return i.ID == other.ID && i.Service == other.Service && i.Health == other.Health && i.Kind == other.Kind &&
		i.Address == other.Address && i.Port == other.Port &&
		i.Weights == other.Weights && i.Locality == other.Locality && i.Node.Equal(other.Node) &&
		(i.AddressNode == nil) == (other.AddressNode == nil) && (i.AddressNode == nil || i.AddressNode.Equal(*other.AddressNode)) &&
		slices.Equal(i.Tags, other.Tags) && maps.Equal(i.Meta, other.Meta) &&
		maps.Equal(i.Ports, other.Ports) && maps.Equal(i.TaggedAddresses, other.TaggedAddresses)
}

// Equal reports whether two nodes say the same.
func (n Node) Equal(other Node) bool {
	return n.Name == other.Name && n.Address == other.Address &&
		maps.Equal(n.TaggedAddresses, other.TaggedAddresses) && maps.Equal(n.Meta, other.Meta)
}

// CompareInstances orders instances by node and ID.
func CompareInstances(a, b Instance) int {
	return cmp.Or(cmp.Compare(a.Node.Name, b.Node.Name), cmp.Compare(a.ID, b.ID))
}

// Health sums a service up for Trigger filters: passing if all instances are,
// critical if none is passing or in warning, and otherwise warning.
func (s Service) Health() Health {
	serving, passing := 0, 0
	for _, instance := range s.Instances {
		switch instance.Health {
		case Passing:
			serving++
			passing++
		case Warning:
			serving++
		}
	}
	switch {
	case serving == 0:
		return Critical
	case passing < len(s.Instances):
		return Warning
	}
	return Passing
}
