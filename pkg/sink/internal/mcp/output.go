package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	// A crash loses what isn't saved, so a change is saved at once. Only under steady churn does it wait: for its turn
	// after a burst of saves, and for a rest that grows with what the last one had to pack.
	savePeriod  = time.Second
	saveBurst   = 20
	restPerMiB  = 250 * time.Millisecond
	longestRest = 5 * time.Second
	// saveDelay lets an answer go first, which the save would compete with. It ends before istiod pushes that answer.
	saveDelay = 40 * time.Millisecond
	// checkPeriod is how often an idle sink looks whether someone has removed a shard.
	checkPeriod = 15 * time.Second
)

// Output puts the wanted objects into the leader's Store, in the steps of step.Next, and saves that.
type Output struct {
	store    *Store
	snapshot *Snapshot
	now      func() time.Time
	turns    *rate.Limiter
	// hurried is closed when saves are to wait no more.
	hurried  chan struct{}
	hurry    sync.Once
	hasSaved broadcast.Signal

	mu       sync.Mutex
	services map[string]*servedService
	// unfinished holds the services that have further steps to take, when time or the end of a pause allows.
	unfinished sets.Set[string]
	paused     bool
	problems   map[string]common.Problem
	saved      revision
	saveErr    error
}

// newOutput takes the objects that the Store has. Those of a service that is never Set are removed at the first Advance.
func newOutput(store *Store, snapshot *Snapshot, objects []output.Object, now func() time.Time) *Output {
	o := &Output{
		store:      store,
		snapshot:   snapshot,
		now:        now,
		turns:      rate.NewLimiter(rate.Every(savePeriod), saveBurst),
		hurried:    make(chan struct{}),
		services:   map[string]*servedService{},
		unfinished: sets.New[string](),
		problems:   map[string]common.Problem{},
	}
	for _, object := range objects {
		name := translate.ServiceOf(object)
		o.service(name).record(output.KeyOf(object)).Set(now(), output.Pack(object))
		o.service(name).waiting++
		o.unfinished.Insert(name)
	}
	return o
}

func (o *Output) service(name string) *servedService {
	if o.services[name] == nil {
		o.services[name] = newServedService()
	}
	return o.services[name]
}

// Set replaces what one service should have.
func (o *Output) Set(name string, wanted output.Wanted) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.service(name).want(wanted)
	o.advance(name)
}

// Advance takes the steps that time has allowed. Call it every second. isShadowed tells whether a service has objects
// in a namespace of the cluster, which istiod may prefer to the served ones.
func (o *Output) Advance(isShadowed func(service, namespace string) bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for name := range o.unfinished {
		for key, record := range o.services[name].written.Records {
			if key.IsHost() && isShadowed(name, key.Namespace) {
				record.Shadow(o.now())
			}
		}
	}
	o.advanceAll()
}

func (o *Output) advanceAll() {
	for _, name := range sets.List(o.unfinished) {
		if !o.paused {
			o.advance(name)
		}
	}
}

func (o *Output) advance(name string) {
	now := o.now()
	service := o.services[name]
	o.unfinished.Insert(name)
	if o.paused {
		service.noteWaiting(now, o.store)
		return
	}
	entries, err := service.advance(now, o.store)
	if err != nil {
		o.problems[name] = problem.New(name, problem.WriteFailed, err.Error())
		return
	}
	delete(o.problems, name)
	o.store.set(now, name, entries)
	if service.isFinished() {
		o.unfinished.Delete(name)
	}
	if service.isEmpty() {
		delete(o.services, name)
	}
}

// SetPaused stops or resumes all changes of the Store.
func (o *Output) SetPaused(paused bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	wasPaused := o.paused
	o.paused = paused
	if wasPaused {
		o.advanceAll()
	}
}

// Holds reports whether a service is served with objects in a namespace.
func (o *Output) Holds(name, namespace string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.services[name] != nil && o.services[name].hasObjectsIn(namespace)
}

// IsWritten reports whether a service is served as it was last Set.
func (o *Output) IsWritten(name string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, hasFailed := o.problems[name]
	return o.services[name] == nil || o.services[name].waiting == 0 && !hasFailed
}

// Waiting counts each service's changes that have yet to be made.
func (o *Output) Waiting() map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.waiting()
}

func (o *Output) waiting() map[string]int {
	waiting := map[string]int{}
	for name := range o.unfinished {
		if count := o.services[name].waiting; count > 0 {
			waiting[name] = count
		}
	}
	return waiting
}

// Complete reports whether istiod is being answered.
func (o *Output) Complete() bool { return o.store.Complete() }

// MarkComplete lets istiod be answered, now that no service is missing, unless a pause keeps some back.
func (o *Output) MarkComplete() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.paused || len(o.waiting()) == 0 {
		o.store.markComplete(o.now())
	}
}

// Status tells how it is doing.
func (o *Output) Status() output.Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := output.Status{Problems: slices.Collect(maps.Values(o.problems)), Pending: len(o.waiting())}
	if o.saveErr != nil {
		status.Failure = lease.NewCondition("SnapshotNotSaved", fmt.Errorf("the snapshot can't be saved, so istiod is still served but a restart would lose the latest changes: %w", o.saveErr))
	}
	return status
}

// Drain has every change saved at once, and waits for that. A leader whose Lease has expired can save nothing more.
func (o *Output) Drain(ctx context.Context) error {
	o.hurry.Do(func() { close(o.hurried) })
	if !broadcast.Await(ctx, o.hasSaved.Next, func() bool { return o.isSaved() || lease.Check(ctx) != nil }) {
		return ctx.Err()
	}
	return nil
}

func (o *Output) isSaved() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	at, complete, _ := o.store.head()
	return !complete || o.saved == at && (o.paused || len(o.waiting()) == 0)
}

// Run saves the Store's changes until the context ends. Afterwards the Store is the Follower's again.
func (o *Output) Run(ctx context.Context) {
	defer o.store.resign()
	var heads [Shards]metav1.ObjectMeta
	check := time.NewTicker(checkPeriod)
	defer check.Stop()
	// The first save writes every shard, which also mends one that is damaged under an intact head.
	for checking := false; ctx.Err() == nil; {
		_, complete, changed := o.store.head()
		if complete && !o.save(ctx, &heads, checking) {
			continue
		}
		select {
		case <-changed:
			checking = false
			time.Sleep(saveDelay)
		case <-check.C:
			checking = true
		case <-ctx.Done():
		}
	}
}

// save saves the Store and then rests. It reports whether that went well.
func (o *Output) save(ctx context.Context, heads *[Shards]metav1.ObjectMeta, checking bool) bool {
	current := o.store.state()
	var size int64
	var err error
	if checking {
		*heads, err = o.snapshot.heads(ctx)
	}
	if err == nil {
		size, err = o.snapshot.save(ctx, current, heads)
	}
	o.mu.Lock()
	o.saveErr = err
	if err == nil {
		o.saved = current.revision
	}
	o.mu.Unlock()
	o.hasSaved.Notify()

	rest := max(o.turns.Reserve().Delay(), min(restPerMiB*time.Duration(size)>>20, longestRest))
	hurried := o.hurried
	if err != nil {
		rest = max(rest, savePeriod)
		hurried = nil
	}
	select {
	case <-time.After(rest):
	case <-hurried:
	case <-ctx.Done():
	}
	return err == nil
}
