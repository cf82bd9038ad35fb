package lease

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// stopTime is how long a slowSession takes to stop. The clock stands still for all else, so any further time is a wait.
const stopTime = WindDown - time.Millisecond

func withHolder(t *testing.T, test func(t *testing.T, c *cluster, holder *pod)) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, &coordinationv1.Lease{})
		test(t, c, c.start("a"))
	})
}

// edit changes the Lease as someone else would.
func (c *cluster) edit(change func(*coordinationv1.Lease)) {
	c.t.Helper()
	other := &pod{cluster: c}
	c.mu.Lock()
	lease := c.lease.DeepCopy()
	c.mu.Unlock()
	change(lease)
	if _, err := other.Update(c.t.Context(), lease, metav1.UpdateOptions{}); err != nil {
		c.t.Fatal(err)
	}
	synctest.Wait()
}

func (c *cluster) wantAtWorkAfter(span time.Duration, want *pod) {
	c.t.Helper()
	time.Sleep(span)
	synctest.Wait()
	if got := c.atWork(); got != want {
		c.t.Fatalf("after %s, %s is at work, want %s", span, got.name(), want.name())
	}
}

func (p *pod) name() string {
	if p == nil {
		return "nobody"
	}
	return p.Identity
}

// prepares takes so long to get ready, and counts the preparations that are running.
func prepares(span time.Duration, running *atomic.Int32) func(*pod) {
	return func(p *pod) {
		p.Prepare = func(ctx context.Context, ready func()) {
			running.Add(1)
			defer running.Add(-1)
			defer time.AfterFunc(span, ready).Stop()
			<-ctx.Done()
		}
	}
}

func TestAStandbyBeginsAsSoonAsTheHolderHasStopped(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		go holder.stop()
		c.wantAtWorkAfter(stopTime, standby)
		if c.logs.Len() > 0 {
			t.Errorf("logged %v", c.logs.All())
		}
	})
}

func TestAFailedReleaseIsTriedAgain(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, standby *pod) {
		go holder.stop()
		time.Sleep(stopTime - time.Millisecond)
		c.readOnly.Store(true)
		c.wantAtWorkAfter(2*time.Millisecond, nil)
		c.readOnly.Store(false)
		c.wantAtWorkAfter(100*time.Millisecond, standby)
	})
}

func TestAReleaseThatTimesOutIsLogged(t *testing.T) {
	withStandby(t, func(t *testing.T, c *cluster, holder, _ *pod) {
		time.AfterFunc(stopTime-time.Millisecond, func() { holder.cutOff.Store(true) })
		if holder.stop(); c.logs.FilterMessageSnippet("not released").Len() != 1 {
			t.Errorf("the log has %v", c.logs.All())
		}
	})
}

func TestALoneHolderWorksUntilItsReplacementHasPrepared(t *testing.T) {
	withHolder(t, func(t *testing.T, c *cluster, holder *pod) {
		go holder.stop()
		c.wantAtWorkAfter(5*time.Second, holder)
		var preparing atomic.Int32
		first, second := c.start("b", prepares(3*time.Second, &preparing)), c.start("c", prepares(0, &preparing))
		c.wantAtWorkAfter(3*time.Second+stopTime-time.Millisecond, holder)
		c.wantAtWorkAfter(time.Millisecond, first)
		if got := preparing.Load(); got != 1 || second.Holder() != "b" {
			t.Errorf("%d preparations are running and c takes %q for the holder, want 1 and b", got, second.Holder())
		}
		go first.stop()
		c.wantAtWorkAfter(stopTime, second)
		if got := preparing.Load(); got != 1 {
			t.Errorf("%d preparations are running, want only c's", got)
		}
	})
}

func TestASuccessorThatLeavesTooMakesWayForAnother(t *testing.T) {
	withHolder(t, func(t *testing.T, c *cluster, holder *pod) {
		first := c.start("b", prepares(time.Hour, new(atomic.Int32)))
		go holder.stop()
		synctest.Wait()
		second := c.start("c")
		c.wantAtWorkAfter(5*time.Second, holder)
		first.stop()
		c.wantAtWorkAfter(stopTime, second)
	})
}

