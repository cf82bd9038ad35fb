// Package lease elects one pod of several as the leader, and keeps its report and its checkpoint on the Lease itself.
package lease

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/retry"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
)

const (
	// Duration is how long a standby waits for a holder that has stopped renewing.
	Duration = 10 * time.Second
	// WindDown is how long a session may go on after its context has ended, and still be over before a standby begins.
	WindDown = 2 * time.Second

	// deadAfter is far longer than a pass over the biggest catalog takes.
	deadAfter = 2 * time.Minute

	retryPeriod   = 1500 * time.Millisecond
	renewDeadline = Duration - retryPeriod - WindDown
)

// Elector campaigns for one Lease, which the controller has made.
//
// A pod is in one of four states. As a standby it campaigns, and answers a holder that looks for a successor. It is leading
// from the write that wins the Lease, and runs one session. That ends when the term does, or when another pod is seen to
// hold the Lease, and the pod is a standby again. Once Run's context ends it is leaving: a holder works on until it has a
// successor, and then releases the Lease. Last it is lingering, and only keeps Holder up to date.
//
// No two sessions may work at once. So the Lease is released only after the session has returned, and a session whose term
// has ended never renews or releases it. The watch and the handover only choose the moment, and the election works without them.
type Elector struct {
	Client                    coordination.LeasesGetter
	Namespace, Name, Identity string
	// Begin prepares a session from the annotations that the last one left. It may never be run.
	Begin func(annotations map[string]string) Session
	// Prepare, if set, runs in the standby that is to take over while the holder is still at work, so it must only read.
	// It calls ready when a session could begin, and may go on until its context ends, which outlasts that session.
	Prepare func(ctx context.Context, ready func())
	// Linger is how long Run goes on after the pod has left the election, with Holder kept up to date.
	Linger time.Duration

	mu sync.Mutex
	// session is nil in a standby.
	session *publisher
	seen    observation
	// reached is when the Lease was last read, and tried when the election last had an answer of any kind.
	reached time.Time
	tried   time.Time
	// renewed is the Lease's renewTime as last read.
	renewed time.Time
	// refused is since when writes of the Lease fail, with nobody else renewing it either.
	refused time.Time
}

// Run campaigns, works and campaigns again, until the context ends. A holder then works on until it has a successor.
func (e *Elector) Run(ctx context.Context) error {
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { e.watch(following) })
	lastOfferMade := make(chan struct{})
	work.Go(func() { e.standBy(following, ctx.Done(), func() { close(lastOfferMade) }) })
	for ctx.Err() == nil {
		if err := e.leadOnce(ctx); err != nil {
			return err
		}
	}
	<-lastOfferMade // One that is still under way couldn't be withdrawn.
	e.withdraw(following)
	lingering, cancel := context.WithTimeout(following, e.Linger)
	defer cancel()
	e.await(lingering, func(o observation) bool { return !o.expectsPods() })
	return nil
}

// Go calls Run in a group. The context that it gives ends when Run has returned: a pod's servers must last as long as its work.
func (e *Elector) Go(ctx context.Context, group *errgroup.Group) context.Context {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		defer stop()
		return e.Run(ctx)
	})
	return running
}

func (e *Elector) leadOnce(ctx context.Context) error {
	won := make(chan context.Context, 1)
	lock := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name},
		Client:     annotatingLeases{e.Client.Leases(e.Namespace), e},
		LockConfig: resourcelock.ResourceLockConfig{Identity: e.Identity},
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: Duration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { won <- leading },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return fmt.Errorf("setting up the election: %w", err)
	}
	// The election outlives the work, so that the Lease is given up only when the work has stopped.
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	var campaign sync.WaitGroup
	// client-go only polls, but a new campaign makes its first try at once.
	before := e.latest()
	released := make(chan struct{})
	campaign.Go(func() {
		if e.await(election, func(o observation) bool { return o.releases != before.releases }) {
			close(released)
		}
	})
	campaign.Go(func() { elector.Run(election) })
	select {
	case leading := <-won:
		e.lead(leading, ctx.Done())
	case <-released:
	case <-ctx.Done():
	}
	resign()
	campaign.Wait()
	session := e.currentSession()
	if session != nil && !session.term.hasEnded() && e.latest().lease != nil {
		if err := release(context.WithoutCancel(ctx), lock); err != nil {
			logging.FromContext(ctx).Warnw("The Lease was not released, so the next leader waits until it runs out", zap.Error(err))
		}
	}
	e.setSession(nil)
	return nil
}

