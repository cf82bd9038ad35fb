// Package watch follows Consul with blocking queries, and tells a Handler only what it is sure of.
package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var retryBackoff = doubling(200*time.Millisecond, 5*time.Second)

const servicesWatch = "services"

// Handler is told what a watcher is sure of. It is called from many goroutines, and must not call the watcher.
type Handler interface {
	// SetOrigin comes before all else.
	SetOrigin(events.Origin)
	// List takes the selected names of Consul's catalog. A service that it lacks stays until Observe says that it is gone.
	List(names sets.Set[string])
	// Observe takes a service's state, with its instances sorted. With none, the service is gone.
	Observe(name string, instances []events.Instance, oversized int)
	// ObserveQuery is Observe for a prepared query's results. To the other methods, its name has events.QuerySuffix.
	ObserveQuery(query string, instances []events.Instance, oversized int)
	// HoldListings says whether List may lack names that exist.
	HoldListings(hold bool)
	// MarkUnreadable says that a service's last state may be out of date, until it is observed again.
	MarkUnreadable(name string)
	// Suspend says that of all services, until the next List.
	Suspend()
	// Notify takes changes of keys, nodes or checks, or user events.
	Notify([]outbox.Notification)
}

// Watcher follows one datacenter. Each of its watches retries by itself, so a failure costs only the watch that had it.
type Watcher struct {
	client      *consul.Client
	watches     sources.Watches
	selection   Selection
	handler     Handler
	resources   []resourceWatch
	waits       *waits
	permissions *permissions
	board       *board
	named       *namedNodes
	// inherited is the last watcher's memory, and notebook this one's.
	inherited Memory
	notebook  *notebook
	// queries is nil where the source has none.
	queries *queryList
}

// New makes a watcher for watches that have their defaults. It observes each service of the memory that they select,
// unless that is hidden.
func New(config consul.Config, watches sources.Watches, last Memory, handler Handler) *Watcher {
	inherited := last.For(config.Origin, watches)
	config.Origin = inherited.Origin
	w := &Watcher{
		client: consul.NewClient(config), watches: watches, selection: Select(watches.Services), handler: handler,
		resources: newResourceWatches(watches), waits: newWaits(watches.Consul.MaxWait), board: newBoard(),
		inherited: inherited, notebook: &notebook{memory: last.selected(watches)},
	}
	w.permissions = &permissions{client: w.client, board: w.board, imported: config.Origin.Peer != ""}
	for _, resource := range w.resources {
		w.board.unread.Insert(resource.String())
	}
	if *watches.Services.Enabled {
		w.board.unread.Insert(servicesWatch)
	}
	w.named = newNamedNodes(handler)
	if w.handler = w.named; watches.Queries != nil {
		w.queries = newQueryList(w)
	}
	return w
}

// Memory gives what the next watcher should know.
func (w *Watcher) Memory() Memory { return w.notebook.read() }

// MemoryEdition changes whenever Memory does.
func (w *Watcher) MemoryEdition() int { return w.notebook.currentEdition() }

// Run follows Consul until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	defer w.client.Close(ctx)
	if !w.connect(ctx) {
		return
	}
	origin := w.client.Origin()
	w.handler.SetOrigin(origin)
	w.board.edit(func() { w.board.datacenter = origin.Datacenter })
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { w.client.Maintain(ctx) })
	work.Go(func() { w.permissions.run(ctx) })
	for _, resource := range w.resources {
		work.Go(func() { resource.follow(ctx, w) })
	}
	work.Go(func() { w.named.run(ctx, w) })
	if w.queries != nil {
		w.queries.start(ctx, &work)
	}
	if *w.watches.Services.Enabled {
		newCatalog(w).run(ctx)
	} else {
		w.board.setError(nil)
	}
}

// connect is false where the context ends first.
func (w *Watcher) connect(ctx context.Context) bool {
	for backoff := retryBackoff; ; sleep(ctx, backoff.Step()) {
		err := w.client.Connect(ctx)
		if err == nil || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		w.board.setError(err)
	}
}
