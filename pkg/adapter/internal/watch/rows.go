package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
)

const (
	// hiddenPeriod is the least time between two checks of a row that is hidden.
	hiddenPeriod = 5 * time.Second
	// enoughAsked is the number of rows, in no order, for which the leader must bear out an agent's verdict before
	// that is believed for the rest. A deleted tree can have thousands.
	enoughAsked = 16
)

var errFiltered = consul.Errorf(consul.ReasonPermissionLost, "Consul's ACLs now hide results that the token could read before")

// rows keeps what a subject holds, including what the token may no longer read. Consul leaves that out of its replies,
// just as it does what is gone.
//
// A row is shown, hidden or gone. One that a reply lacks is hidden if the token lacks a permission for it, and then stays
// as it was. Otherwise it is gone. An agent's cache can mislead about that, so the permissions are checked again later.
// If they turn out to be lost, the row becomes a suspect, which the next take asks about as if it had only just left.
//
// Only suspect and hasSuspects are safe to call from another goroutine.
type rows[K comparable, V any] struct {
	permissions *permissions
	// needs gives the permissions without which a row is hidden.
	needs func(K, V) []consul.Permission
	// askLeader tells whether one row is hidden, where there is a way to. No later check is needed then.
	askLeader func(context.Context, K, V) (bool, error)
	// recheck gets the outcome of the later check, if the rows aren't simply to become suspects where it is denied.
	recheck func(gone map[K]V, denied bool)
	// turns, if set, bounds the checks that are under way.
	turns turns

	// known holds the shown and the hidden rows. It is nil before the first take, and is replaced but never changed.
	known map[K]V
	// hidden holds the cause for each hidden row.
	hidden    map[K]error
	checkedAt time.Time
	// filteredAt is when replies began to be filtered. It is zero where they aren't, or always were.
	filteredAt        time.Time
	hasRead, filtered bool

	mu       sync.Mutex
	suspects []map[K]V
}

func newRows[K comparable, V any](p *permissions, needs func(K, V) []consul.Permission) *rows[K, V] {
	return &rows[K, V]{permissions: p, needs: needs}
}

// inherit takes what the last adapter knew, and whether that was hidden from it.
func (r *rows[K, V]) inherit(known map[K]V, hidden bool) {
	r.known = known
	if hidden {
		r.hidden = map[K]error{}
		for key := range known {
			r.hidden[key] = errFiltered
		}
	}
}

