package outbox

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// allDeliveredAfter fails the test unless so many services got through.
func allDeliveredAfter(t *testing.T, began time.Time, services int, all []attempt) time.Duration {
	t.Helper()
	first := firstDeliveries(all)
	if len(first) != services {
		t.Fatalf("%d of %d services got through, in %d sends", len(first), services, len(all))
	}
	return slices.MaxFunc(slices.Collect(maps.Values(first)), time.Time.Compare).Sub(began)
}

func (f *fixture) change(services int, id string) {
	for i := range services {
		f.Observe(f.now, fmt.Sprint("s", i), State{Instances: instances(id)})
	}
}

// busy serves one send at a time, also those that the sender has given up on.
func (f *fixture) busy(each time.Duration) sink {
	var free time.Time
	return func(*Message) (time.Duration, Result) {
		if free.Before(f.now) {
			free = f.now
		}
		free = free.Add(each)
		return free.Sub(f.now), delivered
	}
}

func TestFirstSyncAdaptsToTheSink(t *testing.T) {
	const services = 243
	for name, c := range map[string]struct {
		sink   func(*fixture) sink
		within time.Duration
	}{
		"fast":                   {func(*fixture) sink { return fast }, 20 * time.Millisecond},
		"slower than 3 s":        {func(*fixture) sink { return answers(5*time.Second, delivered) }, time.Minute},
		"close to the limit":     {func(*fixture) sink { return answers(18*time.Second, delivered) }, 4 * time.Minute},
		"ten events each second": {func(f *fixture) sink { return f.busy(100 * time.Millisecond) }, 40 * time.Second},
		"five events a second":   {func(f *fixture) sink { return f.busy(200 * time.Millisecond) }, 75 * time.Second},
		"two events a second":    {func(f *fixture) sink { return f.busy(500 * time.Millisecond) }, 3 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(services)
			took := allDeliveredAfter(t, start, services, f.play(10*time.Minute, c.sink(f)))
			if t.Logf("it took %s", took); took > c.within {
				t.Errorf("want at most %s", c.within)
			}
		})
	}
}

func TestWindowGrowsAndShrinks(t *testing.T) {
	for name, result := range map[string]Result{"timeout": timedOut, "overload": overloaded} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(1000)
			var rounds []int
			for _, result := range []Result{delivered, delivered, delivered, failed, result} {
				messages := slices.DeleteFunc(f.take(), func(m *Message) bool { return m.of == nil })
				rounds = append(rounds, len(messages))
				for _, message := range messages {
					f.Done(f.now, message, result)
				}
			}
			f.now = f.now.Add(overloadPause)
			if got, want := fmt.Sprint(append(rounds, len(f.take()))), "[4 8 16 32 32 4]"; got != want {
				t.Errorf("%s went at once, want %s", got, want)
			}
		})
	}
}

func TestBurstAfterQuietStartsSmall(t *testing.T) {
	f := settled(1000)
	f.change(200, "b")
	if changes := ofType(events.TypeServiceUpdated, f.play(0, fast)); len(changes) != minChangeWindow {
		t.Errorf("%d changes went at once, want %d", len(changes), minChangeWindow)
	}
}

// A Broker holds each request while anyone's subscriber does, although our sink has had the event.
func TestHangingTriggerHoldsNothingUp(t *testing.T) {
	for name, before := range map[string]sink{"that was fast": fast, "that was slow": answers(12*time.Second, delivered)} {
		t.Run(name, func(t *testing.T) {
			f := settled(900)
			f.play(time.Minute, before)
			f.play(time.Minute, hangs)
			f.change(100, "b")
			began := f.now
			changes := ofType(events.TypeServiceUpdated, f.play(2*time.Second, hangs))
			if len(changes) != 100 || changes[minChangeWindow-1].began != began {
				t.Fatalf("%d of 100 changes went within 2 s, want all, and the first %d at once", len(changes), minChangeWindow)
			}

			f.mostUnderWay = 0
			all := f.play(2*time.Minute, hangs)
			resent := map[string]bool{}
			for _, a := range ofType(events.TypeServiceSynced, all) {
				resent[a.subject] = true
			}
			if listings := len(ofType(events.TypeCatalogListed, all)); len(resent) != 900 || listings != 2 {
				t.Errorf("two periods had %d of 900 services and %d listings", len(resent), listings)
			}
			if limit := 128 + 1 + 16 + 48 + maxPatient; f.mostUnderWay > limit {
				t.Errorf("%d sends were under way, want at most %d", f.mostUnderWay, limit)
			}
		})
	}
}

// Knative's TLS dialer tries again and again, so a few dozen new connections at once are enough to finish none.
func TestDrowningSinkGetsTimeToRecover(t *testing.T) {
	for name, c := range map[string]struct {
		begin  func() *fixture
		within time.Duration
	}{
		"in a first sync": {func() *fixture { return newFixture(243) }, 15 * time.Second},
		"after a burst of changes": {func() *fixture {
			f := settled(243)
			f.change(243, "b")
			return f
		}, 3 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			f := c.begin()
			var dials []time.Time
			connections := 0
			handshakes := func(*Message) (time.Duration, Result) {
				dials = slices.DeleteFunc(dials, func(at time.Time) bool { return f.now.Sub(at) > 10*time.Second })
				if len(f.underWay) < connections && len(dials) <= 32 {
					return 100 * time.Millisecond, delivered
				}
				if dials = append(dials, f.now); len(dials) > 32 {
					connections = 0
					return hangs(nil)
				}
				connections++
				return 2 * time.Second, delivered
			}
			began := f.now
			took := allDeliveredAfter(t, began, 243, f.play(5*time.Minute, handshakes))
			if t.Logf("it took %s", took); took > c.within {
				t.Errorf("want at most %s", c.within)
			}
		})
	}
}

func TestSlowTriggerHoldsNoChangeUp(t *testing.T) {
	f, slow := settled(100), answers(12*time.Second, delivered)
	f.play(time.Minute, slow)
	f.change(48, "b")
	if changes := ofType(events.TypeServiceUpdated, f.play(2*time.Second, slow)); len(changes) != 48 {
		t.Errorf("%d of 48 changes went within 2 s", len(changes))
	}
}

func TestRetryAfterStopsAllSends(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{7 * time.Second: 7 * time.Second, time.Hour: time.Minute} {
		f := settled(100)
		f.set("web", "a")
		began := f.now
		f.play(0, answers(0, Result{Outcome: Overloaded, Err: errSink, RetryAfter: asked}))
		f.set("db", "a")
		f.Notify(f.now, Notification{Type: events.TypeKeyPut})
		if next := f.play(2*time.Minute, fast)[0]; next.began.Sub(began) != want || next.subject != "db" {
			t.Errorf("asked to wait %s, it sent %q after %s, want the new change after %s", asked, next.subject, next.began.Sub(began), want)
		}
	}
}

func TestOverloadSlowsSendsDown(t *testing.T) {
	f := newFixture(1000)
	if resyncs := ofType(events.TypeServiceSynced, f.play(10*time.Second, answers(time.Millisecond, overloaded))); len(resyncs) > 4*4*10 {
		t.Errorf("%d resyncs in 10 s, want at most 4 for each pause", len(resyncs))
	}
}

func TestPartsKeepWithinTheSinksMinute(t *testing.T) {
	resync := newFixture(1).take()[1]
	if got, want := fmt.Sprint(resync.Timeout(1), resync.Timeout(5), resync.Timeout(32)), "20s 9s 3s"; got != want {
		t.Errorf("the timeouts are %s, want %s", got, want)
	}
}
