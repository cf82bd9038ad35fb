package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	queriesWatch = "prepared queries"
	// queryPeriod is how often the queries are listed, and each is executed. An execution can't block.
	queryPeriod = 5 * time.Second
	// queryLateAfter is how soon a change must show.
	queryLateAfter = 15 * time.Second
	// These bound the executions of all queries together.
	executionsPerSecond, executionsAtOnce = 50, 4
)

var (
	errQueriesHidden = consul.Errorf(consul.ReasonPermissionLost, "Consul returns none, and the token lacks query:read")
	errQueriesLate   = consul.Errorf(consul.ReasonReadsBehind, "they can't be listed in time: Consul is slow, or is rate limiting requests")
)

// queryList follows the list of prepared queries, and owns a watcher for each.
type queryList struct {
	*Watcher
	names *sharedNames
	pace  *rate.Limiter
	slots chan struct{}
	work  sync.WaitGroup
	// table is by the name of the query's service, as watchers is.
	table    *tableWatch[string, consul.PreparedQuery]
	watchers map[string]*queryWatcher

	mu sync.Mutex
	// followed is what the table held last, and skipped tells why other queries aren't in it.
	followed map[string]consul.PreparedQuery
	skipped  []common.Problem
}

// newQueryList puts the list between the watcher and its handler.
func newQueryList(w *Watcher) *queryList {
	l := &queryList{
		Watcher: w, names: &sharedNames{Handler: w.handler, present: sets.New[string]()},
		pace: rate.NewLimiter(executionsPerSecond, 1), slots: make(chan struct{}, executionsAtOnce), watchers: map[string]*queryWatcher{},
		table: newKeptTable(func(_ string, query consul.PreparedQuery) []consul.Permission {
			return []consul.Permission{{Resource: consul.QueryResource, Name: query.Name}}
		}),
	}
	l.table.losses.isHidden, l.table.losses.recheck = l.stillExists, nil
	if len(w.inherited.Queries) > 0 {
		l.table.known = map[string]consul.PreparedQuery{}
		for name, seen := range w.inherited.Queries {
			l.table.known[name] = seen.Query
		}
	}
	w.handler = l.names
	w.board.unread.Insert(queriesWatch)
	return l
}

// requestsAtOnce counts the executions and the read of the list. It is 0 for a nil list.
func (l *queryList) requestsAtOnce() int {
	if l == nil {
		return 0
	}
	return executionsAtOnce + 1
}

// start returns after one try to list the queries, so that the first list of services has them as a rule.
// Where that fails, the services go ahead with no listings.
func (l *queryList) start(ctx context.Context, work *sync.WaitGroup) {
	l.handler.HoldListings(true)
	l.refresh(ctx)
	work.Go(func() {
		defer l.work.Wait()
		for sleep(ctx, queryPeriod) {
			l.refresh(ctx)
		}
	})
}

func (l *queryList) refresh(ctx context.Context) {
	began := time.Now()
	late := time.AfterFunc(queryLateAfter-queryPeriod, func() { l.board.setWatchError(queriesWatch, errQueriesLate) })
	skipped, err := l.read(ctx)
	if late.Stop(); ctx.Err() != nil {
		return
	}
	if l.board.setWatchError(queriesWatch, cmp.Or(err, l.table.losses.doubt())); err != nil {
		return
	}
	followed := maps.Clone(l.table.known)
	for name, w := range l.watchers {
		if _, listed := followed[name]; !listed {
			w.remove()
			delete(l.watchers, name)
		}
	}
	for _, name := range l.notebook.queries() {
		if _, listed := followed[name]; !listed {
			l.notebook.noteQuery(name, Seen{})
		}
	}
	l.mu.Lock()
	l.followed, l.skipped = followed, skipped
	l.mu.Unlock()
	l.names.listQueries(sets.KeySet(followed))
	l.handler.HoldListings(false)
	for name := range followed {
		if l.watchers[name] == nil {
			l.watchers[name] = startQueryWatcher(ctx, l, name)
		}
	}
	l.board.markListed(queriesWatch, began)
}

