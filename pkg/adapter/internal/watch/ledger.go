package watch

import (
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// ledger is the one place that tells the handler of services. It makes one list of the services and the prepared queries,
// in which a service wins a name that both have. It also fills in the nodes that instances' addresses name.
//
// A state that names a node is held back until the table of nodes has been tried. If that can't be read, the state is
// told only where this adapter has told one before: subscribers may have its addresses from an earlier adapter.
type ledger struct {
	handler    Handler
	hasQueries bool
	// wakeNodes is called when the first state comes that names a node.
	wakeNodes func()
	// namesChanged is raised when a query's name may have been taken or freed.
	namesChanged broadcast.Signal

	mu     sync.Mutex
	origin events.Origin
	// These have nil names before their first list.
	services, queries names
	suspended         bool
	// entries holds each state that has instances, and needy those that name a node.
	entries, needy map[string]*entry
	// addresses is nil until the nodes have been read, and nodesFailed means that they have been tried.
	addresses   nodeAddresses
	nodesFailed bool
}

// names are all of one kind that Consul had at some time.
type names struct {
	set  sets.Set[string]
	asOf time.Time
}

// entry is the last state of a service or of a prepared query, as Consul gave it.
type entry struct {
	outbox.State
	// told means that the handler has some state with instances under its name.
	told       bool
	unreadable bool
	// used holds the nodes that its addresses led through.
	used sets.Set[string]
}

func newLedger(handler Handler, hasQueries bool, wakeNodes func()) *ledger {
	return &ledger{handler: handler, hasQueries: hasQueries, wakeNodes: wakeNodes, entries: map[string]*entry{}, needy: map[string]*entry{}}
}

func (l *ledger) setOrigin(origin events.Origin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.origin = origin
	l.handler.SetOrigin(origin)
}

func (l *ledger) listServices(set sets.Set[string], asOf time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.services = names{set, asOf}
	l.suspended = false
	l.tellNames()
	l.namesChanged.Notify()
}

// listQueries takes their names, with events.QuerySuffix.
func (l *ledger) listQueries(set sets.Set[string], asOf time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queries = names{set, asOf}
	if l.services.set != nil && !l.suspended {
		l.tellNames()
	}
}

func (l *ledger) suspend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.suspended = true
	for _, e := range l.needy {
		e.unreadable = true
	}
	l.handler.Suspend()
}

func (l *ledger) observeService(name string, state outbox.State) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.queries.set.Has(name) {
		l.observe(name, state)
		return
	}
	// If the service has gone before, to say so again would remove the query.
	if state.Exists() || l.isService(name) {
		l.observe(name, state)
		l.namesChanged.Notify()
	}
}

// observeQuery does nothing where a service has the name.
func (l *ledger) observeQuery(name string, instances []events.Instance, oversized int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isService(name) {
		l.observe(name, outbox.State{Query: strings.TrimSuffix(name, events.QuerySuffix), Instances: instances, Oversized: oversized})
	}
}

func (l *ledger) markUnreadable(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tellUnreadable(name)
}

// markQueryUnreadable does nothing where a service has the name.
func (l *ledger) markQueryUnreadable(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isService(name) {
		l.tellUnreadable(name)
	}
}

// isTaken reports whether a service has a query's name. That isn't known before the services are listed.
func (l *ledger) isTaken(name string) (taken, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.isService(name), l.services.set != nil
}

func (l *ledger) needsNodes() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.needy) > 0
}

// usedNodes gives those that addresses lead through.
func (l *ledger) usedNodes() sets.Set[string] {
	l.mu.Lock()
	defer l.mu.Unlock()
	used := sets.New[string]()
	for _, e := range l.needy {
		maps.Copy(used, e.used)
	}
	return used
}

// setNodes takes nil where they have been tried, and never read.
func (l *ledger) setNodes(nodes map[string]events.Node) {
	var addresses nodeAddresses
	if nodes != nil {
		addresses = addressesOf(nodes)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.addresses != nil && maps.EqualFunc(l.addresses, addresses, events.Node.Equal) {
		return
	}
	l.addresses = addresses
	l.nodesFailed = nodes == nil
	for name, e := range l.needy {
		l.tellFilled(name, e)
	}
}

func (l *ledger) forgetNodes() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.addresses = nil
	l.nodesFailed = false
}

// The caller of the methods below holds l.mu.

func (l *ledger) isService(name string) bool {
	e := l.entries[name]
	return l.services.set.Has(name) || e != nil && e.Query == ""
}

func (l *ledger) tellNames() {
	all := l.services
	if l.hasQueries {
		all.set = all.set.Union(l.queries.set)
		if l.queries.asOf.Before(all.asOf) {
			all.asOf = l.queries.asOf
		}
	}
	l.handler.List(all.set, all.asOf)
}

func (l *ledger) tellUnreadable(name string) {
	if e := l.entries[name]; e != nil {
		e.unreadable = true
	}
	l.handler.MarkUnreadable(name)
}

func (l *ledger) observe(name string, state outbox.State) {
	last := l.entries[name]
	e := &entry{State: state, told: last != nil && last.told}
	l.entries[name] = e
	if !state.Exists() {
		delete(l.entries, name)
	}
	if !namesAnyNode(state.Instances, l.origin) {
		delete(l.needy, name)
		e.told = true
		l.handler.Observe(name, state)
		return
	}
	if len(l.needy) == 0 {
		l.wakeNodes()
	}
	l.needy[name] = e
	l.tellFilled(name, e)
}

// tellFilled tells of a state that names a node, unless that must wait.
func (l *ledger) tellFilled(name string, e *entry) {
	switch {
	case l.addresses != nil:
	case !l.nodesFailed:
		return
	case !e.told:
		l.handler.MarkUnreadable(name)
		return
	}
	filled := e.State
	filled.Instances, e.used = l.addresses.fill(e.Instances, l.origin)
	e.told = true
	l.handler.Observe(name, filled)
	if e.unreadable {
		l.handler.MarkUnreadable(name)
	}
}
