package outbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// shownWithin is the promise's 30 s, less the time that a report takes to reach the status.
const shownWithin = 27 * time.Second

func (f *fixture) stuckServices() string {
	return fmt.Sprint(slices.Sorted(maps.Keys(f.Failures(f.now).Services)))
}

func (f *fixture) isWell() bool {
	found := f.Failures(f.now)
	return errors.Join(found.All, found.Listings, found.Notifications) == nil && len(found.Services) == 0 && !found.Slow
}

// playUntilSent stops just after the next send of a subject has begun.
func (f *fixture) playUntilSent(subject string, to sink) {
	for !slices.ContainsFunc(f.play(10*time.Millisecond, to), func(a attempt) bool { return a.subject == subject }) {
	}
}

var waysToFail = map[string]struct {
	sink   sink
	within time.Duration
}{
	"refused":    {answers(time.Millisecond, refused), 100 * time.Millisecond},
	"failed":     {answers(time.Millisecond, failed), 11 * time.Second},
	"overloaded": {answers(time.Millisecond, overloaded), 11 * time.Second},
	"hangs":      {hangs, shownWithin},
}

func TestServiceThatFailsAloneIsNamed(t *testing.T) {
	for name, c := range waysToFail {
		for kind, begin := range map[string]func(*fixture){
			"change":  func(f *fixture) { f.set("s7", "b") },
			"removal": func(f *fixture) { f.set("s7") },
			"resync":  func(*fixture) {},
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				f, broken := settled(100), fast.except("s7", c.sink)
				begin(f)
				f.playUntilSent("s7", broken)
				if took := f.playUntil(time.Minute, broken, func() bool { return f.stuckServices() == "[s7]" }); took > c.within {
					t.Fatalf("after %s the stuck services are %s, want s7 within %s", took, f.stuckServices(), c.within)
				}
				if took := f.playUntil(4*time.Minute, broken, func() bool { return f.stuckServices() != "[s7]" || f.Failures(f.now).All != nil }); took <= 4*time.Minute {
					t.Errorf("%s later the failures are %+v, want s7 alone throughout", took, f.Failures(f.now))
				}
				if took := f.playUntil(time.Minute, fast, f.isWell); took > time.Minute || len(f.failures.streaks) > 0 {
					t.Errorf("a period after the repair, the failures are %+v", f.Failures(f.now))
				}
			})
		}
	}
}

// With so few events, nothing else passes for half a minute.
func TestQuietCatalogNamesTheServiceToo(t *testing.T) {
	for name, c := range waysToFail {
		t.Run(name, func(t *testing.T) {
			f, broken := settled(2), fast.except("s1", c.sink)
			f.playUntilSent("s1", broken)
			if took := f.playUntil(time.Minute, broken, func() bool { return !f.isWell() }); took > shownWithin || !slices.Contains(f.Failures(f.now).Waiting, "s1") {
				t.Errorf("after %s the failures are %+v, want s1 named", took, f.Failures(f.now))
			}
			if f.play(time.Minute, broken); f.stuckServices() != "[s1]" {
				t.Errorf("once others have passed, the stuck services are %s, want s1", f.stuckServices())
			}
		})
	}
}

func TestListingsAndNotificationsThatFailAlone(t *testing.T) {
	for name, c := range waysToFail {
		for subject, cause := range map[string]func(Failures) error{
			"":    func(found Failures) error { return found.Listings },
			"key": func(found Failures) error { return found.Notifications },
		} {
			t.Run(name+"/"+subject, func(t *testing.T) {
				f, broken := settled(100), fast.except(subject, c.sink)
				f.Notify(f.now, Notification{Type: events.TypeKeyPut, Subject: "key"})
				f.playUntilSent(subject, broken)
				if took := f.playUntil(time.Minute, broken, func() bool { return cause(f.Failures(f.now)) != nil }); took > c.within {
					t.Fatalf("after %s the failures are %+v", took, f.Failures(f.now))
				}
				f.Notify(f.now, Notification{Type: events.TypeKeyPut, Subject: "other"})
				if took := f.playUntil(2*time.Minute, broken, f.isWell); took <= 2*time.Minute {
					t.Errorf("it ended after %s, with nothing mended", took)
				}
				if f.playUntil(time.Minute, fast, f.isWell); !f.isWell() {
					t.Errorf("a period after the repair, the failures are %+v", f.Failures(f.now))
				}
			})
		}
	}
}

