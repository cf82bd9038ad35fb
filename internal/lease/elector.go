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
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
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

	mu      sync.Mutex
	session *publisher
	holder  string
	reached time.Time
	tried   time.Time
	renewed time.Time
	// refused is since when writes of the Lease fail, with nobody else renewing it either.
	refused time.Time
}

// Run campaigns, works and campaigns again, until the context ends.
func (e *Elector) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := e.leadOnce(ctx); err != nil {
			return err
		}
	}
	return nil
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
	campaign.Go(func() { elector.Run(election) })
	select {
	case leading := <-won:
		work, stop := context.WithCancel(ctx)
		defer context.AfterFunc(leading, stop)()
		e.currentSession().run(work)
		stop()
	case <-ctx.Done():
	}
	resign()
	campaign.Wait()
	if e.currentSession() != nil {
		if err := release(context.WithoutCancel(ctx), lock); err != nil {
			logging.FromContext(ctx).Warnw("The Lease was not released, so the next leader waits until it runs out", zap.Error(err))
		}
	}
	e.setSession(nil)
	return nil
}

// release spares a standby its wait. client-go's ReleaseOnCancel won't do: after a failed renewal it
// releases first and stops the work afterwards, by which time the standby may be at work too.
func release(ctx context.Context, lock *resourcelock.LeaseLock) error {
	ctx, cancel := context.WithTimeout(ctx, WindDown)
	defer cancel()
	record, _, err := lock.Get(ctx)
	if err != nil || record.HolderIdentity != lock.Identity() {
		return err
	}
	record.HolderIdentity = ""
	return lock.Update(ctx, *record)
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
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.holder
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

func (e *Elector) saw(lease *coordinationv1.Lease, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tried = time.Now(); err == nil {
		record := resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec)
		if !record.RenewTime.Time.Equal(e.renewed) {
			e.refused = time.Time{}
		}
		e.reached, e.holder, e.renewed = e.tried, record.HolderIdentity, record.RenewTime.Time
	}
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
	session := l.elector.currentSession()
	if session == nil {
		session = newPublisher(l.elector.Begin(lease.Annotations))
	}
	lease = lease.DeepCopy()
	if lease.Annotations == nil {
		lease.Annotations = map[string]string{}
	}
	maps.Copy(lease.Annotations, session.annotations(ctx))
	lease, err := l.LeaseInterface.Update(ctx, lease, options)
	if l.elector.saw(lease, err); err == nil {
		l.elector.setSession(session)
	} else {
		l.elector.noteFailedWrite()
	}
	return lease, err
}
