package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
)

const (
	// cacheAge is how long a client agent answers from its cache of a token, while the servers filter at once.
	cacheAge = 31 * time.Second
	// refreshTime allows for an agent that gives the old answer once more, and only then fetches the new one.
	refreshTime = 3 * time.Second
	// recheckPause gathers the checks that are due into few requests.
	recheckPause = time.Second

	permissionsWatch = "permissions"
)

// permissions asks what the token may read. Where a removal rested on the answer, it asks again once no cache can hold it.
type permissions struct {
	client *consul.Client
	board  *board
	// imported means a peer's services, whose names ACL rules don't cover.
	imported bool
	added    clock.Signal

	mu      sync.Mutex
	pending []recheck
}

// recheck is asked twice, since an agent may give its old answer once more.
type recheck struct {
	due      time.Time
	isSecond bool
	wanted   []consul.Permission
	done     func(denied bool)
}

func newPermissions(client *consul.Client, b *board, imported bool) *permissions {
	return &permissions{client: client, board: b, imported: imported, added: clock.NewSignal()}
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

// checkLater calls done once the permissions are known to have been there or not. With no token it never does.
func (p *permissions) checkLater(wanted sets.Set[consul.Permission], done func(denied bool)) {
	if p.client.HasToken() {
		p.add(recheck{due: time.Now().Add(cacheAge), wanted: wanted.UnsortedList(), done: done})
	}
}

func (p *permissions) run(ctx context.Context) {
	for {
		due, next := p.takeDue(time.Now())
		if len(due) > 0 {
			p.check(ctx, due)
		}
		if !clock.Sleep(ctx, recheckPause) || !clock.Await(ctx, p.added, next) {
			return
		}
	}
}

func (p *permissions) add(rechecks ...recheck) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = append(p.pending, rechecks...)
	p.added.Raise()
}

// takeDue also tells when the next of the others is due.
func (p *permissions) takeDue(now time.Time) (due []recheck, next time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var later []recheck
	for _, r := range p.pending {
		if r.due.After(now) {
			later = append(later, r)
			next = clock.Earliest(next, r.due)
		} else {
			due = append(due, r)
		}
	}
	p.pending = later
	return due, next
}

func (p *permissions) check(ctx context.Context, due []recheck) {
	wanted := sets.New[consul.Permission]()
	for _, r := range due {
		wanted.Insert(r.wanted...)
	}
	denied, _, err := p.denied(ctx, wanted)
	p.board.setWatchError("confirming a removal", err)
	if err != nil {
		p.add(due...)
		return
	}
	for _, r := range due {
		lost := denied.HasAny(r.wanted...)
		if lost || r.isSecond {
			r.done(lost)
			continue
		}
		r.due = time.Now().Add(refreshTime)
		r.isSecond = true
		p.add(r)
	}
}