// read brings the table up to date.
func (l *queryList) read(ctx context.Context) (skipped []common.Problem, err error) {
	reply, err := l.client.PreparedQueries(ctx)
	if err == nil && l.table.known == nil {
		err = confirmQueriesShow(ctx, l.client, l.watches.Queries.Names, reply.Value)
	}
	if err != nil {
		return nil, err
	}
	selected, skipped := selectQueries(l.watches.Queries.Names, reply.Value)
	// One that shows under another name, or as a template, isn't hidden.
	shown := sets.New[string]()
	for _, query := range reply.Value {
		shown.Insert(query.ID)
	}
	maps.DeleteFunc(l.table.known, func(name string, query consul.PreparedQuery) bool {
		return shown.Has(query.ID) && selected[name].ID != query.ID
	})
	return skipped, l.table.take(ctx, l.Watcher, consul.Reply[map[string]consul.PreparedQuery]{Value: selected, Meta: reply.Meta})
}

// stillExists needs no query:read, since anyone may execute a query.
func (l *queryList) stillExists(ctx context.Context, name string) (bool, error) {
	_, err := l.execute(ctx, l.table.known[name], consul.Query{})
	if errors.Is(err, consul.ErrNoSuchQuery) {
		return false, nil
	}
	return err == nil, err
}

// execute waits for its turn.
func (l *queryList) execute(ctx context.Context, prepared consul.PreparedQuery, query consul.Query) (resultsReply, error) {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return resultsReply{}, ctx.Err()
	}
	if err := l.pace.Wait(ctx); err != nil {
		return resultsReply{}, err
	}
	return l.client.Execute(ctx, prepared, query)
}

func (l *queryList) definition(name string) consul.PreparedQuery {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.followed[name]
}

// problems tells of the selected queries that aren't sent.
func (l *queryList) problems() []common.Problem {
	l.mu.Lock()
	followed, problems := l.followed, slices.Clone(l.skipped)
	l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(followed)) {
		if taken, _ := l.names.isTaken(name); taken {
			problems = append(problems, problem.New(name, problem.QuerySkipped, "the prepared query is skipped, because a service has the same name"))
		}
	}
	return problems
}

// selectQueries gives those to execute, by the name of their service.
func selectQueries(globs []common.Glob, all []consul.PreparedQuery) (selected map[string]consul.PreparedQuery, skipped []common.Problem) {
	selected = map[string]consul.PreparedQuery{}
	for _, query := range all {
		switch name := strings.ToLower(query.Name); {
		case !allows(globs, name):
		case query.Template:
			skipped = append(skipped, problem.New(name+"*"+events.QuerySuffix, problem.QuerySkipped,
				"the prepared query is a template, so the names that it matches can't be listed: add a plain query for each name that callers use"))
		case len(name+events.QuerySuffix) > events.MaxNameBytes/2: // An event has it twice.
			skipped = append(skipped, problem.New(name, problem.QuerySkipped, "the prepared query is skipped, because its name is too long"))
		case name != "":
			selected[name+events.QuerySuffix] = query
		}
	}
	return selected, skipped
}

// confirmQueriesShow fails where a first list is empty, and the token may read no name that the globs suggest.
func confirmQueriesShow(ctx context.Context, client *consul.Client, globs []common.Glob, shown []consul.PreparedQuery) error {
	if len(shown) > 0 {
		return nil
	}
	samples := sets.New(consul.Permission{Resource: consul.QueryResource})
	for _, glob := range globs {
		samples.Insert(consul.Permission{Resource: consul.QueryResource, Name: strings.ReplaceAll(strings.TrimSpace(string(glob)), "*", "")})
	}
	denied, err := client.Denied(ctx, samples)
	switch {
	case consul.ReasonOf(err) == consul.ReasonPermissionsUnchecked:
		return nil
	case err == nil && denied.Equal(samples):
		return errQueriesHidden
	}
	return err
}
