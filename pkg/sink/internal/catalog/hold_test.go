package catalog

import (
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// fill registers so many services, and lists them.
func (f *fixture) fill(size int) {
	f.catalog.Size = size
	for _, name := range names(size) {
		f.apply(f.state(name, "a"))
	}
	f.list(size)
}

func (f *fixture) list(size int) {
	f.catalog.Size = size
	f.apply(f.listing(names(size)...))
}

// shrink deregisters services one after the other.
func (f *fixture) shrink(size int, pause time.Duration) {
	for f.catalog.Size > size {
		f.catalog.Size--
		f.apply(f.state(names(f.catalog.Size + 1)[f.catalog.Size], ""))
		f.wait(pause)
	}
}

func TestHold(t *testing.T) {
	release := func(f *fixture, value string) {
		f.annotate(value)
		f.wait(time.Second)
	}
	pause := func(f *fixture, span time.Duration) {
		f.SetPaused(f.now, true)
		f.wait(span)
		f.SetPaused(f.now, false)
	}
	for _, test := range []struct {
		name         string
		size         int
		then         func(f *fixture)
		routed, held int
	}{
		{"a wipe", 40, func(f *fixture) { f.list(0) }, 40, 40},
		{"half", 40, func(f *fixture) { f.list(20) }, 20, 0},
		{"over half", 40, func(f *fixture) { f.list(19) }, 40, 21},
		{"nine services", 9, func(f *fixture) { f.list(0) }, 0, 0},
		{"ten services", 10, func(f *fixture) { f.list(0) }, 10, 10},
		{"one by one", 40, func(f *fixture) { f.shrink(0, 5*time.Second) }, 20, 20},
		{"one by one over hours", 40, func(f *fixture) { f.shrink(0, 5*time.Minute) }, 0, 0},
		{"a new filter that keeps most", 40, func(f *fixture) {
			f.catalog.Filter = "most"
			f.list(30)
		}, 30, 0},
		{"a new filter that keeps few", 40, func(f *fixture) {
			f.catalog.Filter = "few"
			f.list(2)
		}, 40, 38},
		{"a typo in a small catalog", 3, func(f *fixture) {
			f.catalog.Filter = "typo"
			f.list(0)
		}, 3, 3},
		{"a small catalog that is narrowed", 3, func(f *fixture) {
			f.catalog.Filter = "one"
			f.list(1)
		}, 1, 0},
		{"a typo that is corrected", 40, func(f *fixture) {
			f.catalog.Filter = "typo"
			f.list(0)
			f.catalog.Filter = "all"
			f.fill(40)
		}, 40, 0},
		{"a new filter during a hold", 40, func(f *fixture) {
			f.list(2)
			f.list(2)
			f.catalog.Filter = "few"
			f.list(1)
		}, 39, 38},
		{"a new filter that selects as many others", 40, func(f *fixture) {
			f.catalog.Filter = "others"
			f.apply(f.listing(group("other", 40)...))
		}, 40, 40},
		{"another datacenter with as many others", 40, func(f *fixture) {
			listing := f.listing(group("other", 40)...)
			listing.Listing.Datacenter = "west"
			f.apply(listing)
		}, 40, 40},
		{"a wipe after a long silence", 40, func(f *fixture) {
			f.wait(time.Hour)
			f.list(0)
		}, 40, 40},
		{"services that a new adapter has yet to read", 20, func(f *fixture) {
			f.catalog.Size = 1000
			f.catalog.Unread = 999
			f.apply(f.state("s00", "a"))
			f.catalog.Unread = 0
			f.list(19)
		}, 19, 0},
		{"a pause stops the clock", 40, func(f *fixture) {
			f.list(1)
			f.wait(time.Minute)
			pause(f, time.Hour)
			f.wait(13 * time.Minute)
		}, 40, 39},
		{"and no longer than it lasts", 40, func(f *fixture) {
			f.list(1)
			f.wait(time.Minute)
			pause(f, time.Hour)
			f.wait(14 * time.Minute)
		}, 1, 0},
		{"a wipe and a restart in a pause", 40, func(f *fixture) {
			f.SetPaused(f.now, true)
			f.list(1)
			f.wait(time.Hour)
			f.restart()
			f.SetPaused(f.now, false)
			f.list(1)
			f.wait(14 * time.Minute)
		}, 40, 39},
		{"the annotation in a pause", 40, func(f *fixture) {
			f.list(1)
			f.SetPaused(f.now, true)
			release(f, "1")
		}, 1, 0},
		{"just before the timeout", 40, func(f *fixture) {
			f.list(1)
			f.wait(15*time.Minute - time.Second)
			f.list(1)
		}, 40, 39},
		{"the timeout", 40, func(f *fixture) {
			f.list(1)
			f.wait(15 * time.Minute)
		}, 1, 0},
		{"the annotation", 40, func(f *fixture) {
			f.list(1)
			release(f, "1")
		}, 1, 0},
		{"an annotation from before", 40, func(f *fixture) {
			release(f, "1")
			f.list(1)
			release(f, "1")
		}, 40, 39},
		{"the annotation taken off", 40, func(f *fixture) {
			release(f, "1")
			f.list(1)
			release(f, "")
		}, 40, 39},

		{"a recovery that is under way", 40, func(f *fixture) {
			f.list(0)
			f.fill(30)
		}, 40, 10},
		{"a recovery that has ended", 40, func(f *fixture) {
			f.list(0)
			f.fill(30)
			f.list(30)
		}, 30, 0},
		{"too small a recovery", 40, func(f *fixture) {
			f.list(0)
			f.fill(10)
			f.list(10)
		}, 40, 30},
		{"a recovery's first event removes nothing", 40, func(f *fixture) {
			f.list(0)
			f.catalog.Size = 40
			f.apply(f.state("s00", "a"))
			f.wait(time.Second)
		}, 40, 39},
		{"a recovery known only from a listing", 40, func(f *fixture) {
			f.list(0)
			f.list(40)
			f.wait(time.Hour)
		}, 40, 0},
		{"a second wipe gets its own time", 40, func(f *fixture) {
			f.list(0)
			f.wait(14 * time.Minute)
			f.fill(40)
			f.list(0)
			f.wait(14 * time.Minute)
		}, 40, 40},
		{"a late removal from the start of a wipe", 40, func(f *fixture) {
			f.catalog.Size = 39
			late := f.state("s39", "")
			f.catalog.Size = 0
			f.apply(f.state("s00", ""))
			f.apply(late)
		}, 40, 2},

		{"a wipe while the sink was down", 40, func(f *fixture) {
			f.restart()
			f.list(0)
		}, 40, 40},
		{"a new filter while the sink was down", 40, func(f *fixture) {
			f.restart()
			f.catalog.Filter = "few"
			f.list(2)
		}, 40, 38},
		{"a wipe while a sink was made again", 40, func(f *fixture) {
			f.Catalog = New(Checkpoint{})
			f.annotate("")
			for _, name := range names(40) {
				f.Restore(east, name, true)
			}
			f.list(0)
		}, 40, 40},
		{"a listing that names held services for a moment", 40, func(f *fixture) {
			f.catalog.Filter = "typo"
			f.list(2)
			f.list(2)
			f.apply(f.listing(names(10)...))
			f.list(2)
		}, 40, 38},
		{"a restart, and then a listing of services that can't be read", 40, func(f *fixture) {
			f.list(0)
			f.restart()
			f.catalog.Unread = 40
			f.list(40)
			f.catalog.Unread = 0
			f.list(0)
		}, 40, 40},
		{"a restart where most of the held services have no endpoints", 40, func(f *fixture) {
			f.list(0)
			f.Catalog = New(f.Checkpoint())
			f.annotate("")
			for _, name := range names(10) {
				f.Restore(east, name, true)
			}
			f.list(0)
			f.list(0)
		}, 10, 10},
		{"a restart keeps the hold", 40, func(f *fixture) {
			f.list(0)
			f.wait(10 * time.Minute)
			f.restart()
			f.list(0)
		}, 40, 40},
		{"a restart keeps the deadline", 40, func(f *fixture) {
			f.list(0)
			f.wait(10 * time.Minute)
			f.restart()
			f.list(0)
			f.wait(5 * time.Minute)
		}, 0, 0},
		{"the annotation right after a restart", 40, func(f *fixture) {
			f.list(0)
			f.restart()
			release(f, "1")
			f.list(0)
		}, 0, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.fill(test.size)
			test.then(f)
			status := f.Sources(f.now)[0]
			routed := len(f.routed())
			held := int(status.HeldRemovals)
			if routed != test.routed || held != test.held {
				t.Errorf("%d routed and %d held, want %d and %d", routed, held, test.routed, test.held)
			}
			if (status.HeldUntil != nil) != (test.held > 0) {
				t.Errorf("held until %v, with %d held", status.HeldUntil, test.held)
			}
		})
	}
}

