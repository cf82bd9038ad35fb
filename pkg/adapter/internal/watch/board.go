package watch

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/problem"
)

// behindAfter is how long a read may wait its turn before the status tells of it.
const behindAfter = 20 * time.Second

var (
	errBehind      = consul.Errorf(consul.ReasonReadsBehind, "it has waited for over %s to be read: Consul is slow, or is rate limiting requests", behindAfter)
	errSweepBehind = consul.Errorf(consul.ReasonReadsBehind, "the services that have no watch of their own can't be polled in time: Consul is slow, or is rate limiting requests")
)

// board is where the watches post what is wrong, for the status. To post nil takes back what was posted.
type board struct {
	// changed is called with the lock held.
	changed func()

	mu         sync.Mutex
	datacenter string
	lastRead   time.Time
	// err is about Consul as a whole.
	err error
	// unread holds the watches that have yet to be read once.
	unread sets.Set[string]
	// These are by the name of the service, or of the watch.
	serviceErrors, watchErrors, warnings map[string]error
	// due holds the services that are waiting to be read.
	due map[string]deadline
	// sweepDue is when the services that have no watch must have been looked at. It is zero where nothing calls for that.
	sweepDue time.Time
}

// deadline is when a read is late, and what to say then.
type deadline struct {
	at    time.Time
	cause error
}

func newBoard(changed func()) *board {
	return &board{
		changed:       changed,
		unread:        sets.New[string](),
		serviceErrors: map[string]error{},
		watchErrors:   map[string]error{},
		warnings:      map[string]error{},
		due:           map[string]deadline{},
	}
}

// edit takes a function that reports whether it may have changed the status.
func (b *board) edit(change func() bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	hasChanged := change()
	if hasChanged {
		b.changed()
	}
}

func (b *board) setDatacenter(datacenter string) {
	b.edit(func() bool {
		b.datacenter = datacenter
		return true
	})
}

// expect has the status say that the watcher is starting, until the watch has been read.
func (b *board) expect(watch string) {
	b.edit(func() bool {
		b.unread.Insert(watch)
		return true
	})
}

// markRead records that a watch has had an answer to believe.
func (b *board) markRead(watch string) {
	b.edit(func() bool {
		isFirst := b.unread.Has(watch)
		b.unread.Delete(watch)
		b.lastRead = time.Now()
		return isFirst
	})
}

func (b *board) setError(err error) {
	b.edit(func() bool {
		was := b.err
		b.err = err
		return was != nil || err != nil
	})
}

func (b *board) setWatchError(watch string, err error) {
	b.edit(func() bool { return post(b.watchErrors, watch, err) })
}

func (b *board) setWarning(watch string, err error) {
	b.edit(func() bool { return post(b.warnings, watch, err) })
}

// setServiceError also stops the service's clock.
func (b *board) setServiceError(service string, err error) {
	b.edit(func() bool {
		_, wasDue := b.due[service]
		delete(b.due, service)
		return post(b.serviceErrors, service, err) || wasDue
	})
}

// markDue starts a service's clock, unless it is running. The cause is what has kept it so far, and may be nil.
func (b *board) markDue(service string, cause error) {
	b.edit(func() bool {
		due, isRunning := b.due[service]
		if !isRunning {
			due = deadline{time.Now().Add(behindAfter), errBehind}
		}
		if cause != nil {
			due.cause = cause
		}
		b.due[service] = due
		return !isRunning || cause != nil
	})
}

// setDue sets a service's clock.
func (b *board) setDue(service string, due deadline) {
	b.edit(func() bool {
		b.due[service] = due
		return true
	})
}

func (b *board) setSweepDue(due time.Time) {
	b.edit(func() bool {
		was := b.sweepDue
		b.sweepDue = due
		return !was.Equal(due)
	})
}

func (b *board) status(now time.Time) Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	status := Status{Datacenter: b.datacenter, Starting: b.unread.Len() > 0, LastRead: b.lastRead}
	for _, watch := range slices.Sorted(maps.Keys(b.warnings)) {
		status.Warnings = append(status.Warnings, b.warnings[watch])
	}

	deadlines := clock.Deadlines{Now: now}
	failing := maps.Clone(b.serviceErrors)
	for name, due := range b.due {
		if failing[name] == nil && deadlines.Passed(due.at) {
			failing[name] = due.cause
		}
	}
	var serviceErr error
	for _, name := range slices.Sorted(maps.Keys(failing)) {
		// A name that Consul can't serve is no fault of the source's. Where all of Consul fails, no service stands out.
		err := failing[name]
		isOwnFault := consul.ReasonOf(err) == consul.ReasonUnreadable
		if isOwnFault || b.err == nil {
			status.Problems = append(status.Problems, problem.New(name, problem.Unreadable, err.Error()))
		}
		if !isOwnFault && serviceErr == nil {
			serviceErr = fmt.Errorf("the service %.64q: %w", name, err)
		}
	}

	switch {
	case b.err != nil:
		status.Err = b.err
	case serviceErr != nil:
		status.Err = serviceErr
	case len(b.watchErrors) > 0:
		first := slices.Min(slices.Collect(maps.Keys(b.watchErrors)))
		status.Err = fmt.Errorf("%s: %w", first, b.watchErrors[first])
	case !b.sweepDue.IsZero() && deadlines.Passed(b.sweepDue):
		status.Err = errSweepBehind
	}
	status.Until = deadlines.Next
	return status
}

// post reports whether there was an error before, or is one now.
func post(errs map[string]error, key string, err error) bool {
	was := errs[key]
	if err == nil {
		delete(errs, key)
	} else {
		errs[key] = err
	}
	return was != nil || err != nil
}
