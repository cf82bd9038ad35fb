// Package watch follows Consul with blocking queries, and tells the outbox only what it is sure of.
package watch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/adapter/outbox"
	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

var retryBackoff = backoff.Policy{First: 200 * time.Millisecond, Longest: 5 * time.Second}

// errStartOver ends a session though nothing is wrong: all must be read anew.
var errStartOver = errors.New("starting over")

const servicesWatch = "services"

// Tell runs a change of the outbox under its lock.
type Tell func(change func(o *outbox.Outbox, now time.Time))

// Watcher follows one datacenter.
type Watcher struct {
	config    consul.Config
	watches   sources.Watches
	selection Selection
	tell      Tell
	feeds     []feed

	mu         sync.Mutex
	datacenter string
	lastRead   time.Time
	fault      error
	feedFaults map[string]error
	// unread holds the watches that have yet to be read once.
	unread sets.Set[string]
	// doubts holds why each service in doubt is so.
	doubts    map[string]error
	sightings map[string]sighting
}

// New makes a watcher for watches that have their defaults.
func New(config consul.Config, watches sources.Watches, tell Tell) *Watcher {
	w := &Watcher{
		config: config, watches: watches, selection: Select(watches.Services), tell: tell, feeds: newFeeds(watches),
		feedFaults: map[string]error{}, unread: sets.New[string](), doubts: map[string]error{}, sightings: map[string]sighting{},
	}
	for _, f := range w.feeds {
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
	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		err := w.runSession(ctx)
		w.tell(func(o *outbox.Outbox, _ time.Time) { o.Suspend() })
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errStartOver) {
			logging.FromContext(ctx).Infow("Reading Consul anew", zap.Error(err))
		} else {
			w.setFault(ctx, err)
		}
		if failures++; time.Since(began) > time.Minute {
			failures = 1
		}
		retryBackoff.Wait(ctx, failures)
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
	w.tell(func(o *outbox.Outbox, _ time.Time) { o.SetOrigin(conn.Origin) })
	w.note(func() { w.datacenter = conn.Origin.Datacenter })

	s := session{Watcher: w, conn: conn}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for backoff.Sleep(ctx, time.Second) {
			if conn.Rotated() {
				return fmt.Errorf("%w: the credentials changed", errStartOver)
			}
		}
		return ctx.Err()
	})
	for _, f := range w.feeds {
		group.Go(func() error { return f.follow(ctx, s) })
	}
	if *w.watches.Services.Enabled {
		group.Go(func() error { return newCatalog(s).run(ctx) })
	} else {
		w.setFault(ctx, nil)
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

func spread(period time.Duration) time.Duration { return period*3/4 + rand.N(period/2) }

func (w *Watcher) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *Watcher) setFault(ctx context.Context, err error) {
	w.note(func() {
		logChange(ctx, "Consul", w.fault, err)
		w.fault = err
	})
}

// logChange logs a fault once, however long it lasts.
func logChange(ctx context.Context, what string, before, after error) {
	switch {
	case after != nil && (before == nil || before.Error() != after.Error()):
		logging.FromContext(ctx).Warnw("In doubt, so nothing is removed", "of", what, zap.Error(after))
	case after == nil && before != nil:
		logging.FromContext(ctx).Infow("No longer in doubt", "of", what)
	}
}