// take brings known up to date. A row that has left is asked about only if it matters. After an error, known is as before.
func (r *rows[K, V]) take(ctx context.Context, shown map[K]V, reply consul.Meta, matters func(K, V) bool) error {
	r.noteFiltering(reply)
	r.mu.Lock()
	suspects := r.suspects
	r.mu.Unlock()
	missing := map[K]V{}
	for _, gone := range suspects {
		maps.Copy(missing, gone)
	}
	for key, row := range r.known {
		if _, stays := shown[key]; !stays && matters(key, row) {
			missing[key] = row
		}
	}
	maps.DeleteFunc(missing, func(key K, _ V) bool {
		_, isShown := shown[key]
		return isShown
	})
	if err := r.findHidden(ctx, missing); err != nil {
		return err
	}

	r.known = shown
	if len(r.hidden) > 0 {
		r.known = maps.Clone(shown)
		for key := range r.hidden {
			r.known[key] = missing[key]
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.suspects = r.suspects[len(suspects):]
	return nil
}

func (r *rows[K, V]) isHidden(key K) bool { return r.hidden[key] != nil }

// anyLeft reports whether a reply lacks a row that the last one showed.
func (r *rows[K, V]) anyLeft(shown map[K]V) bool {
	for key := range r.known {
		if _, stays := shown[key]; !stays && !r.isHidden(key) {
			return true
		}
	}
	return false
}

// doubt gives one cause of hidden rows, the same each time. It is nil where none is hidden.
func (r *rows[K, V]) doubt() error {
	if len(r.hidden) == 0 {
		return nil
	}
	return slices.MinFunc(slices.Collect(maps.Values(r.hidden)), func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
}

func (r *rows[K, V]) suspect(gone map[K]V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.suspects = append(r.suspects, gone)
}

func (r *rows[K, V]) hasSuspects() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.suspects) > 0
}

// noteFiltering looks for a change only: a token that is narrow on purpose has its replies filtered always.
func (r *rows[K, V]) noteFiltering(reply consul.Meta) {
	switch {
	case reply.Streamed:
		return
	case !reply.Filtered:
		r.filteredAt = time.Time{}
	case r.hasRead && !r.filtered:
		r.filteredAt = time.Now()
	}
	r.hasRead = true
	r.filtered = reply.Filtered
}

// findHidden sets r.hidden to those of the missing rows that aren't gone.
func (r *rows[K, V]) findHidden(ctx context.Context, missing map[K]V) error {
	if len(missing) == 0 {
		r.hidden = nil
		return nil
	}
	checkAll := time.Since(r.checkedAt) > hiddenPeriod
	hidden := map[K]error{}
	asked := map[K]V{}
	for key, row := range missing {
		if r.isHidden(key) && !checkAll {
			hidden[key] = r.hidden[key]
		} else {
			asked[key] = row
		}
	}
	if len(asked) > 0 {
		found, err := r.check(ctx, asked)
		if err != nil {
			return err
		}
		maps.Copy(hidden, found)
	}
	r.hidden = hidden
	if checkAll {
		r.checkedAt = time.Now()
	}
	return nil
}

// check gives those of the rows that are hidden, with the cause.
func (r *rows[K, V]) check(ctx context.Context, asked map[K]V) (map[K]error, error) {
	if r.turns != nil {
		if err := r.turns.take(ctx); err != nil {
			return nil, err
		}
		defer r.turns.giveBack()
	}
	denied, checked, err := r.permissions.denied(ctx, r.needsOf(asked))
	if err != nil {
		return nil, err
	}
	hidden := map[K]error{}
	gone := map[K]V{}
	misled := false
	for key, row := range asked {
		allowed := !denied.HasAny(r.needs(key, row)...)
		if r.askLeader != nil && allowed && len(gone) >= enoughAsked && !misled && !r.isHidden(key) {
			gone[key] = row
			continue
		}
		cause, err := r.whyHidden(ctx, key, row, denied, checked)
		switch {
		case err != nil:
			return nil, err
		case cause != nil:
			hidden[key] = cause
			misled = misled || allowed
		default:
			gone[key] = row
		}
	}
	if checked && len(gone) > 0 && r.askLeader == nil {
		r.checkLater(gone)
	}
	return hidden, nil
}

func (r *rows[K, V]) whyHidden(ctx context.Context, key K, row V, denied sets.Set[consul.Permission], checked bool) (cause, err error) {
	needs := r.needs(key, row)
	if at := slices.IndexFunc(needs, denied.Has); at >= 0 {
		return lacks(needs[at]), nil
	}
	if r.askLeader != nil {
		hidden, err := r.askLeader(ctx, key, row)
		if !hidden {
			return nil, err
		}
		return lacks(needs[0]), nil
	}
	// Filtering that has just begun outweighs an agent's verdict, until its cache has expired.
	if time.Since(r.filteredAt) < cacheAge+2*refreshTime || !checked && r.filtered && r.isHidden(key) {
		return errFiltered, nil
	}
	return nil, nil
}

func (r *rows[K, V]) checkLater(gone map[K]V) {
	r.permissions.checkLater(r.needsOf(gone), func(denied bool) {
		if r.recheck != nil {
			r.recheck(gone, denied)
		} else if denied {
			r.suspect(gone)
		}
	})
}

func (r *rows[K, V]) needsOf(some map[K]V) sets.Set[consul.Permission] {
	wanted := sets.New[consul.Permission]()
	for key, row := range some {
		wanted.Insert(r.needs(key, row)...)
	}
	return wanted
}

func lacks(permission consul.Permission) error {
	return consul.Errorf(consul.ReasonPermissionLost, "the token lacks %s", permission)
}