func TestOutageBlamesNoService(t *testing.T) {
	for name, down := range map[string]sink{"fails": answers(time.Millisecond, failed), "hangs": hangs} {
		t.Run(name, func(t *testing.T) {
			f := settled(500)
			blamed := func() bool { return f.stuckServices() != "[]" }
			if took := f.playUntil(time.Minute, down, func() bool { return f.Failures(f.now).All != nil }); took > shownWithin {
				t.Errorf("the outage showed after %s", took)
			}
			if f.playUntil(3*time.Minute, down, blamed); blamed() {
				t.Fatalf("the outage is blamed on %s", f.stuckServices())
			}
			if f.playUntil(25*time.Second, answers(50*time.Millisecond, delivered), blamed); !f.isWell() || len(f.failures.streaks) > 0 {
				t.Errorf("after it, the failures are %+v, want all resent", f.Failures(f.now))
			}
		})
	}
}

func TestSingleFailureIsMendedAndNotShown(t *testing.T) {
	f := settled(100)
	f.playUntilSent("s7", fast.except("s7", answers(time.Millisecond, failed)))
	if _, resent := firstDeliveries(f.play(2*time.Second, fast))["s7"]; !resent {
		t.Error("the failed resync wasn't sent again")
	}
	if f.playUntil(time.Minute, fast, func() bool { return !f.isWell() }); !f.isWell() {
		t.Errorf("the failures are %+v", f.Failures(f.now))
	}
}

func TestFailingResyncsAreRetriedOnlyAFewTimes(t *testing.T) {
	f := settled(100)
	all := f.play(10*time.Minute, fast.except("s7", answers(time.Millisecond, failed)))
	if sends := len(slices.DeleteFunc(all, func(a attempt) bool { return a.subject != "s7" })); sends != 10+maxStateRetries {
		t.Errorf("%d sends, want one a period and %d retries", sends, maxStateRetries)
	}
}

func TestFailureOfAnOlderStateIsIgnored(t *testing.T) {
	f := settled(1)
	f.set("s0", "b")
	older := f.take()[0]
	f.set("s0", "c")
	f.Done(f.now, f.take()[0], delivered)
	if f.Done(f.now, older, refused); !f.isWell() {
		t.Errorf("the failures are %+v", f.Failures(f.now))
	}
}

func TestRetryAfterIsShownThoughOthersGetThrough(t *testing.T) {
	f := settled(100)
	f.change(2, "b")
	f.play(5*time.Second, fast.except("s0", answers(0, Result{Outcome: Overloaded, Err: errSink, RetryAfter: time.Minute})))
	if found := f.Failures(f.now); found.All == nil {
		t.Errorf("during the pause the failures are %+v", found)
	}
	if f.play(time.Minute, fast); !f.isWell() {
		t.Errorf("after the pause the failures are %+v", f.Failures(f.now))
	}
}

func TestBacklogIsShown(t *testing.T) {
	f, slow := settled(2000), answers(2*time.Second, delivered)
	f.change(2000, "b")
	if took := f.playUntil(time.Minute, slow, func() bool { return f.Failures(f.now).Slow }); took > shownWithin || len(f.Failures(f.now).Waiting) == 0 {
		t.Errorf("after %s the failures are %+v, want the late services", took, f.Failures(f.now))
	}
	if f.play(5*time.Second, fast); !f.isWell() {
		t.Errorf("with a fast sink, the failures are %+v", f.Failures(f.now))
	}
}
