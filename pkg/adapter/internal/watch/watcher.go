// Package watch follows Consul with blocking queries, and tells a Handler only what it is sure of.
package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var retryBackoff = doubling(200*time.Millisecond, 5*time.Second)

// errStartOver ends a session though nothing is wrong: all must be read anew.
var errStartOver = errors.New("starting over")

const servicesWatch = "services"

// Handler is told what a watcher is sure of. It is called from many goroutines, and must not call the watcher.
type Handler interface {
	// SetOrigin comes before all else.
	SetOrigin(events.Origin)
	// List takes the selected names of Consul's catalog. A service that it lacks stays until Observe says that it is gone.
	List(names sets.Set[string])
	// Observe takes a service's state, with its instances sorted. With none, the service is gone.
	Observe(name string, instances []events.Instance, oversized int)
	// MarkUnreadable says that a service's last state may be out of date, until it is observed again.
	MarkUnreadable(name string)
	// Suspend says that of all services, until the next List.
	Suspend()
	// Notify takes changes of keys, nodes or checks, or user events.
	Notify([]outbox.Notification)
}

// Watcher follows one datacenter.
type Watcher struct {
	config    consul.Config
	watches   sources.Watches
	selection Selection
	handler   Handler
	resources []resourceWatch

	mu             sync.Mutex
	datacenter     string
	lastRead       time.Time
	err            error
	resourceErrors map[string]error
	// unread holds the watches that have yet to be read once.
	unread sets.Set[string]
	// serviceErrors holds why each service that can't be read can't.
	serviceErrors map[string]error
	seen          map[string]lastSeen
}

// New makes a watcher for watches that have their defaults.
func New(config consul.Config, watches sources.Watches, handler Handler) *Watcher {
	w := &Watcher{
		config: config, watches: watches, selection: Select(watches.Services), handler: handler, resources: newResourceWatches(watches),
		resourceErrors: map[string]error{}, unread: sets.New[string](), serviceErrors: map[string]error{}, seen: map[string]lastSeen{},
	}
	for _, f := range w.resources {
		w.unread.Insert(f.String())
	}
	if *watches.Services.Enabled {
		w.unread.Insert(servicesWatch)
	}
	return w
}

// Run follows Consul until the context ends. A session lasts until Consul fails, the credentials change
// or Consul's index goes back. The next one reads everything anew, since an old index could sleep through changes.
func (w *Watcher) Run(ctx context.Context) {
	for backoff := retryBackoff; ctx.Err() == nil; {
		began := time.Now()
		err := w.runSession(ctx)
		w.handler.Suspend()
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errStartOver) {
			logging.FromContext(ctx).Infow("Reading Consul anew", zap.Error(err))
		} else {
			w.setError(ctx, err)
		}
		if time.Since(began) > time.Minute {
			backoff = retryBackoff
		}
		sleep(ctx, backoff.Step())
	}
}

// session is what the watches share for as long as one Conn lasts.
type session struct {
	*Watcher
	conn *consul.Conn
}

func (w *Watcher) runSession(ctx context.Context) error {
	conn, err := consul.Connect(ctx, w.config)
	if err != nil {
		return err
	}
	defer conn.Close()
	w.handler.SetOrigin(conn.Origin)
	w.locked(func() { w.datacenter = conn.Origin.Datacenter })

	s := session{Watcher: w, conn: conn}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for sleep(ctx, time.Second) {
			if conn.Rotated() {
				return fmt.Errorf("%w: the credentials changed", errStartOver)
			}
		}
		return ctx.Err()
	})
	for _, f := range w.resources {
		group.Go(func() error { return f.follow(ctx, s) })
	}
	if *w.watches.Services.Enabled {
		group.Go(func() error { return newCatalog(s).run(ctx) })
	} else {
		w.setError(ctx, nil)
	}
	return group.Wait()
}

// wait is how long a query blocks. It is spread, so that thousands don't return together. On HTTP/1.1
// it is short, because Consul counts a cancelled query's connection until its wait is over.
func (s session) wait() time.Duration {
	wait := 30 * time.Second
	if s.conn.Multiplexed() {
		wait = rereadPeriod
	}
	return spread(wait)
}

func (w *Watcher) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *Watcher) setError(ctx context.Context, err error) {
	w.locked(func() {
		logChange(ctx, "Consul", w.err, err)
		w.err = err
	})
}

// logChange logs an error once, however long it lasts.
func logChange(ctx context.Context, what string, before, after error) {
	switch {
	case after != nil && (before == nil || before.Error() != after.Error()):
		logging.FromContext(ctx).Warnw("In doubt, so nothing is removed", "of", what, zap.Error(after))
	case after == nil && before != nil:
		logging.FromContext(ctx).Infow("No longer in doubt", "of", what)
	}
}
