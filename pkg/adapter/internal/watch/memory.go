package watch

import (
	"cmp"
	"maps"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Memory is what a watcher leaves for the next one. Consul answers alike for what is gone and for what the token may no
// longer read, so a new watcher has to know what to ask about. It is stored, and later releases must be able to read it.
type Memory struct {
	// Origin is the part of Consul that was last read.
	events.Origin
	// Services and Queries are by the name in their events. They are empty where there is no token.
	Services map[string]Seen `json:"services,omitempty"`
	Queries  map[string]Seen `json:"queries,omitempty"`
	// NamedNodes holds the addresses of the nodes that instances' addresses name.
	NamedNodes map[string]string `json:"namedNodes,omitempty"`
}

// Seen is what decides whether a token may read the instances of a service or of a prepared query.
type Seen struct {
	// Spelling is set where a service is registered under another one than its name.
	Spelling string               `json:"spelling,omitempty"`
	Query    consul.PreparedQuery `json:"query,omitzero"`
	Nodes    []string             `json:"nodes,omitempty"`
	// InDoubt means that some of them are hidden.
	InDoubt bool `json:"inDoubt,omitempty"`
}

// For gives what a watcher of that part of Consul inherits. Names from another part say nothing of what it may read.
func (m Memory) For(origin events.Origin, watches sources.Watches) Memory {
	origin.Datacenter = cmp.Or(origin.Datacenter, m.Datacenter)
	if origin != m.Origin {
		return Memory{Origin: origin}
	}
	return m.selected(watches)
}

// selected gives a copy without the names that the watches leave out.
func (m Memory) selected(watches sources.Watches) Memory {
	selected := Memory{Origin: m.Origin, Services: map[string]Seen{}, Queries: map[string]Seen{}, NamedNodes: m.NamedNodes}
	selection := newSelection(watches.Services)
	for name, seen := range m.Services {
		if *watches.Services.Enabled && selection.hasName(name) {
			selected.Services[name] = seen
		}
	}
	for name, seen := range m.Queries {
		if watches.Queries != nil && allows(watches.Queries.Names, seen.Query.Name) {
			selected.Queries[name] = seen
		}
	}
	return selected
}

// Abridged gives the memory with the nodes only of the services that are in doubt.
func (m Memory) Abridged() Memory {
	m.Services = maps.Clone(m.Services)
	for name, seen := range m.Services {
		if !seen.InDoubt {
			m.Services[name] = Seen{Spelling: seen.Spelling}
		}
	}
	return m
}
