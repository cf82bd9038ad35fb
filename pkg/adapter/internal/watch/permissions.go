package watch

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

const (
	// cacheAge is how long a client agent answers from its cache of a token, while the servers filter at once.
	cacheAge = 31 * time.Second
	// refreshTime allows for an agent that gives the old answer once more, and only then fetches the new one.
	refreshTime = 3 * time.Second
	// recheckPeriod gathers the checks that are due into few requests.
	recheckPeriod = time.Second

	permissionsWatch = "permissions"
)

// permissions asks what the token may read. Where a removal rested on the answer, it asks again once no cache can hold it.
type permissions struct {
	client *consul.Client
	board  *board
	// imported means a peer's services, whose names ACL rules don't cover.
	imported bool

	mu      sync.Mutex
	pending []recheck
}

type recheck struct {
	due    time.Time
	last   bool
	wanted sets.Set[consul.Permission]
	done   func(denied bool)
}

// denied gives those of the permissions that the token lacks. Where that can't be known, checked is false.
func (p *permissions) denied(ctx context.Context, wanted sets.Set[consul.Permission]) (denied sets.Set[consul.Permission], checked bool, err error) {
	if p.imported {
		return nil, false, nil
	}
	denied, err = p.client.Denied(ctx, wanted)
	if consul.ReasonOf(err) == consul.ReasonPermissionsUnchecked {
		if p.client.HasToken() {
			p.board.setWarning(permissionsWatch, err)
		}
		return nil, false, nil
	}
	if err == nil {
		p.board.setWarning(permissionsWatch, nil)
	}
	return denied, err == nil, err
}

// checkLater calls done once the permissions are known to have been there or not.
func (p *permissions) checkLater(wanted sets.Set[consul.Permission], done func(denied bool)) {
	p.add(recheck{due: time.Now().Add(cacheAge), wanted: wanted, done: done})
}

func (p *permissions) add(rechecks ...recheck) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = append(p.pending, rechecks...)
}

func (p *permissions) takeDue(now time.Time) (due []recheck) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = slices.DeleteFunc(p.pending, func(r recheck) bool {
		if !r.due.After(now) {
			due = append(due, r)
		}
		return !r.due.After(now)
	})
	return due
}

func (p *permissions) run(ctx context.Context) {
	for sleep(ctx, recheckPeriod) {
		if due := p.takeDue(time.Now()); len(due) > 0 {
			p.check(ctx, due)
		}
	}
}

func (p *permissions) check(ctx context.Context, due []recheck) {
	wanted := sets.New[consul.Permission]()
	for _, r := range due {
		wanted.Insert(r.wanted.UnsortedList()...)
	}
	denied, _, err := p.denied(ctx, wanted)
	if p.board.setWatchError("confirming a removal", err); err != nil {
		p.add(due...)
		return
	}
	for _, r := range due {
		if lost := denied.HasAny(r.wanted.UnsortedList()...); lost || r.last {
			r.done(lost)
		} else {
			r.due, r.last = time.Now().Add(refreshTime), true
			p.add(r)
		}
	}
}
