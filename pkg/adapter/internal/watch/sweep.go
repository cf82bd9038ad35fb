package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	sweepers = 6
	// While checks or nodes can't be read, every service is polled this often, and the source is in doubt past the deadline.
	blindPeriod   = 4 * time.Second
	blindDeadline = 10 * time.Second
)

// sweep finds the changes of the services that have no watch. On HTTP/1.1 each watch takes a connection, and there are
// too few for a big catalog. Three watches then stand in for them. Those of the failing checks and of the nodes name the
// services to read. That of the list tells only that some have changed, so a pass compares the index of each.
//
// It is needed while some service has no watch, and does nothing otherwise. It is blind while one of the two tables can't
// be read, and then makes one pass after another. Each pass has a deadline, past which the status shows that it is late.
type sweep struct {
	*env
	catalog *catalog
	checks  *table[consul.CheckKey, consul.Check]
	nodes   *table[string, events.Node]
	// wanted asks for a pass, and unsure for a second look, which can wait.
	wanted, unsure clock.Signal

	mu     sync.Mutex
	needed bool
	// due is the deadline of the next pass, and passDue that of the one under way. They are zero where there is none.
	due, passDue time.Time
	// blind holds the tables that can't be read.
	blind sets.Set[string]
}

func newSweep(e *env, c *catalog, nodes *table[string, events.Node]) *sweep {
	const checksTable = "the failing checks"
	s := &sweep{env: e, catalog: c, nodes: nodes, wanted: clock.NewSignal(), unsure: clock.NewSignal(), blind: sets.New[string]()}
	s.checks = newTable(e, checksTable, s.readFailingChecks, sameCheck)
	// The list of a peer's services moves with their health and their nodes.
	if !e.permissions.imported {
		s.checks.serve(&hints[consul.CheckKey, consul.Check]{sweep: s, name: checksTable, equal: sameCheck, changed: s.checkChanged})
		s.nodes.serve(&hints[string, events.Node]{sweep: s, name: nodesTable, equal: events.Node.Equal, changed: s.nodeChanged})
	}
	return s
}

// run makes the passes. A second look follows the last, whose answers may have come from a server that didn't have the change yet.
func (s *sweep) run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { s.checks.run(ctx) })
	var secondLook <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wanted:
			s.pass(ctx)
			secondLook = clock.After(consul.MaxLag)
		case <-s.unsure:
			if secondLook == nil {
				secondLook = clock.After(consul.MaxLag)
			}
		case <-secondLook:
			secondLook = nil
			s.probeAll(ctx, s.wanted.IsRaised)
		}
	}
}

func (s *sweep) isNeeded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.needed
}

func (s *sweep) setNeeded(needed bool) {
	if needed == s.isNeeded() {
		return
	}
	s.edit(func() {
		s.needed = needed
		s.due = time.Time{}
		s.passDue = time.Time{}
	})
	s.want(behindAfter)
	s.wakeTables()
}

func (s *sweep) wakeTables() {
	s.checks.wake()
	s.nodes.wake()
}

// want asks for a pass that ends within some time.
func (s *sweep) want(within time.Duration) {
	s.edit(func() {
		if s.needed {
			s.due = clock.Earliest(s.due, time.Now().Add(within))
			s.wanted.Raise()
		}
	})
}

// setBlind takes why a table can't be read, or nil. It reports whether that is news.
func (s *sweep) setBlind(table string, err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blind.Has(table) == (err != nil) {
		return false
	}
	var warning error
	if err != nil {
		s.blind.Insert(table)
		warning = consul.Errorf(consul.ReasonPolling, "%s can't be read, so services without a watch are polled: %v", table, err)
	} else {
		s.blind.Delete(table)
	}
	s.board.setWarning("reading "+table, warning)
	return true
}

// lookAgainIfReadBetween takes the indexes of two readings of a table. A row can change and change back between them,
// and a service have been read just then.
func (s *sweep) lookAgainIfReadBetween(after, before uint64) {
	for _, unwatched := range s.catalog.unwatched() {
		index := unwatched.follower.index.Load()
		if after < index && index < before {
			s.unsure.Raise()
			return
		}
	}
}

func (s *sweep) readFailingChecks(ctx context.Context, query consul.Query) (consul.Reply[map[consul.CheckKey]consul.Check], error) {
	query.Filter = `Status != "passing"`
	return s.client.Checks(ctx, query)
}

func (s *sweep) checkChanged(key consul.CheckKey, check consul.Check) {
	if check.Service != "" {
		s.catalog.refreshUnwatched(check.Service)
	} else {
		s.nodeChanged(key.Node, events.Node{})
	}
}

func (s *sweep) nodeChanged(name string, _ events.Node) {
	s.catalog.refreshUnwatched(s.catalog.servicesOn(name)...)
	if s.catalog.selection.filter != "" { // It may now match instances that nobody has seen.
		s.want(behindAfter)
	}
}

func (s *sweep) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.board.setSweepDue(clock.Earliest(s.due, s.passDue))
}

func (s *sweep) pass(ctx context.Context) {
	began := time.Now()
	var blind bool
	s.edit(func() {
		s.passDue = s.due
		s.due = time.Time{}
		blind = s.blind.Len() > 0
	})
	if blind {
		s.want(blindDeadline)
	}
	s.probeAll(ctx, func() bool { return false })
	s.edit(func() { s.passDue = time.Time{} })
	rest := time.Since(began) / 2 // Consul gets a rest under steady churn.
	if blind {
		rest = max(rest, blindPeriod-time.Since(began))
	}
	clock.Sleep(ctx, rest)
}

func (s *sweep) probeAll(ctx context.Context, giveUp func() bool) {
	services := s.catalog.unwatched()
	var probes sync.WaitGroup
	for first := range sweepers {
		probes.Go(func() {
			for i := first; i < len(services) && ctx.Err() == nil && !giveUp(); i += sweepers {
				s.probe(ctx, services[i])
			}
		})
	}
	probes.Wait()
}

// probe compares a service's index. Where it fails, the read that follows names the cause in the status.
func (s *sweep) probe(ctx context.Context, unwatched *service) {
	f := unwatched.follower
	if f.failing.Load() {
		return // It is being tried again anyway.
	}
	spelling, _ := s.catalog.lookUp(unwatched)
	reply, err := s.client.InstancesMeta(ctx, spelling)
	if err != nil || reply.Lagging || reply.Index != f.index.Load() {
		f.refresh()
	}
}
