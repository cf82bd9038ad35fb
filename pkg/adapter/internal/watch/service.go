package watch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// rereadPeriod is how often a service is read although nothing has woken its query.
	rereadPeriod = 2 * time.Minute
	// hiddenRereadPeriod is the same for one with hidden instances, to see whether they show again.
	hiddenRereadPeriod = 10 * time.Second
	// anyNode stands for the nodes of a service where the memory lacks them.
	anyNode = ""
)

var serviceBackoff = clock.Doubling(100*time.Millisecond, 15*time.Second)

// service is one service of the catalog, as a follower's subject.
type service struct {
	*env
	catalog  *catalog
	follower *follower[reading]
	stop     context.CancelFunc
	name     string
	// spelling is the name as it is registered. The catalog's lock guards it.
	spelling string
	// atStart means that the first list had it. The status then shows its first read as part of the start.
	atStart bool

	// rows holds the instances by node, since a token's permissions go by node.
	rows *rows[string, []events.Instance]
	// instances are those that were last taken, with those that are hidden.
	instances []events.Instance
	// unseen are the nodes on which the last adapter saw instances, until each has shown or is known to have none.
	unseen []string
	takes  int
}

func newService(c *catalog, name, spelling string, atStart bool) *service {
	s := &service{env: c.env, catalog: c, name: name, spelling: spelling, atStart: atStart}
	s.rows = newRows(c.permissions, s.needs)
	s.rows.turns = c.readers
	watch := fmt.Sprintf("the service %.64q", name)
	s.follower = newFollower(c.env, watch, s)
	s.follower.backoff = serviceBackoff
	s.follower.slot = c.budget.newSlot(watch, s.follower.review) // The sweep may have left a change to its watch.
	return s
}

func (s *service) inherit(seen Seen, isListed bool) {
	s.unseen = slices.Clone(seen.Nodes)
	if !isListed && len(s.unseen) == 0 {
		s.unseen = []string{anyNode}
	}
	known := instancesByNode{}
	for _, node := range s.unseen {
		known[node] = nil
	}
	s.rows.inherit(known, seen.InDoubt)
}

func (s *service) isWatched() bool { return s.follower.slot.watched.Load() }

func (s *service) Read(ctx context.Context, query consul.Query) (consul.Reply[reading], error) {
	selection := s.catalog.selection
	query.Filter = selection.filter
	var reply instancesReply
	var err error
	if query.After > 0 {
		reply, err = s.request(ctx, query)
	} else {
		reply, err = s.readAtOnce(ctx, query)
	}
	return consul.Reply[reading]{Value: selection.reading(reply.Value), Meta: reply.Meta}, err
}

func (s *service) readAtOnce(ctx context.Context, query consul.Query) (reply instancesReply, err error) {
	s.markDue()
	if s.follower.failing.Load() {
		turnstiles := s.catalog.turnstiles
		if err := turnstiles.take(ctx); err != nil {
			return reply, err
		}
		leave := time.AfterFunc(turnstileTime, turnstiles.giveBack)
		defer func() {
			if err == nil && leave.Stop() {
				turnstiles.giveBack()
			}
		}()
	}
	if query.ToLeader() {
		return readSurely(ctx, s, s.name, query.Filter)
	}
	return s.requestInTurn(ctx, query)
}

func (s *service) requestInTurn(ctx context.Context, query consul.Query) (instancesReply, error) {
	if err := s.catalog.readers.take(ctx); err != nil {
		return instancesReply{}, err
	}
	defer s.catalog.readers.giveBack()
	return s.request(ctx, query)
}

func (s *service) request(ctx context.Context, query consul.Query) (instancesReply, error) {
	spelling, _ := s.catalog.lookUp(s)
	return s.client.Instances(ctx, spelling, query)
}

func (s *service) readLeader(ctx context.Context, filter string) (instancesReply, error) {
	return s.requestInTurn(ctx, consul.Query{Filter: filter})
}

