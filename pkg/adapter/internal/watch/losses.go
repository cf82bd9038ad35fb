package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
)

const (
	// hiddenPeriod is the least time between two checks of a row that is hidden.
	hiddenPeriod = 5 * time.Second
	// enoughAsked is the number of rows, in no order, for which the leader must bear out an agent's verdict before
	// that is believed for the rest. A deleted tree can have thousands.
	enoughAsked = 16
)

var errFiltered = consul.Errorf(consul.ReasonPermissionLost, "Consul's ACLs now hide results that the token could read before")

// losses tells the rows that have left a table from those that the token may no longer read.
// Consul leaves both out of its replies.
type losses[K comparable, V any] struct {
	// needs gives the permissions without which a row is hidden.
	needs func(K, V) []consul.Permission
	// isHidden asks the leader about one row. It is nil where there is no way to.
	isHidden func(context.Context, K) (bool, error)
	// recheck is called for rows that were taken for gone, once an agent's cache can't have misled about them.
	// Where denied is true, they must be offered to confirm again.
	recheck func(rows map[K]V, denied bool)

	// hidden holds the rows to keep, with the cause.
	hidden    map[K]error
	checkedAt time.Time
	// filteredAt is when replies began to be filtered. It is zero where they aren't, or always were.
	filteredAt     time.Time
	read, filtered bool
}

// confirm takes the rows that a reply lacks. Afterwards those that aren't in l.hidden are gone.
func (l *losses[K, V]) confirm(ctx context.Context, p *permissions, missing map[K]V, reply consul.Meta) error {
	l.noteFiltering(reply)
	if len(missing) == 0 {
		l.hidden = nil
		return nil
	}
	hidden, asked, again := map[K]error{}, map[K]V{}, time.Since(l.checkedAt) > hiddenPeriod
	for key, row := range missing {
		if l.hidden[key] != nil && !again {
			hidden[key] = l.hidden[key]
		} else {
			asked[key] = row
		}
	}
	if len(asked) > 0 {
		found, err := l.check(ctx, p, asked)
		if err != nil {
			return err
		}
		maps.Copy(hidden, found)
	}
	if l.hidden = hidden; again {
		l.checkedAt = time.Now()
	}
	return nil
}

// noteFiltering looks for a change only: a token that is narrow on purpose has its replies filtered always.
func (l *losses[K, V]) noteFiltering(reply consul.Meta) {
	switch {
	case reply.Streamed:
		return
	case !reply.Filtered:
		l.filteredAt = time.Time{}
	case l.read && !l.filtered:
		l.filteredAt = time.Now()
	}
	l.read, l.filtered = true, reply.Filtered
}

// check gives those of the rows that are hidden.
func (l *losses[K, V]) check(ctx context.Context, p *permissions, rows map[K]V) (map[K]error, error) {
	denied, checked, err := p.denied(ctx, l.needsOf(rows))
	if err != nil {
		return nil, err
	}
	hidden, gone := map[K]error{}, map[K]V{}
	misled := false
	for key, row := range rows {
		allowed := !denied.HasAny(l.needs(key, row)...)
		if l.isHidden != nil && allowed && len(gone) >= enoughAsked && !misled && l.hidden[key] == nil {
			gone[key] = row
			continue
		}
		cause, err := l.whyHidden(ctx, key, row, denied, checked)
		switch {
		case err != nil:
			return nil, err
		case cause != nil:
			hidden[key], misled = cause, misled || allowed
		default:
			gone[key] = row
		}
	}
	if checked && len(gone) > 0 && l.recheck != nil && p.client.HasToken() {
		p.checkLater(l.needsOf(gone), func(denied bool) { l.recheck(gone, denied) })
	}
	return hidden, nil
}

func (l *losses[K, V]) whyHidden(ctx context.Context, key K, row V, denied sets.Set[consul.Permission], checked bool) (cause, err error) {
	needs := l.needs(key, row)
	if at := slices.IndexFunc(needs, denied.Has); at >= 0 {
		return lacks(needs[at]), nil
	}
	if l.isHidden != nil {
		if hidden, err := l.isHidden(ctx, key); !hidden {
			return nil, err
		}
		return lacks(needs[0]), nil
	}
	// Filtering that has just begun outweighs an agent's verdict, until its cache has expired.
	if time.Since(l.filteredAt) < cacheAge+2*refreshTime || !checked && l.filtered && l.hidden[key] != nil {
		return errFiltered, nil
	}
	return nil, nil
}

func lacks(permission consul.Permission) error {
	return consul.Errorf(consul.ReasonPermissionLost, "the token lacks %s", permission)
}

func (l *losses[K, V]) needsOf(rows map[K]V) sets.Set[consul.Permission] {
	wanted := sets.New[consul.Permission]()
	for key, row := range rows {
		wanted.Insert(l.needs(key, row)...)
	}
	return wanted
}

// doubt gives one cause of hidden rows, the same each time. It is nil where none is hidden.
func (l *losses[K, V]) doubt() error {
	if len(l.hidden) == 0 {
		return nil
	}
	return slices.MinFunc(slices.Collect(maps.Values(l.hidden)), func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
}
