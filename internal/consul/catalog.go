package consul

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Listed is a service in the catalog's list.
type Listed struct {
	// Spelling is a name that it is registered under. Look-ups ignore case, but ACL rules don't.
	Spelling string
	// Tags are those of all its instances, sorted.
	Tags []string
}

// Equal compares all fields.
func (l Listed) Equal(other Listed) bool {
	return l.Spelling == other.Spelling && slices.Equal(l.Tags, other.Tags)
}

// Pair is a key with its value.
type Pair = api.KVPair

// UserEvent is an event that a user fired.
type UserEvent = api.UserEvent

// CheckKey names a check.
type CheckKey struct{ Node, ID string }

// Check is a health check, without its output.
type Check struct {
	Name string
	// Service is lower-cased, and empty for a node's own check.
	Service, ServiceID string
	Health             events.Health
}

type healthEntry struct {
	Node    node
	Service struct {
		ID, Kind, Address string
		Service           string
		Port              int
		Ports             []api.ServicePort
		Tags              []string
		Meta              map[string]string
		TaggedAddresses   map[string]events.Address
		Weights           *events.Weights
		Locality          events.Locality
	}
	Checks []check
}

type node struct {
	Node, Address         string
	TaggedAddresses, Meta map[string]string
	Locality              events.Locality
}

type check struct{ CheckID, Status, ServiceID, Type string }

func (n node) node() events.Node {
	return events.Node{Name: n.Node, Address: n.Address, TaggedAddresses: nilIfEmpty(n.TaggedAddresses), Meta: nilIfEmpty(n.Meta)}
}

func (e healthEntry) instance() events.Instance {
	service := e.Service
	instance := events.Instance{
		ID: service.ID, Node: e.Node.node(), Kind: service.Kind, Address: service.Address, Port: service.Port,
		Tags: sortedSet(service.Tags), Meta: nilIfEmpty(service.Meta), TaggedAddresses: nilIfEmpty(service.TaggedAddresses),
		Weights:    events.Weights{Passing: 1, Warning: 1},
		Locality:   cmp.Or(service.Locality, e.Node.Locality),
		Health:     events.Passing,
		CheckTypes: e.checkTypes(),
	}
	if service.Weights != nil {
		instance.Weights = *service.Weights
	}
	for _, port := range service.Ports {
		if instance.Ports == nil {
			instance.Ports = map[string]int{}
		}
		instance.Ports[port.Name] = port.Port
		if port.Default && service.Port == 0 {
			instance.Port = port.Port
		}
	}
	for _, c := range e.Checks {
		if health := c.health(); slices.Index(fromBestToWorst, health) > slices.Index(fromBestToWorst, instance.Health) {
			instance.Health = health
		}
	}
	return instance
}

// checkTypes gives those of the instance's own checks that tell what it speaks. An HTTP check doesn't: it is as often
// on another port.
func (e healthEntry) checkTypes() (types []string) {
	for _, c := range e.Checks {
		if kind := strings.ToLower(c.Type); c.ServiceID != "" && (kind == "grpc" || kind == "udp") {
			types = append(types, kind)
		}
	}
	return sortedSet(types)
}

var fromBestToWorst = []events.Health{events.Passing, events.Warning, events.Critical, events.Maintenance}

// health takes a status that Consul accepts but doesn't know for critical.
func (c check) health() events.Health {
	switch status := events.Health(c.Status); {
	case c.CheckID == api.NodeMaint || strings.HasPrefix(c.CheckID, api.ServiceMaintPrefix):
		return events.Maintenance
	case slices.Contains(fromBestToWorst, status):
		return status
	}
	return events.Critical
}

func sortedSet(tags []string) []string {
	slices.Sort(tags)
	return slices.Compact(tags)
}

// nilIfEmpty saves the memory of an empty map in each of many instances.
func nilIfEmpty[V string | events.Address](entries map[string]V) map[string]V {
	if len(entries) == 0 {
		return nil
	}
	return entries
}