func TestHealthIsNeverHeld(t *testing.T) {
	f := newFixture(t)
	f.fill(40)
	f.list(15)
	for _, name := range names(15) {
		failing := f.state(name, "a")
		failing.Service.Instances[0].Health = events.Critical
		if changed := f.apply(failing).Changed; len(changed) != 1 || f.Views(name)[0].Instances[0].Health != events.Critical {
			t.Errorf("%s: %v changed, and the view is %v", name, changed, f.Views(name))
		}
	}
	if status := f.Sources(f.now)[0]; status.HeldRemovals != 25 || !status.HeldUntil.Time.Equal(start.Add(15*time.Minute)) {
		t.Errorf("%d held until %v, want 25 for 15 minutes", status.HeldRemovals, status.HeldUntil)
	}
}

func TestAPauseStopsTheGracePeriod(t *testing.T) {
	f := newFixture(t)
	f.fill(2)
	f.list(1)
	f.wait(4 * time.Minute)
	f.SetPaused(f.now, true)
	f.list(0)
	f.wait(time.Hour)
	f.SetPaused(f.now, false)
	for _, step := range []struct {
		wait  time.Duration
		ended []string
	}{{59 * time.Second, nil}, {time.Second, []string{"s01"}}, {239 * time.Second, nil}, {time.Second, []string{"s00"}}} {
		if ended := f.wait(step.wait); !slices.Equal(ended, step.ended) {
			t.Errorf("after %s more the grace period of %v has ended, want that of %v", step.wait, ended, step.ended)
		}
	}
}