func (s *service) isStillListed(ctx context.Context) (bool, error) {
	if _, listed := s.catalog.lookUp(s); !listed {
		return false, nil
	}
	err := s.catalog.list.confirm(ctx)
	_, listed := s.catalog.lookUp(s)
	return listed, err
}

func (s *service) Compare(last, now reading) difference {
	how := compareRows(last.byNode, now.byNode, func(a, b []events.Instance) bool { return slices.EqualFunc(a, b, events.Instance.Equal) })
	// With no token, nobody would ask whether what has left is hidden.
	if how == same && last.oversized != now.oversized || how == shrunk && !s.client.HasToken() {
		return changed
	}
	return how
}

func (s *service) RereadAfter() time.Duration {
	switch {
	case s.rows.doubt() != nil:
		return clock.Spread(hiddenRereadPeriod)
	case s.takes == 1: // All first reads come together, and the next ones shouldn't.
		return rereadPeriod/4 + rand.N(rereadPeriod)
	}
	return clock.Spread(rereadPeriod)
}

// Take tells the ledger of a reading. Instances that the token may no longer read stay as they were.
func (s *service) Take(ctx context.Context, reply consul.Reply[reading]) error {
	s.markDue()
	now := reply.Value
	if err := s.rows.take(ctx, now.byNode, reply.Meta, s.matters); err != nil {
		return err
	}
	s.takes++
	s.unseen = slices.DeleteFunc(s.unseen, func(node string) bool { return !s.rows.isHidden(node) })
	doubt := s.rows.doubt()
	instances := now.instances
	if doubt != nil {
		instances = flatten(s.rows.known)
	}
	changes := wire.Diff(s.instances, instances)
	s.instances = instances
	s.remember(doubt != nil)

	// A change is told even in doubt. But what is hidden can't be vouched for, and a state that lacks the instances
	// which only the last adapter knew would remove them.
	if doubt != nil && (len(changes) == 0 || len(s.unseen) > 0) {
		s.ledger.markUnreadable(s.name)
	} else {
		s.ledger.observeService(s.name, outbox.State{Instances: instances, Oversized: now.oversized})
	}
	s.catalog.trackInstances(s.name, changes)
	s.board.setServiceError(s.name, doubt)
	s.retireIfGone()
	return nil
}

// Fail stops the service's resyncs. A rate limit is told of only where it keeps the service waiting for long.
func (s *service) Fail(err error, lasting bool) {
	reason := consul.ReasonOf(err)
	if reason == consul.ReasonUnreadable && s.retireIfGone() {
		return
	}
	s.ledger.markUnreadable(s.name)
	s.follower.slot.readFailed(err)
	if lasting && reason != consul.ReasonRateLimited {
		s.board.setServiceError(s.name, err)
	} else {
		s.board.markDue(s.name, err)
	}
}

func (s *service) retireIfGone() bool {
	return len(s.instances) == 0 && len(s.unseen) == 0 && s.catalog.retire(s)
}

// markDue has the status tell if what is under way takes too long.
func (s *service) markDue() {
	if s.takes > 0 || !s.atStart {
		s.board.markDue(s.name, nil)
	}
}

// matters reports whether a node that has left must be asked about.
func (s *service) matters(node string, instances []events.Instance) bool {
	return s.client.HasToken() && (len(instances) > 0 || s.rows.isHidden(node) || slices.Contains(s.unseen, node))
}

func (s *service) needs(node string, _ []events.Instance) []consul.Permission {
	spelling, _ := s.catalog.lookUp(s)
	needs := []consul.Permission{{Resource: consul.ServiceResource, Name: spelling}}
	if node != anyNode {
		needs = append(needs, consul.Permission{Resource: consul.NodeResource, Name: node})
	}
	return needs
}

func (s *service) remember(inDoubt bool) {
	seen := Seen{InDoubt: inDoubt}
	if s.client.HasToken() {
		seen.Spelling, _ = s.catalog.lookUp(s)
		seen.Nodes = sets.List(nodesOf(s.instances).Insert(s.unseen...))
	}
	s.notebook.noteService(s.name, seen)
}