func TestAnOfferThatIsUnderWayAsItsPodLeavesIsWithdrawn(t *testing.T) {
	withHolder(t, func(t *testing.T, c *cluster, holder *pod) {
		const delay = 10 * time.Millisecond
		first := c.start("b", prepares(time.Hour, new(atomic.Int32)), func(p *pod) { p.writeDelay, p.Linger = delay, time.Second })
		go holder.stop()
		synctest.Wait()
		go first.stop()
		c.wantAtWorkAfter(3*delay, holder)
		c.wantAtWorkAfter(stopTime, c.start("c"))
	})
}

func TestASuccessorThatIsLostCostsOnlyTime(t *testing.T) {
	withHolder(t, func(t *testing.T, c *cluster, holder *pod) {
		var preparing atomic.Int32
		lost := c.start("b", prepares(time.Second, &preparing))
		go holder.stop()
		synctest.Wait()
		lost.cutOff.Store(true)
		other := c.start("c")
		c.wantAtWorkAfter(successorWait, holder)
		c.wantAtWorkAfter(stopTime+Duration/2, other)
		lost.cutOff.Store(false)
		c.wantAtWorkAfter(Duration, other)
		if preparing.Load() != 0 {
			t.Error("b still prepares, though c has taken over")
		}
	})
}

func TestAPodDoesNotWaitWhereNoSuccessorCanCome(t *testing.T) {
	for name, cause := range map[string]func(*cluster){
		"scaled to zero": func(c *cluster) {
			c.edit(func(lease *coordinationv1.Lease) { lease.Annotations[StoppedAnnotation] = "true" })
		},
		"deleted": func(c *cluster) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.notify(watch.Deleted)
			c.lease = nil
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(t, &coordinationv1.Lease{})
			holder := c.start("a", func(p *pod) { p.Linger = time.Minute })
			cause(c)
			synctest.Wait()
			began := time.Now()
			if holder.stop(); time.Since(began) != stopTime {
				t.Errorf("%s: stopping took %s", name, time.Since(began))
			}
		})
	}
}

func TestALingeringPodKnowsTheNewHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, &coordinationv1.Lease{})
		holder, standby := c.start("a", func(p *pod) { p.Linger = 5 * time.Second }), c.start("b")
		began := time.Now()
		holder.stop()
		if took := time.Since(began); took != stopTime+holder.Linger || holder.Holder() != standby.Identity {
			t.Errorf("a ended after %s, and takes %q for the holder", took, holder.Holder())
		}
	})
}

func TestWithNoWatchThePollsHandOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, &coordinationv1.Lease{})
		blind := func(p *pod) { p.blind = true }
		holder, standby := c.start("a", blind), c.start("b", blind)
		go holder.stop()
		c.wantAtWorkAfter(successorWait+stopTime+Duration/2, standby)
		if got := c.logs.FilterMessageSnippet("can't be watched").Len(); got != 2 {
			t.Errorf("logged that %d times, want once for each pod", got)
		}
	})
}

func TestAHolderStopsAsSoonAsAnotherHasTheLease(t *testing.T) {
	withHolder(t, func(_ *testing.T, c *cluster, _ *pod) {
		c.edit(func(lease *coordinationv1.Lease) { lease.Spec.HolderIdentity = new("other") })
		c.wantAtWorkAfter(stopTime, nil)
	})
}

func TestALateWatchEventDoesNotUndoANewerAnswer(t *testing.T) {
	at := func(version, holder string) *coordinationv1.Lease {
		return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version}, Spec: coordinationv1.LeaseSpec{HolderIdentity: &holder}}
	}
	synctest.Test(t, func(t *testing.T) {
		var e Elector
		e.record(at("10", "new"))
		if e.record(at("9", "old")); e.Holder() != "new" {
			t.Errorf("the holder is %q", e.Holder())
		}
		time.Sleep(Duration)
		if e.record(at("3", "restored")); e.Holder() != "restored" {
			t.Errorf("after etcd was restored, the holder is %q", e.Holder())
		}
	})
}
