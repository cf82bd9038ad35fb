// Package lease elects one pod of several as the leader, and keeps its report and its checkpoint on the Lease itself.
package lease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/retry"
	"knative.dev/pkg/logging"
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

	mu      sync.Mutex
	session *publisher
	seen    observation
	reached time.Time
	tried   time.Time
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
	before, _ := e.observe()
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
	if last, _ := e.observe(); e.currentSession() != nil && !e.currentSession().term.hasEnded() && last.lease != nil {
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
func (e *Elector) Holder() string {
	o, _ := e.observe()
	return o.holder()
}

// Changed gives a channel that is closed when the Lease has next been read. Only then can Holder give another pod,
// or Ready stop failing.
func (e *Elector) Changed() <-chan struct{} {
	_, replaced := e.observe()
	return replaced
}

// Annotations gives the Lease's as it was last read. They must not be changed.
func (e *Elector) Annotations() map[string]string {
	o, _ := e.observe()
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
	e.refused = cmp.Or(e.refused, time.Now())
}

// annotatingLeases adds the session's annotations to what client-go's election writes.
type annotatingLeases struct {
	coordination.LeaseInterface
	elector *Elector
}

func (l annotatingLeases) Leases(string) coordination.LeaseInterface { return l }

// Create leaves a missing Lease to the controller, which gives it its owner.
func (annotatingLeases) Create(context.Context, *coordinationv1.Lease, metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return nil, errors.New("the controller has not made the Lease yet")
}

func (l annotatingLeases) Get(ctx context.Context, name string, options metav1.GetOptions) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	lease, err := l.LeaseInterface.Get(ctx, name, options)
	l.elector.saw(lease, err)
	return lease, err
}

func (l annotatingLeases) Update(ctx context.Context, lease *coordinationv1.Lease, options metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	lease = lease.DeepCopy()
	session := l.elector.currentSession()
	if session == nil {
		delete(lease.Annotations, handoverAnnotation)
		session = newPublisher(l.elector.Begin(maps.Clone(lease.Annotations)))
	} else if session.term.hasEnded() { // client-go would take a Lease that has come free for the same session.
		return nil, ErrExpired
	}
	if lease.Annotations == nil {
		lease.Annotations = map[string]string{}
	}
	maps.Copy(lease.Annotations, session.annotations(ctx))
	sent := time.Now()
	lease, err := l.LeaseInterface.Update(ctx, lease, options)
	if l.elector.saw(lease, err); err == nil {
		session.term.renew(sent)
		l.elector.setSession(session)
	} else {
		l.elector.noteFailedWrite()
	}
	return lease, err
}
