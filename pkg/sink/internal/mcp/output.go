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

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

const (
	// A crash loses what isn't saved, so a change is saved at once. Only under steady churn does it wait: for its turn
	// after a burst of saves, and for a rest that grows with what the last one had to pack.
	savePeriod, saveBurst   = time.Second, 20
	restPerMiB, longestRest = 250 * time.Millisecond, 5 * time.Second
	// saveDelay lets an answer go first, which the save would compete with. It ends before istiod pushes that answer.
	saveDelay = 40 * time.Millisecond
	// checkPeriod is how often an idle sink looks whether someone has removed a shard.
	checkPeriod = 15 * time.Second
)

// Output implements output.Output. It puts the objects into the leader's Store, and saves that.
type Output struct {
	store    *Store
	snapshot *Snapshot
	turns    *rate.Limiter
	// hurried is closed when saves are to wait no more.
	hurried chan struct{}
	hurry   sync.Once

	mu sync.Mutex
	// deferred holds the changes that came during a pause. It is nil at other times.
	deferred map[string]deferredChange
	// unset holds the restored services that haven't been Set.
	unset    sets.Set[string]
	problems map[string]common.Problem
	saved    revision
	saveErr  error
}

type deferredChange struct {
	entries     []*entry
	differences int
}

func newOutput(store *Store, snapshot *Snapshot) *Output {
	return &Output{
		store: store, snapshot: snapshot, unset: store.serviceNames(), turns: rate.NewLimiter(rate.Every(savePeriod), saveBurst),
		hurried: make(chan struct{}), problems: map[string]common.Problem{},
	}
}

// Set implements output.Output.
func (o *Output) Set(service string, objects []output.Object, _ output.Cause) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.set(service, objects)
}

func (o *Output) set(service string, objects []output.Object) {
	o.unset.Delete(service)
	now, entries := time.Now(), make([]*entry, len(objects))
	for i, object := range objects {
		created := now.Truncate(time.Second)
		if known := o.store.get(keyOf(object)); known != nil {
			created = known.created
		}
		var err error
		if entries[i], err = encode(object, created); err != nil {
			o.problems[service] = problem.New(service, problem.WriteFailed, fmt.Sprintf("%s can't be encoded: %v", object.GetName(), err))
			return
		}
	}
	delete(o.problems, service)
	if o.deferred == nil {
		o.store.set(now, service, entries)
	} else if differences := o.store.differences(service, entries); differences > 0 {
		o.deferred[service] = deferredChange{entries, differences}
	} else {
		delete(o.deferred, service)
	}
}

// RemoveUnset removes the restored services that haven't been Set, such as one that left during a pause. Run calls it.
func (o *Output) RemoveUnset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for service := range o.unset {
		o.set(service, nil)
	}
}

// IsWritten implements output.Output.
func (o *Output) IsWritten(service, _ string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, hasFailed := o.problems[service]
	return o.deferred[service].differences == 0 && !hasFailed
}

// Waiting implements output.Output.
func (o *Output) Waiting() map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	waiting := make(map[string]int, len(o.deferred))
	for service, change := range o.deferred {
		waiting[service] = change.differences
	}
	return waiting
}

// SetPaused implements output.Output.
func (o *Output) SetPaused(paused bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if paused && o.deferred == nil {
		o.deferred = map[string]deferredChange{}
	} else if !paused {
		for service, change := range o.deferred {
			o.store.set(time.Now(), service, change.entries)
		}
		o.deferred = nil
	}
}

// Complete reports whether istiod is being answered.
func (o *Output) Complete() bool { return o.store.Complete() }

// MarkComplete lets istiod be answered, now that no service is missing.
func (o *Output) MarkComplete() { o.store.markComplete(time.Now()) }

// Hurry has every change saved at once, as a leader that is leaving needs.
func (o *Output) Hurry() { o.hurry.Do(func() { close(o.hurried) }) }

// Status implements output.Output.
func (o *Output) Status() output.Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := output.Status{Problems: slices.Collect(maps.Values(o.problems)), Pending: len(o.deferred)}
	if o.saveErr != nil {
		status.Failure = lease.NewCondition("SnapshotNotSaved", fmt.Errorf("the snapshot can't be saved, so istiod is still served but a restart would lose the latest changes: %w", o.saveErr))
	}
	return status
}

// Settled implements output.Output.
func (o *Output) Settled() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	at, complete, _ := o.store.head()
	return !complete || o.saved == at
}

// Run implements output.Output. Afterwards the Store is the Follower's again.
func (o *Output) Run(ctx context.Context) {
	defer o.store.resign()
	o.RemoveUnset()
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
	rest, hurried := max(o.turns.Reserve().Delay(), min(restPerMiB*time.Duration(size)>>20, longestRest)), o.hurried
	if o.saveErr = err; err == nil {
		o.saved = current.revision
	} else {
		rest, hurried = max(rest, savePeriod), nil
	}
	o.mu.Unlock()
	select {
	case <-time.After(rest):
	case <-hurried:
	case <-ctx.Done():
	}
	return err == nil
}
