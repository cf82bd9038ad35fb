package watch

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var errQueryLate = consul.Errorf(consul.ReasonReadsBehind,
	"the prepared query wasn't executed for %s: Consul is slow, or queries.names selects too many queries for the limit of %d executions a second", queryLateAfter, executionsPerSecond)

type (
	results      = map[consul.Placement][]events.Instance
	resultsReply = consul.Reply[results]
	executor     func(context.Context, consul.PreparedQuery, consul.Query) (resultsReply, error)
)

// queryPoller keeps up with the results of one prepared query. An execution can't block, so it has no follower.
// It rests while a service has its name.
type queryPoller struct {
	*env
	list *queryList
	// name is that of its service.
	name   string
	cancel context.CancelFunc
	done   chan struct{}

	rows *rows[consul.Placement, []events.Instance]
	// empty means that the leader has confirmed the last result to be so.
	empty bool
	// posted means that the board may hold something of this poller's.
	posted   bool
	failures int
}

func startQueryPoller(ctx context.Context, l *queryList, name string) *queryPoller {
	ctx, cancel := context.WithCancel(ctx)
	p := &queryPoller{env: l.env, list: l, name: name, cancel: cancel, done: make(chan struct{})}
	p.rows = newRows(l.permissions, func(at consul.Placement, _ []events.Instance) []consul.Permission {
		return []consul.Permission{{Resource: consul.ServiceResource, Name: at.Service}, {Resource: consul.NodeResource, Name: at.Node}}
	})
	seen := l.inherited.Queries[name]
	if seen.Query.ID == l.definition(name).ID {
		known := results{}
		for _, node := range seen.Nodes {
			known[consul.Placement{Service: seen.Query.Service, Node: node}] = nil
		}
		p.rows.inherit(known, false)
	}
	go p.run(ctx)
	return p
}

func (p *queryPoller) run(ctx context.Context) {
	defer close(p.done)
	for ctx.Err() == nil {
		namesChanged := p.ledger.namesChanged.Next()
		taken, known := p.ledger.isTaken(p.name)
		if taken || !known {
			p.clearStatus()
			clock.Await(ctx, namesChanged, time.Time{})
			continue
		}
		began := time.Now()
		p.poll(ctx, began)
		clock.Sleep(ctx, queryPeriod-time.Since(began))
	}
}

func (p *queryPoller) stop() {
	p.cancel()
	<-p.done
}

// remove ends the poller of a query that is gone.
func (p *queryPoller) remove() {
	p.stop()
	p.clearStatus()
	p.ledger.observeQuery(p.name, nil, 0)
}

func (p *queryPoller) poll(ctx context.Context, began time.Time) {
	if !p.posted {
		p.post(nil, began.Add(-queryPeriod)) // A new query may have waited that long to be listed.
	}
	err := p.read(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		p.ledger.markQueryUnreadable(p.name)
		p.failures++
		// One failure may be a race with a registration. A deleted query is about to leave the list.
		if p.failures > 1 && !errors.Is(err, consul.ErrNoSuchQuery) {
			p.post(err, began)
		}
		return
	}
	p.failures = 0
	p.remember()
	if p.isWhole() {
		instances, oversized := selection{}.keep(flatten(p.rows.known))
		p.ledger.observeQuery(p.name, instances, oversized)
	}
	doubt := p.rows.doubt()
	if doubt != nil {
		p.ledger.markQueryUnreadable(p.name)
	}
	p.post(doubt, time.Now())
}

// read brings the rows up to date.
func (p *queryPoller) read(ctx context.Context) error {
	prepared := p.list.definition(p.name)
	reply, err := executeSurely(ctx, p.client, p.list.execute, prepared, p.empty)
	if err != nil {
		return err
	}
	// What our token may read says nothing of the results of a query that has its own, and DNS gives the same ones.
	err = p.rows.take(ctx, reply.Value, reply.Meta, func(consul.Placement, []events.Instance) bool { return !prepared.OwnToken })
	p.empty = err == nil && len(p.rows.known) == 0
	return err
}

// isWhole is false while a row is hidden whose instances only the last adapter knew.
func (p *queryPoller) isWhole() bool {
	for _, instances := range p.rows.known {
		if len(instances) == 0 {
			return false
		}
	}
	return true
}

func (p *queryPoller) remember() {
	var seen Seen
	if p.client.HasToken() {
		nodes := sets.New[string]()
		for at := range p.rows.known {
			nodes.Insert(at.Node)
		}
		seen = Seen{Query: p.list.definition(p.name), Nodes: sets.List(nodes)}
	}
	p.notebook.noteQuery(p.name, seen)
}

// post shows an error or none, and has the status tell where no further result comes in time.
func (p *queryPoller) post(err error, since time.Time) {
	p.posted = true
	p.board.setServiceError(p.name, err)
	p.board.setDue(p.name, deadline{since.Add(queryLateAfter), errQueryLate})
}

func (p *queryPoller) clearStatus() {
	if p.posted {
		p.board.setServiceError(p.name, nil)
	}
	p.posted = false
}

// executeSurely asks any server, and the leader where that isn't to be believed. Results have no index to go by.
func executeSurely(ctx context.Context, client *consul.Client, execute executor, prepared consul.PreparedQuery, wasEmpty bool) (resultsReply, error) {
	reply, err := execute(ctx, prepared, consul.Query{Stale: true})
	how := changed
	if len(reply.Value) == 0 && !wasEmpty {
		how = emptied
	}
	if err == nil && believe(0, reply.Meta, how) || err != nil && !errors.Is(err, consul.ErrNoSuchQuery) {
		return reply, err
	}
	reply, err = execute(ctx, prepared, consul.Query{})
	if err != nil || len(reply.Value) > 0 || prepared.OwnToken {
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