// lead runs the session until the Lease is lost, or the pod is leaving and has a successor.
func (e *Elector) lead(leading context.Context, leaving <-chan struct{}) {
	work, stop := context.WithCancel(leading)
	var guards sync.WaitGroup
	defer guards.Wait()
	defer stop()
	guards.Go(func() {
		defer stop()
		// Another pod can take a Lease that was deleted and made again. client-go would go on trying for seconds.
		e.await(work, func(o observation) bool { return o.holder() != "" && o.holder() != e.Identity })
	})
	guards.Go(func() {
		defer stop()
		select {
		case <-leaving:
			e.awaitSuccessor(work)
		case <-work.Done():
		}
	})
	session := e.currentSession()
	guards.Go(func() {
		defer stop()
		session.term.awaitEnd(work)
	})
	session.run(work)
}

// release spares a standby its wait. client-go's ReleaseOnCancel won't do: after a failed renewal it
// releases first and stops the work afterwards, by which time the standby may be at work too.
func release(ctx context.Context, lock *resourcelock.LeaseLock) error {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	// A standby's offer, or a renewal that was cancelled too late, may be written in between.
	backoff := wait.Backoff{Duration: 10 * time.Millisecond, Factor: 2, Steps: 7}
	// Every error counts as worth a retry, since OnError gives nil for a timeout that doesn't.
	return retry.OnError(backoff, func(err error) bool { return !apierrors.IsNotFound(err) }, func() error {
		record, _, err := lock.Get(ctx)
		if err != nil || record.HolderIdentity != lock.Identity() {
			return err
		}
		record.HolderIdentity = ""
		return lock.Update(ctx, *record)
	})
}

func (e *Elector) currentSession() *publisher {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.session
}

func (e *Elector) setSession(session *publisher) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.session = session
}

// Holder gives the identity that held the Lease when it was last read.
func (e *Elector) Holder() string { return e.latest().holder() }

// Changed gives a channel that is closed when the Lease has next been read. Only then can Holder give another pod,
// or Ready stop failing.
func (e *Elector) Changed() <-chan struct{} {
	_, replaced := e.observe()
	return replaced
}

// Annotations gives the Lease's as it was last read. They must not be changed.
func (e *Elector) Annotations() map[string]string {
	o := e.latest()
	if o.lease == nil {
		return nil
	}
	return o.lease.Annotations
}

// Ready fails while the Lease can't be read or written: such a pod can neither work nor take over, and its report is old.
func (e *Elector) Ready() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.reached) > Duration {
		return fmt.Errorf("the Lease %s can't be reached", e.Name)
	}
	if !e.refused.IsZero() && time.Since(e.refused) > Duration {
		return fmt.Errorf("the Lease %s can't be written", e.Name)
	}
	return nil
}

// Live fails when the election has stalled, or the session has, as when it holds a lock for good.
func (e *Elector) Live() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.tried.IsZero() && time.Since(e.tried) > deadAfter {
		return errors.New("the election has stalled")
	}
	if e.session != nil && time.Since(e.session.latest.Load().at) > deadAfter {
		return errors.New("the leader's work has stalled")
	}
	return nil
}

// saw takes the answer to one of the election's requests.
func (e *Elector) saw(lease *coordinationv1.Lease, err error) {
	if err == nil {
		e.record(lease.DeepCopy()) // client-go changes its own.
	} else if apierrors.IsNotFound(err) {
		e.record(nil)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tried = time.Now()
}

func (e *Elector) noteFailedWrite() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.refused.IsZero() {
		e.refused = time.Now()
	}
}

// watch only makes a handover quick. Without it, the election's polls and renewals still see all.
func (e *Elector) watch(ctx context.Context) {
	var logged logonce.Set[string]
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		const fault = "The Lease can't be watched, so a handover takes some seconds"
		err := e.watchOnce(ctx)
		if err == nil {
			logged.End(fault)
		} else if ctx.Err() == nil && logged.Begin(fault) {
			logging.FromContext(ctx).Warnw(fault, zap.Error(err))
		}
	}, retryPeriod)
}

func (e *Elector) watchOnce(ctx context.Context) error {
	// With no resource version, a watch begins with the Lease as it is.
	watcher, err := e.Client.Leases(e.Namespace).Watch(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", e.Name).String()})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case event, open := <-watcher.ResultChan():
			lease, isLease := event.Object.(*coordinationv1.Lease)
			switch {
			case !open:
				return nil
			case !isLease:
				return apierrors.FromObject(event.Object)
			case event.Type == watch.Deleted:
				e.record(nil)
			default:
				e.record(lease)
			}
		}
	}
}

