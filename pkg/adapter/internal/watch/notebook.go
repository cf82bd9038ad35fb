package watch

import (
	"maps"
	"slices"
	"sync"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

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
