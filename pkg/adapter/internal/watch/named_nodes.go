package watch

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const namedNodesWatch = "the nodes that instances' addresses refer to"

// namedNodes is the ledger's use of the table of nodes, for the instances whose address names one.
type namedNodes struct {
	*env
	// rows is nil while no instance needs the nodes.
	rows *rows[string, events.Node]
	// inherited holds the addresses that the last adapter used, until the nodes have been read.
	inherited map[string]string
}

func (n *namedNodes) RereadPeriod() time.Duration {
	if n.ledger.needsNodes() {
		return feedRereadPeriod
	}
	return 0
}

func (n *namedNodes) Take(ctx context.Context, reply consul.Reply[map[string]events.Node]) error {
	n.begin()
	if err := confirmNodesShow(ctx, n.client, reply); err != nil {
		return err
	}
	used := n.ledger.usedNodes().Union(sets.KeySet(n.inherited))
	// Other nodes may be hidden without harm.
	if err := n.rows.take(ctx, reply.Value, reply.Meta, func(name string, _ events.Node) bool { return used.Has(name) }); err != nil {
		return err
	}
	n.inherited = nil
	n.board.setWatchError(namedNodesWatch, n.rows.doubt())
	n.ledger.setNodes(n.rows.known)

	addresses := map[string]string{}
	for name := range n.ledger.usedNodes() {
		if node, ok := n.rows.known[name]; ok && n.client.HasToken() {
			addresses[name] = node.Address
		}
	}
	n.notebook.noteNamedNodes(addresses)
	return nil
}

func (n *namedNodes) Fail(err error) {
	n.begin()
	n.board.setWatchError(namedNodesWatch, err)
	n.ledger.setNodes(n.rows.known)
}

func (n *namedNodes) Idle() {
	if n.rows != nil {
		n.rows = nil
		n.ledger.forgetNodes()
		n.notebook.noteNamedNodes(nil)
		n.board.setWatchError(namedNodesWatch, nil)
	}
}

// begin starts from the nodes in the memory, unless it has begun.
func (n *namedNodes) begin() {
	if n.rows != nil {
		return
	}
	n.rows = newRows(n.permissions, nodeNeeds)
	n.inherited = n.notebook.read().NamedNodes
	if len(n.inherited) > 0 {
		known := map[string]events.Node{}
		for name, address := range n.inherited {
			known[name] = events.Node{Name: name, Address: address}
		}
		n.rows.inherit(known, false)
	}
}
