package lease

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"knative.dev/pkg/logging"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// cluster holds one Lease, and notes who is at work.
type cluster struct {
	t     *testing.T
	mu    sync.Mutex
	lease *coordinationv1.Lease
	busy  *pod
	// watches get each write.
	watches map[*watch.RaceFreeFakeWatcher]*pod
	// readOnly refuses every write, as an admission policy may.
	readOnly atomic.Bool
	logs     *observer.ObservedLogs
	logger   *zap.SugaredLogger
}

// pod is an elector, and its way to the API server.
type pod struct {
	coordination.LeaseInterface
	*Elector
	cluster *cluster
	stop    func()
	cutOff  atomic.Bool
	// dataPath stands for the lock of its session: the session holds it while this has an item.
	dataPath chan struct{}
	// found is the note that its latest session began with.
	found atomic.Value
	// blind means that it may not watch the Lease.
	blind bool
	// writeDelay is how long its writes are under way.
	writeDelay time.Duration
}

func newCluster(t *testing.T, lease *coordinationv1.Lease) *cluster {
	core, logs := observer.New(zap.WarnLevel)
	return &cluster{t: t, lease: lease, watches: map[*watch.RaceFreeFakeWatcher]*pod{}, logs: logs, logger: zap.New(core).Sugar()}
}

func (c *cluster) failure() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	report, _ := ReadReport(c.lease.Annotations)
	return report.Failure.Reason
}

func (c *cluster) start(name string, options ...func(*pod)) *pod {
	p := &pod{cluster: c, dataPath: make(chan struct{}, 1)}
	p.Elector = &Elector{Client: p, Name: "lease", Identity: name, Begin: func(annotations map[string]string) Session {
		p.found.Store(annotations["note"])
		return &slowSession{pod: p}
	}}
	for _, option := range options {
		option(p)
	}
	ctx, cancel := context.WithCancel(logging.WithLogger(c.t.Context(), c.logger))
	var running sync.WaitGroup
	running.Go(func() {
		if err := p.Run(ctx); err != nil {
			c.t.Error(err)
		}
	})
	p.stop = func() { cancel(); running.Wait() }
	c.t.Cleanup(p.stop)
	synctest.Wait()
	return p
}

func (c *cluster) atWork() *pod {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.busy
}

func (c *cluster) expiry() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lease.Spec.RenewTime.Add(Duration)
}

func (c *cluster) handOver(from, to *pod) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy != from {
		c.t.Error("two pods were at work at once")
	}
	c.busy = to
}

func (p *pod) Leases(string) coordination.LeaseInterface { return p }

func (p *pod) Get(ctx context.Context, name string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	if p.cutOff.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	p.cluster.mu.Lock()
	defer p.cluster.mu.Unlock()
	if p.cluster.lease == nil {
		return nil, apierrors.NewNotFound(coordinationv1.Resource("leases"), name)
	}
	return p.cluster.lease.DeepCopy(), nil
}

func (p *pod) Update(ctx context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	time.Sleep(p.writeDelay)
	if _, err := p.Get(ctx, lease.Name, metav1.GetOptions{}); err != nil {
		return nil, err
	}
	p.cluster.mu.Lock()
	defer p.cluster.mu.Unlock()
	if p.cluster.readOnly.Load() {
		return nil, apierrors.NewForbidden(coordinationv1.Resource("leases"), lease.Name, errors.New("a policy denies it"))
	}
	if lease.ResourceVersion != p.cluster.lease.ResourceVersion {
		return nil, apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("it has changed"))
	}
	version, _ := strconv.Atoi(lease.ResourceVersion)
	p.cluster.lease = lease.DeepCopy()
	p.cluster.lease.ResourceVersion = strconv.Itoa(version + 1)
	p.cluster.notify(watch.Modified)
	return p.cluster.lease.DeepCopy(), nil
}

func (p *pod) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	if p.blind {
		return nil, apierrors.NewForbidden(coordinationv1.Resource("leases"), "lease", errors.New("no rule allows it"))
	}
	p.cluster.mu.Lock()
	defer p.cluster.mu.Unlock()
	watcher := watch.NewRaceFreeFake()
	p.cluster.watches[watcher] = p
	return watcher, nil
}

// notify needs c.mu.
func (c *cluster) notify(change watch.EventType) {
	for watcher, p := range c.watches {
		if !p.cutOff.Load() {
			watcher.Action(change, c.lease.DeepCopy())
		}
	}
}

// slowSession takes nearly all the time that it may to stop.
type slowSession struct {
	pod  *pod
	over atomic.Bool
}

func (s *slowSession) Run(ctx context.Context) {
	s.pod.cluster.handOver(nil, s.pod)
	<-ctx.Done()
	time.Sleep(WindDown - time.Millisecond)
	s.pod.cluster.handOver(s.pod, nil)
	s.over.Store(true)
}

