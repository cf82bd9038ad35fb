// Package watch follows Consul with blocking queries, and tells a Handler only what it is sure of.
//
// The list of services, each service and each table has a follower, which is the one loop that reads Consul and
// decides which replies to believe. What a reply lacks may only be hidden from the token, which rows finds out. The
// ledger joins services, prepared queries and the nodes that addresses name, and tells the Handler. Faults go on the board.
package watch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var retryBackoff = clock.Doubling(200*time.Millisecond, 5*time.Second)

// Handler is told what a watcher is sure of. It is called from many goroutines, and must not call the watcher.
type Handler interface {
	// SetOrigin comes before all else.
	SetOrigin(events.Origin)
	// List takes the selected names of services and prepared queries. One that it lacks stays until Observe says that
	// it is gone. They are all that Consul had at the time asOf, which is zero where some may be missing.
	List(names sets.Set[string], asOf time.Time)
	// Observe takes a service's state. A prepared query's results go by its name with events.QuerySuffix.
	Observe(name string, state outbox.State)
	// MarkUnreadable says that a service's last state may be out of date, until it is observed again.
	MarkUnreadable(name string)
	// Suspend says that of all services, until the next List.
	Suspend()
	// Notify takes changes of keys, nodes or checks, or user events.
	Notify([]outbox.Notification)
}

// Config is what a Watcher needs.
type Config struct {
	Consul consul.Config
	// Watches have their defaults.
	Watches sources.Watches
	// Last is the last watcher's memory. Each service in it that Watches select is observed, unless it is hidden.
	Last    Memory
	Handler Handler
	// StatusChanged is called when Status may have changed. It must not block, or call the watcher.
	StatusChanged func()
}

// Status is what a watcher sees.
type Status struct {
	Address, Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// LastRead is when Consul last gave an answer to believe. It is zero before the first.
	LastRead time.Time
	// Err is why some or all of Consul can't be seen.
	Err error
	// Warnings are why Consul is followed in a slower or less safe way than usual, one for each reason.
	Warnings []error
	// Problems are the services that can't be read, while the rest of Consul can.
	Problems []common.Problem
	// Until is when time alone may change the status, with no call of StatusChanged. It is zero for never.
	Until time.Time
}

// env is what all parts of a watcher share.
type env struct {
	client      *consul.Client
	watches     sources.Watches
	waits       *waits
	permissions *permissions
	board       *board
	ledger      *ledger
	// inherited is the last watcher's memory, and notebook this one's.
	inherited Memory
	notebook  *notebook
}

// Watcher follows one datacenter. Each of its watches retries by itself, so a failure costs only the watch that had it.
type Watcher struct {
	*env
	// tables holds the loop of each table that the source may need.
	tables []func(context.Context)
	// These are nil where the source doesn't watch them.
	catalog *catalog
	queries *queryList
}

// New makes a watcher. It doesn't contact Consul.
func New(config Config) *Watcher {
	watches := config.Watches
	inherited := config.Last.For(config.Consul.Origin, watches)
	config.Consul.Origin = inherited.Origin
	config.Consul.WarningsChanged = config.StatusChanged
	e := &env{
		client:    consul.NewClient(config.Consul),
		watches:   watches,
		waits:     newWaits(watches.Consul.MaxWait),
		board:     newBoard(config.StatusChanged),
		inherited: inherited,
		notebook:  &notebook{memory: config.Last.selected(watches)},
	}
	e.permissions = newPermissions(e.client, e.board, inherited.Peer != "")
	nodes := newTable(e, nodesTable, e.client.Nodes, events.Node.Equal)
	e.ledger = newLedger(config.Handler, watches.Queries != nil, nodes.wake)
	w := &Watcher{env: e, tables: []func(context.Context){nodes.run}}

	for _, spec := range watches.Keys {
		w.tables = append(w.tables, newKeyTable(e, config.Handler, spec).run)
	}
	if watches.Checks != nil {
		w.tables = append(w.tables, newCheckTable(e, config.Handler, *watches.Checks).run)
	}
	if watches.Events != nil {
		w.tables = append(w.tables, newUserEventTable(e, config.Handler, *watches.Events).run)
	}
	otherRequests := len(w.tables) - 1 // The catalog allows for the nodes anyway.
	if watches.Nodes != nil {
		nodes.serve(newNodeFeed(e, config.Handler, *watches.Nodes))
	}
	nodes.serve(&namedNodes{env: e})
	if watches.Queries != nil {
		w.queries = newQueryList(e)
		otherRequests += executionsAtOnce + 1
	}
	if *watches.Services.Enabled {
		w.catalog = newCatalog(e, nodes, otherRequests)
	}
	return w
}

// Run follows Consul until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	defer w.client.Close(ctx)
	if !w.connect(ctx) {
		return
	}
	origin := w.client.Origin()
	w.ledger.setOrigin(origin)
	w.board.setDatacenter(origin.Datacenter)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { w.client.Maintain(ctx) })
	work.Go(func() { w.permissions.run(ctx) })
	for _, run := range w.tables {
		work.Go(func() { run(ctx) })
	}
	if w.queries != nil {
		w.queries.refresh(ctx) // so that the first list of names has the queries, as a rule
		work.Go(func() { w.queries.run(ctx) })
	}
	if w.catalog != nil {
		w.catalog.run(ctx)
	} else {
		w.board.setError(nil)
	}
}

// Status tells what the watcher sees.
func (w *Watcher) Status() Status {
	status := w.board.status(time.Now())
	status.Address = w.client.Address()
	if w.queries != nil {
		status.Problems = append(status.Problems, w.queries.problems()...)
	}
	warnings, until := w.client.Warnings()
	status.Until = clock.Earliest(status.Until, until)
	status.Warnings = append(status.Warnings, warnings...)
	byReason := func(a, b error) int { return cmp.Compare(consul.ReasonOf(a), consul.ReasonOf(b)) }
	slices.SortStableFunc(status.Warnings, byReason)
	status.Warnings = slices.CompactFunc(status.Warnings, func(a, b error) bool { return byReason(a, b) == 0 })
	return status
}

// Memory gives what the next watcher should know.
func (w *Watcher) Memory() Memory { return w.notebook.read() }

// MemoryEdition changes whenever Memory does.
func (w *Watcher) MemoryEdition() int { return w.notebook.currentEdition() }

// connect is false where the context ends first.
func (w *Watcher) connect(ctx context.Context) bool {
	backoff := retryBackoff
	for {
		err := w.client.Connect(ctx)
		if err == nil || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		w.board.setError(err)
		if !clock.Sleep(ctx, backoff.Step()) {
			return false
		}
	}
}
