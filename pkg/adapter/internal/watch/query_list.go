package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	queriesWatch = "prepared queries"
	// queryPeriod is how often the queries are listed, and each is executed.
	queryPeriod = 5 * time.Second
	// queryLateAfter is how soon a change must show.
	queryLateAfter = 15 * time.Second
	// These bound the executions of all queries together.
	executionsPerSecond = 50
	executionsAtOnce    = 4
)

var (
	errQueriesHidden = consul.Errorf(consul.ReasonPermissionLost, "Consul returns none, and the token lacks query:read")
	errQueriesLate   = consul.Errorf(consul.ReasonReadsBehind, "they can't be listed in time: Consul is slow, or is rate limiting requests")
)

// queryList polls the leader for the list of prepared queries, and owns a poller for each.
type queryList struct {
	*env
	pace       *rate.Limiter
	executions turns
	// These are by the name of the query's service.
	rows    *rows[string, consul.PreparedQuery]
	pollers map[string]*queryPoller

	mu sync.Mutex
	// followed is what the rows held last, and skipped tells why other queries aren't among them.
	followed map[string]consul.PreparedQuery
	skipped  []common.Problem
}

func newQueryList(e *env) *queryList {
	l := &queryList{
		env:        e,
		pace:       rate.NewLimiter(executionsPerSecond, 1),
		executions: make(turns, executionsAtOnce),
		pollers:    map[string]*queryPoller{},
	}
	l.rows = newRows(e.permissions, func(_ string, query consul.PreparedQuery) []consul.Permission {
		return []consul.Permission{{Resource: consul.QueryResource, Name: query.Name}}
	})
	l.rows.askLeader = l.stillExists
	if len(e.inherited.Queries) > 0 {
		known := map[string]consul.PreparedQuery{}
		for name, seen := range e.inherited.Queries {
			known[name] = seen.Query
		}
		l.rows.inherit(known, false)
	}
	e.board.expect(queriesWatch)
	return l
}

// run follows a first refresh.
func (l *queryList) run(ctx context.Context) {
	for clock.Sleep(ctx, queryPeriod) {
		l.refresh(ctx)
	}
	for _, poller := range l.pollers {
		poller.stop()
	}
}

func (l *queryList) refresh(ctx context.Context) {
	began := time.Now()
	late := time.AfterFunc(queryLateAfter-queryPeriod, func() { l.board.setWatchError(queriesWatch, errQueriesLate) })
	skipped, err := l.read(ctx)
	late.Stop()
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		l.board.setWatchError(queriesWatch, err)
		return
	}
	l.board.setWatchError(queriesWatch, l.rows.doubt())
	followed := l.rows.known
	for name, poller := range l.pollers {
		if _, listed := followed[name]; !listed {
			poller.remove()
			delete(l.pollers, name)
		}
	}
	for _, name := range l.notebook.queries() {
		if _, listed := followed[name]; !listed {
			l.notebook.noteQuery(name, Seen{})
		}
	}
	l.mu.Lock()
	l.followed = followed
	l.skipped = skipped
	l.mu.Unlock()
	l.ledger.listQueries(sets.KeySet(followed), began)
	for name := range followed {
		if l.pollers[name] == nil {
			l.pollers[name] = startQueryPoller(ctx, l, name)
		}
	}
	l.board.markRead(queriesWatch)
	l.board.changed() // for its problems
}

// read brings the rows up to date.
func (l *queryList) read(ctx context.Context) (skipped []common.Problem, err error) {
	reply, err := l.client.PreparedQueries(ctx)
	if err == nil && l.rows.known == nil {
		err = confirmQueriesShow(ctx, l.client, l.watches.Queries.Names, reply.Value)
	}
	if err != nil {
		return nil, err
	}
	selected, skipped := selectQueries(l.watches.Queries.Names, reply.Value)
	shown := sets.New[string]()
	for _, query := range reply.Value {
		shown.Insert(query.ID)
	}
	// One that shows under another name, or as a template, isn't hidden.
	return skipped, l.rows.take(ctx, selected, reply.Meta, func(_ string, query consul.PreparedQuery) bool { return !shown.Has(query.ID) })
}

// stillExists needs no query:read, since anyone may execute a query.
func (l *queryList) stillExists(ctx context.Context, _ string, prepared consul.PreparedQuery) (bool, error) {
	_, err := l.execute(ctx, prepared, consul.Query{})
	if errors.Is(err, consul.ErrNoSuchQuery) {
		return false, nil
	}
	return err == nil, err
}

// execute waits for its turn.
func (l *queryList) execute(ctx context.Context, prepared consul.PreparedQuery, query consul.Query) (resultsReply, error) {
	if err := l.executions.take(ctx); err != nil {
		return resultsReply{}, err
	}
	defer l.executions.giveBack()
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
	followed := l.followed
	problems := slices.Clone(l.skipped)
	l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(followed)) {
		if taken, _ := l.ledger.isTaken(name); taken {
			problems = append(problems, problem.New(name, problem.QuerySkipped, "the prepared query is skipped, because a service has the same name"))
		}
	}
	return problems
}

// selectQueries gives those to execute, by the name of their service.
func selectQueries(globs []common.Glob, all []consul.PreparedQuery) (selected map[string]consul.PreparedQuery, skipped []common.Problem) {
	selected = map[string]consul.PreparedQuery{}
	for _, query := range all {
		name := strings.ToLower(query.Name)
		switch {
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
