package events

import (
	"cmp"
	"maps"
	"slices"
)

// QuerySuffix follows the name of a prepared query, where it stands among the services.
const QuerySuffix = ".query"

// Service is the complete state of one Consul service. An event with a higher sequence replaces it.
type Service struct {
	// name is the name of the service, in lower case.
	Name string `json:"name"`
	// query is the name of the prepared query, if the instances are a query's results. The field name is then
	// <query>.query.
	Query string `json:"query,omitempty"`
	Origin
	// instances lists all instances, including unhealthy ones, sorted by node and ID. It is empty if the service is
	// deregistered.
	Instances []Instance `json:"instances"`
	// health is the event's attribute of that name. It is repeated here, where the signature covers it.
	OverallHealth Health `json:"health,omitempty"`
	// previousHealth does the same for the attribute previoushealth. Each part has it, though only the first has the
	// attribute.
	PreviousHealth Health `json:"previousHealth,omitempty"`
	// changes lists the instances that differ from the service's previous state. It is absent in a service.synced
	// event.
	Changes []Change `json:"changes,omitempty"`
	// oversized is the number of instances that were left out because each is too large for an event by itself.
	Oversized int `json:"oversized,omitempty"`
	// catalog summarizes all the services that the source watched when it sent the event.
	Catalog Catalog `json:"catalog"`
	// part is present if the service is too large for one event, and is split over several with the same sequence.
	Part Part `json:"part,omitzero"`
}

// Listing is the data of catalog.listed: the names of all services that a source watches. A service that it
// doesn't name has been deregistered, or is no longer selected.
type Listing struct {
	Origin
	// services lists the names of the services, in lower case and sorted.
	Services []string `json:"services"`
	// resyncSeconds is the source's resyncPeriod in seconds, which is when the next catalog.listed event is due.
	ResyncSeconds int `json:"resyncSeconds"`
	// catalog summarizes all the services that the source watched when it sent the event.
	Catalog Catalog `json:"catalog"`
	// part is present if the list is too large for one event, and is split over several with the same sequence.
	Part Part `json:"part,omitzero"`
}

// Origin is the part of Consul that a source watches.
type Origin struct {
	// datacenter is the Consul datacenter that the source watches.
	Datacenter string `json:"datacenter"`
	// namespace is the Consul Enterprise namespace, if the source is configured with one.
	Namespace string `json:"namespace,omitempty"`
	// partition is the Consul Enterprise admin partition, if the source is configured with one.
	Partition string `json:"partition,omitempty"`
	// peer is the peered cluster that the services are imported from, if the source is configured with one.
	Peer string `json:"peer,omitempty"`
}

// Catalog lets a subscriber tell an accident in Consul from a change of the source's selection.
type Catalog struct {
	// size is the number of services that the source selects.
	Size int `json:"size"`
	// unread is how many of those the source has yet to read for the first time. Its filter may leave them out.
	Unread int `json:"unread,omitempty"`
	// filter is a hash of the source's settings that select services. If it changes, services may have disappeared
	// because of the new settings, and not because they were deregistered.
	Filter string `json:"filter"`
}

// Instance is one registration of a service.
type Instance struct {
	// id is the instance's service ID in Consul. It is unique only on its node.
	ID string `json:"id"`
	// service is the name of the instance's service, in lower case. It is present only in the results of a prepared
	// query.
	Service string `json:"service,omitempty"`
	// node is the Consul node on which the instance is registered.
	Node Node `json:"node"`
	// kind is Consul's kind of service, such as connect-proxy or mesh-gateway. It is absent for an ordinary service.
	Kind string `json:"kind,omitempty"`
	// address is the instance's address, exactly as registered. If it is absent, use the node's address.
	Address string `json:"address,omitempty"`
	// addressNode is the node that address refers to, if address is <node>.node.consul and isn't the instance's own
	// node.
	AddressNode *Node `json:"addressNode,omitempty"`
	// port is the instance's port, exactly as registered. It can be 0, or otherwise not a valid port.
	Port int `json:"port"`
	// ports holds the instance's named ports, which only newer versions of Consul have.
	Ports map[string]int `json:"ports,omitempty"`
	// taggedAddresses holds the instance's additional addresses, by a tag such as wan.
	TaggedAddresses map[string]Address `json:"taggedAddresses,omitempty"`
	// tags lists the instance's tags, sorted and without duplicates.
	Tags []string `json:"tags,omitempty"`
	// meta holds the Meta that the instance is registered with.
	Meta map[string]string `json:"meta,omitempty"`
	// weights holds the instance's relative share of traffic, for each state of health.
	Weights Weights `json:"weights"`
	// locality is the region and zone of the instance, or else those of its node.
	Locality Locality `json:"locality,omitzero"`
	// health is the worst status among the checks of the instance and of its node.
	Health Health `json:"health"`
	// checkTypes has grpc and udp if the instance has a check of that type, sorted. Those two tell what it speaks.
	CheckTypes []string `json:"checkTypes,omitempty"`
}

// Node is a machine in Consul's catalog.
type Node struct {
	// name is the name of the node in Consul.
	Name string `json:"name"`
	// address is the node's address, exactly as registered.
	Address string `json:"address,omitempty"`
	// taggedAddresses holds the node's additional addresses, by a tag such as wan.
	TaggedAddresses map[string]string `json:"taggedAddresses,omitempty"`
	// meta holds the Meta that the node is registered with.
	Meta map[string]string `json:"meta,omitempty"`
}

// Address is a tagged address of an instance.
type Address struct {
	// address is the address exactly as registered. Some clients register a URL here.
	Address string `json:"address"`
	// port is the port at this address. If it is absent, use the instance's port.
	Port int `json:"port,omitempty"`
}

// Weights are an instance's shares of traffic.
type Weights struct {
	// passing is the weight while the instance's health is passing.
	Passing int `json:"passing"`
	// warning is the weight while the instance's health is warning.
	Warning int `json:"warning"`
}

// Locality is where an instance runs.
type Locality struct {
	// region is the region that the instance runs in, such as us-east-1.
	Region string `json:"region,omitempty"`
	// zone is the zone within the region, such as us-east-1a.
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
		slices.Equal(i.Tags, other.Tags) && slices.Equal(i.CheckTypes, other.CheckTypes) && maps.Equal(i.Meta, other.Meta) &&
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
	serving := 0
	passing := 0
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
