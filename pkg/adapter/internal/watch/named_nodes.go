package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const namedNodesWatch = "the nodes that instances' addresses refer to"

// namedNodes stands before a Handler, and fills in the nodes that instances' addresses name.
// It watches the nodes only while some instance needs that.
type namedNodes struct {
	Handler
	wanted signal

	mu     sync.Mutex
	origin events.Origin
	// addresses is nil until the watch has read the nodes, and failed means that it has tried.
	addresses nodeAddresses
	failed    bool
	// needy holds the services that have such an instance, and told those that the handler has a state of.
	needy map[string]*observation
	told  sets.Set[string]
}

// observation is the last state of a service or of a prepared query, as Consul gave it.
type observation struct {
	instances  []events.Instance
	tell       func([]events.Instance)
	unreadable bool
	// used holds the nodes that its addresses led through.
	used sets.Set[string]
}

func newNamedNodes(handler Handler) *namedNodes {
	return &namedNodes{Handler: handler, wanted: newSignal(), needy: map[string]*observation{}, told: sets.New[string]()}
}

func (n *namedNodes) SetOrigin(origin events.Origin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.origin = origin
	n.Handler.SetOrigin(origin)
}

func (n *namedNodes) Observe(name string, instances []events.Instance, oversized int) {
	n.observe(name, instances, func(filled []events.Instance) { n.Handler.Observe(name, filled, oversized) })
}

func (n *namedNodes) ObserveQuery(query string, instances []events.Instance, oversized int) {
	n.observe(query+events.QuerySuffix, instances, func(filled []events.Instance) { n.Handler.ObserveQuery(query, filled, oversized) })
}

func (n *namedNodes) MarkUnreadable(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if o := n.needy[name]; o != nil {
		o.unreadable = true
	}
	n.Handler.MarkUnreadable(name)
}

func (n *namedNodes) Suspend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, o := range n.needy {
		o.unreadable = true
	}
	n.Handler.Suspend()
}

func (n *namedNodes) observe(name string, instances []events.Instance, tell func([]events.Instance)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if needsNodes(instances, n.origin) {
		n.needy[name] = &observation{instances: instances, tell: tell}
		n.wanted.raise()
		n.pass(name, n.needy[name])
		return
	}
	delete(n.needy, name)
	if n.told.Insert(name); len(instances) == 0 {
		n.told.Delete(name)
	}
	tell(instances)
}

// pass tells the handler of a state, unless that must wait for the nodes. The caller holds n.mu.
func (n *namedNodes) pass(name string, o *observation) {
	switch {
	case n.addresses != nil:
	case !n.failed:
		return
	case !n.told.Has(name): // Subscribers may have its addresses from before a restart.
		n.Handler.MarkUnreadable(name)
		return
	}
	var filled []events.Instance
	filled, o.used = n.addresses.fill(o.instances, n.origin)
	n.told.Insert(name)
	if o.tell(filled); o.unreadable {
		n.Handler.MarkUnreadable(name)
	}
}

func (n *namedNodes) run(ctx context.Context, w *Watcher) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.wanted:
		}
		if _, needed := n.inUse(); needed {
			n.watch(ctx, w)
		}
	}
}

// watch ends with the first reading that no instance needs. So it cancels no query, which Consul would go on counting.
func (n *namedNodes) watch(ctx context.Context, w *Watcher) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer w.board.setWatchError(namedNodesWatch, nil)
	kept := newKeptTable(func(name string, _ events.Node) []consul.Permission {
		return []consul.Permission{{Resource: consul.NodeResource, Name: name}}
	})
	inherited := w.notebook.read().NamedNodes
	if len(inherited) > 0 {
		kept.known = map[string]events.Node{}
		for name, address := range inherited {
			kept.known[name] = events.Node{Name: name, Address: address}
		}
	}
	watched := table[string, events.Node]{blocker: blocker{Watcher: w, name: namedNodesWatch}, read: w.client.Nodes, longestWait: resourceWait}
	watched.watch(ctx, func(reply consul.Reply[map[string]events.Node], err error) error {
		used, needed := n.inUse()
		if !needed {
			w.notebook.noteNamedNodes(nil)
			stop()
			return nil
		}
		if err == nil {
			err = confirmNodesShow(ctx, w.client, reply)
		}
		if err == nil {
			used.Insert(slices.Collect(maps.Keys(inherited))...) // No address has been followed yet.
			// Other nodes may be hidden without harm.
			maps.DeleteFunc(kept.known, func(name string, _ events.Node) bool { _, shown := reply.Value[name]; return !shown && !used.Has(name) })
			err = kept.take(ctx, w, reply)
		}
		w.board.setWatchError(namedNodesWatch, cmp.Or(err, kept.losses.doubt()))
		n.update(kept.known)
		if err == nil {
			inherited = nil
			n.remember(w, kept.known)
		}
		return err
	})
}

func (n *namedNodes) remember(w *Watcher, nodes map[string]events.Node) {
	used, _ := n.inUse()
	addresses := map[string]string{}
	for name := range used {
		if node, exists := nodes[name]; exists && w.client.HasToken() {
			addresses[name] = node.Address
		}
	}
	w.notebook.noteNamedNodes(addresses)
}

// inUse gives the nodes that addresses lead through. Where no instance names any, it forgets the nodes.
func (n *namedNodes) inUse() (used sets.Set[string], needed bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.needy) == 0 {
		n.addresses, n.failed = nil, false
	}
	used = sets.New[string]()
	for _, o := range n.needy {
		maps.Copy(used, o.used)
	}
	return used, len(n.needy) > 0
}

// update takes the nodes, which are nil where they have never been read.
func (n *namedNodes) update(nodes map[string]events.Node) {
	var addresses nodeAddresses
	if nodes != nil {
		addresses = addressesOf(nodes)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.addresses != nil && maps.EqualFunc(n.addresses, addresses, events.Node.Equal) {
		return
	}
	n.addresses, n.failed = addresses, nodes == nil
	for name, o := range n.needy {
		n.pass(name, o)
	}
}