func (s *slowSession) Annotations() map[string]string {
	s.pod.dataPath <- struct{}{}
	defer func() { <-s.pod.dataPath }()
	if s.over.Load() {
		return map[string]string{"note": s.pod.Identity + " is done"}
	}
	return map[string]string{"note": s.pod.Identity + " works", ReportAnnotation: Report{}.Encode()}
}

func withStandby(t *testing.T, test func(t *testing.T, c *cluster, holder, standby *pod)) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, &coordinationv1.Lease{})
		holder, standby := c.start("a"), c.start("b")
		time.Sleep(time.Minute)
		if c.atWork() != holder || standby.Holder() != "a" || errors.Join(holder.Ready(), standby.Ready()) != nil {
			t.Fatal("a should work, and b be Ready and know of it")
		}
		test(t, c, holder, standby)
	})
}

func TestAHolderThatStopsHandsOverWithItsLastNotes(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		holder.stop()
		time.Sleep(Duration / 2)
		if c.atWork() != standby || standby.found.Load() != "a is done" {
			t.Errorf("b should be at work with a's last note, and has %q", standby.found.Load())
		}
	})
}

func TestAHolderThatIsCutOffStopsBeforeTheStandbyBegins(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		holder.cutOff.Store(true)
		cutOff := time.Now()
		synctest.Wait()
		// The standby polls with jitter and may come late, so the holder is held to the earliest that it could come.
		time.Sleep(time.Until(c.expiry()))
		if c.atWork() == holder {
			t.Error("a still works when its Lease has run out")
		}
		time.Sleep(17*time.Second - time.Since(cutOff))
		if c.atWork() != standby || standby.found.Load() != "a works" || holder.Ready() == nil || holder.Live() != nil {
			t.Error("b should be at work, and a alive but not Ready")
		}
		holder.cutOff.Store(false)
		time.Sleep(time.Minute)
		if c.atWork() != standby || holder.Ready() != nil {
			t.Error("a should stand by")
		}
		standby.stop()
		time.Sleep(Duration / 2)
		if c.atWork() != holder || holder.found.Load() != "b is done" {
			t.Error("a should work again, from b's notes and not from its own")
		}
	})
}

func TestAMissingLeaseIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, nil)
		p := c.start("a")
		time.Sleep(time.Minute)
		if c.atWork() != nil || p.Ready() == nil {
			t.Error("with no Lease, a should neither work nor be Ready")
		}
		c.mu.Lock()
		c.lease = &coordinationv1.Lease{}
		c.mu.Unlock()
		time.Sleep(Duration / 2)
		if c.atWork() != p {
			t.Error("a should work")
		}
	})
}

func TestABusyDataPathKeepsTheLeaseAndAStuckOneFailsLiveness(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		holder.dataPath <- struct{}{}
		time.Sleep(6 * Duration)
		if err := errors.Join(holder.Ready(), holder.Live()); c.atWork() != holder || standby.Holder() != "a" || err != nil {
			t.Errorf("after a minute's pass, %q holds the Lease and a's probes say %v; want a, and no error", standby.Holder(), err)
		}
		time.Sleep(deadAfter)
		if holder.Live() == nil {
			t.Error("a is stuck, and its liveness probe passes")
		}
		<-holder.dataPath
		time.Sleep(2 * PublishPeriod)
		if err := holder.Live(); err != nil {
			t.Errorf("a works again, and its liveness probe says %v", err)
		}
	})
}

func TestAStuckDataPathIsReportedAndLoggedOnce(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, _ *pod) {
		holder.dataPath <- struct{}{}
		time.Sleep(15 * time.Second)
		early := c.failure()
		time.Sleep(10 * time.Second)
		late := c.failure()
		time.Sleep(time.Minute)
		<-holder.dataPath
		time.Sleep(3 * time.Second)
		if early != "" || late != "Stalled" || c.failure() != "" || c.logs.Len() != 1 {
			t.Errorf("the report said %q, %q and %q, and the log %v; want Stalled after 25 s only, and one line", early, late, c.failure(), c.logs.All())
		}
	})
}

// A Ready pod would have the controller go on showing the last report, with nobody at work.
func TestNoPodIsReadyWhileTheLeaseCannotBeWritten(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		c.readOnly.Store(true)
		time.Sleep(3 * Duration)
		if c.atWork() != nil || holder.Ready() == nil || standby.Ready() == nil {
			t.Errorf("the probes say %v and %v, want two errors and nobody at work", holder.Ready(), standby.Ready())
		}
		if c.logs.FilterMessageSnippet("not released").Len() != 1 {
			t.Errorf("logged %v, want one line on the release", c.logs.All())
		}
		c.readOnly.Store(false)
		time.Sleep(Duration)
		if err := errors.Join(holder.Ready(), standby.Ready()); c.atWork() == nil || err != nil {
			t.Errorf("one should work and both be Ready: %v", err)
		}
	})
}
