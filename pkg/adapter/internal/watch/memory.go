package watch

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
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
	selection := Select(watches.Services)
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

// notebook keeps a Memory up to date. It starts as the last watcher's, so what hasn't been read since stays in it.
type notebook struct {
	mu     sync.Mutex
	memory Memory
	// edition counts the changes.
	edition int
}

func (n *notebook) read() Memory {
	n.mu.Lock()
	defer n.mu.Unlock()
	return Memory{Origin: n.memory.Origin, Services: maps.Clone(n.memory.Services), Queries: maps.Clone(n.memory.Queries), NamedNodes: n.memory.NamedNodes}
}

func (n *notebook) queries() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Keys(n.memory.Queries))
}

func (n *notebook) currentEdition() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.edition
}

// noteOrigin forgets another origin's names only now that this one has answered, since a typo in the spec may be undone.
func (n *notebook) noteOrigin(origin events.Origin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.memory.Origin != origin {
		n.memory.Origin = origin
		clear(n.memory.Services)
		clear(n.memory.Queries)
		n.memory.NamedNodes = nil
		n.edition++
	}
}

func (n *notebook) noteNamedNodes(addresses map[string]string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !maps.Equal(n.memory.NamedNodes, addresses) {
		n.memory.NamedNodes = addresses
		n.edition++
	}
}

// noteService forgets a service that has no nodes.
func (n *notebook) noteService(name string, seen Seen) {
	if seen.Spelling == name {
		seen.Spelling = ""
	}
	n.note(n.memory.Services, name, seen, len(seen.Nodes) > 0)
}

// noteQuery forgets a query that has no definition.
func (n *notebook) noteQuery(name string, seen Seen) {
	n.note(n.memory.Queries, name, seen, seen.Query.ID != "")
}

func (n *notebook) note(in map[string]Seen, name string, seen Seen, exists bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	was, existed := in[name]
	switch {
	case !exists && existed:
		delete(in, name)
		n.edition++
	case exists && (was.Spelling != seen.Spelling || was.Query != seen.Query || was.InDoubt != seen.InDoubt || !slices.Equal(was.Nodes, seen.Nodes)):
		in[name] = seen
		n.edition++
	}
}
