package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var errQueryLate = consul.Errorf(consul.ReasonReadsBehind,
	"the prepared query wasn't executed for %s: Consul is slow, or queries.names selects too many queries for the limit of %d executions a second", queryLateAfter, executionsPerSecond)

type (
	results      = map[consul.Placement][]events.Instance
	resultsReply = consul.Reply[results]
	executor     func(context.Context, consul.PreparedQuery, consul.Query) (resultsReply, error)
)

// queryWatcher keeps up with the results of one prepared query.
type queryWatcher struct {
	list *queryList
	// name is that of its service.
	name string
	stop func()

	table *tableWatch[consul.Placement, []events.Instance]
	// empty means that the leader has confirmed the last result to be so.
	empty bool
	// posted means that the board may hold something of this watcher's.
	posted   bool
	failures int
}

func startQueryWatcher(ctx context.Context, l *queryList, name string) *queryWatcher {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	w := &queryWatcher{list: l, name: name, stop: func() { cancel(); <-done }}
	w.table = newKeptTable(func(at consul.Placement, _ []events.Instance) []consul.Permission {
		return []consul.Permission{{Resource: consul.ServiceResource, Name: at.Service}, {Resource: consul.NodeResource, Name: at.Node}}
	})
	seen := l.inherited.Queries[name]
	if seen.Query.ID == l.definition(name).ID {
		w.table.known = results{}
		for _, node := range seen.Nodes {
			w.table.known[consul.Placement{Service: seen.Query.Service, Node: node}] = nil
		}
	}
	l.work.Go(func() {
		defer close(done)
		w.run(ctx)
	})
	return w
}

func (w *queryWatcher) run(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		switch taken, known := w.list.names.isTaken(w.name); {
		case !known:
			pause = min(2*pause+50*time.Millisecond, time.Second)
		case taken:
			w.clearStatus()
			pause = time.Second
		default:
			began := time.Now()
			w.poll(ctx, began)
			pause = queryPeriod - time.Since(began)
		}
	}
}

func (w *queryWatcher) poll(ctx context.Context, began time.Time) {
	l := w.list
	if !w.posted {
		w.post(nil, began.Add(-queryPeriod)) // A new query may have waited that long to be listed.
	}
	err := w.read(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		l.names.unlessTaken(w.name, func(h Handler) { h.MarkUnreadable(w.name) })
		// One failure may be a race with a registration. A deleted query is about to leave the list.
		if w.failures++; w.failures > 1 && !errors.Is(err, consul.ErrNoSuchQuery) {
			w.post(err, began)
		}
		return
	}
	instances, oversized := flatten(w.table.known)
	doubt := w.table.losses.doubt()
	isWhole := w.remember()
	l.names.unlessTaken(w.name, func(h Handler) {
		if isWhole {
			h.ObserveQuery(w.query(), instances, oversized)
		}
		if doubt != nil {
			h.MarkUnreadable(w.name)
		}
	})
	w.failures = 0
	w.post(doubt, time.Now())
}

// remember reports whether the table has the instances of each row. Those that only the last adapter knew are missing.
func (w *queryWatcher) remember() (isWhole bool) {
	isWhole = true
	nodes := sets.New[string]()
	for at, instances := range w.table.known {
		nodes.Insert(at.Node)
		isWhole = isWhole && len(instances) > 0
	}
	var seen Seen
	if w.list.client.HasToken() {
		seen = Seen{Query: w.list.definition(w.name), Nodes: sets.List(nodes)}
	}
	w.list.notebook.noteQuery(w.name, seen)
	return isWhole
}

// read brings the table up to date.
func (w *queryWatcher) read(ctx context.Context) error {
	l := w.list
	prepared := l.definition(w.name)
	reply, err := executeSurely(ctx, l.client, l.execute, prepared, w.empty)
	if err != nil {
		return err
	}
	if prepared.OwnToken { // What our token may read says nothing of these results, and DNS gives the same ones.
		clear(w.table.known)
	}
	err = w.table.take(ctx, l.Watcher, reply)
	w.empty = err == nil && len(w.table.known) == 0
	return err
}

func (w *queryWatcher) query() string { return strings.TrimSuffix(w.name, events.QuerySuffix) }

// post shows an error or none, and has the status tell where no further result comes in time.
func (w *queryWatcher) post(err error, since time.Time) {
	b := w.list.board
	w.posted = true
	b.setServiceError(w.name, err)
	b.edit(func() { b.due[w.name] = deadline{since.Add(queryLateAfter), errQueryLate} })
}

func (w *queryWatcher) clearStatus() {
	if w.posted {
		w.list.board.setServiceError(w.name, nil)
	}
	w.posted = false
}

// remove ends the watcher of a query that is gone.
func (w *queryWatcher) remove() {
	w.stop()
	w.clearStatus()
	w.list.names.unlessTaken(w.name, func(h Handler) { h.ObserveQuery(w.query(), nil, 0) })
}

// executeSurely asks any server. It has the leader confirm an empty result, unless the last one was empty too.
func executeSurely(ctx context.Context, client *consul.Client, execute executor, prepared consul.PreparedQuery, wasEmpty bool) (resultsReply, error) {
	reply, err := execute(ctx, prepared, consul.Query{Stale: true})
	believed := !reply.Lagging && (len(reply.Value) > 0 || wasEmpty)
	if err == nil && believed || err != nil && !errors.Is(err, consul.ErrNoSuchQuery) {
		return reply, err
	}
	if reply, err = execute(ctx, prepared, consul.Query{}); err != nil || len(reply.Value) > 0 || prepared.OwnToken {
		return reply, err
	}
	return reply, confirmServiceShows(ctx, client, prepared.Service)
}

// confirmServiceShows fails where the token couldn't see a service's instances, whatever their health.
func confirmServiceShows(ctx context.Context, client *consul.Client, service string) error {
	name := strings.ToLower(service)
	reply, err := readSurely(ctx, oneReading{client, name, service}, name, "")
	if err != nil || len(reply.Value) > 0 {
		return err
	}
	needed := consul.Permission{Resource: consul.ServiceResource, Name: service}
	denied, err := client.Denied(ctx, sets.New(needed))
	switch {
	case consul.ReasonOf(err) == consul.ReasonPermissionsUnchecked:
		return nil
	case denied.Has(needed):
		return consul.Errorf(consul.ReasonInstancesHidden, "the prepared query shows no instance, and the token lacks %s", needed)
	}
	return err
}

// flatten sorts the instances, and counts those that are too big for an event.
func flatten(rows results) (instances []events.Instance, oversized int) {
	instances = slices.Concat(slices.Collect(maps.Values(rows))...)
	slices.SortFunc(instances, events.CompareInstances)
	return Selection{}.Instances(instances)
}