// record takes a state of the Lease, or nil for one that is gone.
func (e *Elector) record(lease *coordinationv1.Lease) {
	e.mu.Lock()
	defer e.mu.Unlock()
	before := e.seen
	next := observation{lease: lease, releases: e.seen.releases}
	if before.lease != nil && lease != nil {
		// The watch and the answers overtake each other. Versions that stay behind for long are those of a restored etcd.
		order, err := resourceversion.CompareResourceVersion(lease.ResourceVersion, before.lease.ResourceVersion)
		if err == nil && order < 0 && time.Since(e.reached) < Duration {
			return
		}
		if lease.UID == before.lease.UID && next.isFreeFor(e.Identity) && !before.isFreeFor(e.Identity) {
			next.releases++
		}
	}
	if lease != nil {
		renewed := resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec).RenewTime.Time
		if !renewed.Equal(e.renewed) {
			e.refused = time.Time{}
		}
		e.reached = time.Now()
		e.renewed = renewed
	}
	e.seen = next
	if before.replaced != nil {
		close(before.replaced)
	}
}

// observe gives the latest observation, and a channel that is closed when there is a newer one.
func (e *Elector) observe() (observation, <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.seen.replaced == nil {
		e.seen.replaced = make(chan struct{})
	}
	return e.seen, e.seen.replaced
}

func (e *Elector) latest() observation {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.seen
}

// await waits for an observation that meets a condition. It is false where the context ends first.
func (e *Elector) await(ctx context.Context, condition func(observation) bool) bool {
	for {
		o, replaced := e.observe()
		if condition(o) {
			return true
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return false
		}
	}
}

// propose writes a handover, unless the Lease has changed since the observation. A newer one then follows.
func (e *Elector) propose(ctx context.Context, o observation, h handover) error {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	encoded, err := json.Marshal(h)
	if err != nil {
		return err
	}
	lease := o.lease.DeepCopy()
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, handoverAnnotation, string(encoded))
	lease, err = e.Client.Leases(e.Namespace).Update(ctx, lease, metav1.UpdateOptions{})
	if err == nil {
		e.record(lease)
	} else if !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

// awaitSuccessor is the holder's part. It returns when a standby is ready, or there is no point in waiting for one.
func (e *Elector) awaitSuccessor(ctx context.Context) {
	waiting, cancel := context.WithTimeout(ctx, successorWait)
	defer cancel()
	err := e.Live() // A pod that has failed its liveness probe is no use meanwhile.
	e.await(waiting, func(o observation) bool {
		h := o.handover()
		if err != nil || h.Ready || !o.expectsPods() || o.holder() != e.Identity {
			return true
		}
		if h.From == "" {
			err = e.propose(waiting, o, handover{From: e.Identity})
		}
		return err != nil
	})
	if err == nil {
		err = waiting.Err()
	}
	if err != nil && ctx.Err() == nil {
		logging.FromContext(ctx).Warnw("Stopping before another pod is ready to take over", zap.Error(err))
	}
}

// standBy is the successor's part. Once the pod is leaving, it calls resign, and makes no further offer.
func (e *Elector) standBy(ctx context.Context, leaving <-chan struct{}, resign func()) {
	var current *preparation
	defer func() { current.end() }()
	for resigned := false; ctx.Err() == nil; {
		if isClosed(leaving) {
			resigned = true
			leaving = nil
			resign()
		}
		o, replaced := e.observe()
		h := o.handover()
		var err error
		var prepared <-chan struct{}
		switch {
		case o.holder() == "" || o.holder() == e.Identity: // The preparation is about to be used, or is in use.
		case resigned || h.From == "" || h.To != "" && h.To != e.Identity:
			current = current.end()
		case h.To == "":
			current = current.end()
			err = e.propose(ctx, o, handover{From: h.From, To: e.Identity, Ready: e.Prepare == nil})
		case h.Ready || e.Prepare == nil:
		case current == nil:
			current = startPreparation(ctx, e.Prepare)
			prepared = current.ready
		case isClosed(current.ready):
			err = e.propose(ctx, o, handover{From: h.From, To: e.Identity, Ready: true})
		default:
			prepared = current.ready
		}
		if err != nil && ctx.Err() == nil {
			logging.FromContext(ctx).Warnw("The offer to take over can't be written", zap.Error(err))
		}
		select {
		case <-replaced:
		case <-prepared:
		case <-leaving:
		case <-ctx.Done():
		}
	}
}

// withdraw lets another standby take over in place of one that is leaving too, as when several are scaled in.
func (e *Elector) withdraw(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	var err error
	e.await(ctx, func(o observation) bool {
		h := o.handover()
		if h.To == e.Identity {
			err = e.propose(ctx, o, handover{From: h.From})
		}
		return h.To != e.Identity || err != nil
	})
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		logging.FromContext(ctx).Warnw("The offer to take over was not withdrawn, so the handover takes some seconds", zap.Error(err))
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
