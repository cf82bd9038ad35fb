package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// behindAfter is how long a read may wait its turn before the status tells of it.
const behindAfter = 20 * time.Second

// Status is what a watcher sees.
type Status struct {
	Address, Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// LastRead is when Consul last gave an answer to believe. It is zero before the first.
	LastRead time.Time
	// Err is why some or all of Consul can't be seen.
	Err error
	// Warnings are why Consul is followed in a slower or less safe way than usual, one for each reason.
	Warnings []error
	// Problems are the services that can't be read, while the rest of Consul can.
	Problems []common.Problem
}

// Status tells what the watcher sees.
func (w *Watcher) Status() Status {
	status := w.board.status(time.Now())
	status.Address = w.client.Address()
	if w.queries != nil {
		status.Problems = append(status.Problems, w.queries.problems()...)
	}
	status.Warnings = append(status.Warnings, w.client.Warnings()...)
	byReason := func(a, b error) int { return cmp.Compare(consul.ReasonOf(a), consul.ReasonOf(b)) }
	slices.SortStableFunc(status.Warnings, byReason)
	status.Warnings = slices.CompactFunc(status.Warnings, func(a, b error) bool { return byReason(a, b) == 0 })
	return status
}

// ListedSince reports whether the handler has the names of services and queries as of some later moment.
func (w *Watcher) ListedSince(moment time.Time) bool {
	b := w.board
	b.mu.Lock()
	defer b.mu.Unlock()
	return (!*w.watches.Services.Enabled || b.listed[servicesWatch].After(moment)) && (w.queries == nil || b.listed[queriesWatch].After(moment))
}

// board is where the watches post what is wrong, for the status. Its lock is never held while another is taken.
type board struct {
	mu         sync.Mutex
	datacenter string
	lastRead   time.Time
	// err is about Consul as a whole.
	err error
	// unread holds the watches that have yet to be read once.
	unread sets.Set[string]
	// listed holds when the last good read began, of the list of services and of that of queries.
	listed map[string]time.Time
	// These are by the name of the service, or of the watch.
	serviceErrors, watchErrors, warnings map[string]error
	// due holds the services that are waiting to be read.
	due map[string]deadline
	// sweepDue is when the services that have no watch must have been looked at. It is zero where nothing calls for that.
	sweepDue time.Time
}

// deadline is when a read is late, and what has kept it so far, if that is known.
type deadline struct {
	at    time.Time
	cause error
}

func newBoard() *board {
	return &board{
		unread: sets.New[string](), serviceErrors: map[string]error{}, watchErrors: map[string]error{}, warnings: map[string]error{},
		due: map[string]deadline{}, listed: map[string]time.Time{},
	}
}

func (b *board) edit(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *board) setError(err error) { b.edit(func() { b.err = err }) }

// markRead records that a watch has had an answer to believe.
func (b *board) markRead(watch string) {
	b.edit(func() {
		b.unread.Delete(watch)
		b.lastRead = time.Now()
	})
}

// markListed is markRead for a list of names, which the handler has been given.
func (b *board) markListed(watch string, began time.Time) {
	b.markRead(watch)
	b.edit(func() { b.listed[watch] = began })
}

// In these three, nil takes back what was posted.
func (b *board) setWatchError(watch string, err error) {
	b.edit(func() { post(b.watchErrors, watch, err) })
}
func (b *board) setWarning(watch string, err error) { b.edit(func() { post(b.warnings, watch, err) }) }
func (b *board) setServiceError(service string, err error) {
	b.edit(func() {
		post(b.serviceErrors, service, err)
		delete(b.due, service)
	})
}

// markDue starts a service's clock, unless it is running. The cause may be nil.
func (b *board) markDue(service string, cause error) {
	b.edit(func() {
		before := b.due[service]
		b.due[service] = deadline{cmp.Or(before.at, time.Now().Add(behindAfter)), cmp.Or(cause, before.cause)}
	})
}

func post(errs map[string]error, key string, err error) {
	if errs[key] = err; err == nil {
		delete(errs, key)
	}
}

func (b *board) status(now time.Time) Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	status := Status{Datacenter: b.datacenter, Starting: b.unread.Len() > 0, LastRead: b.lastRead, Err: b.err}
	for _, watch := range slices.Sorted(maps.Keys(b.warnings)) {
		status.Warnings = append(status.Warnings, b.warnings[watch])
	}
	failing := b.failingServices(now)
	var firstErr error
	for _, name := range slices.Sorted(maps.Keys(failing)) {
		// A name that Consul can't serve is no fault of the source's. Where all of Consul fails, no service stands out.
		err, own := failing[name], consul.ReasonOf(failing[name]) == consul.ReasonUnreadable
		if own || b.err == nil {
			status.Problems = append(status.Problems, problem.New(name, problem.Unreadable, err.Error()))
		}
		if !own && firstErr == nil {
			firstErr = fmt.Errorf("the service %.64q: %w", name, err)
		}
	}
	switch {
	case b.err != nil:
	case firstErr != nil:
		status.Err = firstErr
	case len(b.watchErrors) > 0:
		first := slices.Min(slices.Collect(maps.Keys(b.watchErrors)))
		status.Err = fmt.Errorf("%s: %w", first, b.watchErrors[first])
	case !b.sweepDue.IsZero() && now.After(b.sweepDue):
		status.Err = errSweepBehind
	}
	return status
}

var (
	errBehind      = consul.Errorf(consul.ReasonReadsBehind, "it has waited for over %s to be read: Consul is slow, or is rate limiting requests", behindAfter)
	errSweepBehind = consul.Errorf(consul.ReasonReadsBehind, "the services that have no watch of their own can't be polled in time: Consul is slow, or is rate limiting requests")
)

func (b *board) failingServices(now time.Time) map[string]error {
	failing := maps.Clone(b.serviceErrors)
	for name, due := range b.due {
		if failing[name] == nil && now.After(due.at) {
			failing[name] = cmp.Or(due.cause, error(errBehind))
		}
	}
	return failing
}
