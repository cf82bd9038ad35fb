package catalog

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// adapter repeats its services and its listing as the real one does, once a minute.
type adapter struct {
	*fixture
	services, round        []string
	gap                    time.Duration
	nextResync, nextListed time.Time
	// lost tells which events don't arrive. A listing has no name.
	lost func(name string) bool
	// accused has every service that was ever overdue.
	accused sets.Set[string]
}

func newAdapter(t *testing.T, size int) *adapter {
	a := &adapter{fixture: newFixture(t), services: names(size), lost: func(string) bool { return false }, accused: sets.New[string]()}
	a.run(2 * time.Minute)
	return a
}

func (a *adapter) overdue() []string { return a.Sources(a.now)[0].Overdue }

func (a *adapter) run(span time.Duration) {
	for end := a.now.Add(span); a.now.Before(end); a.now = a.now.Add(time.Second) {
		a.catalog.Size = len(a.services)
		if !a.now.Before(a.nextListed) {
			a.nextListed = a.now.Add(time.Minute)
			if !a.lost("") {
				a.apply(a.listing(a.services...))
			}
		}
		if a.now.Sub(a.nextResync) > time.Second {
			a.nextResync = a.now
		}
		for !a.now.Before(a.nextResync) {
			if len(a.round) == 0 {
				a.round = a.services
				a.gap = max(time.Minute/time.Duration(len(a.services)), resyncGap)
			}
			if name := a.round[0]; !a.lost(name) {
				a.apply(a.state(name, "a"))
			}
			a.nextResync = a.nextResync.Add(a.gap)
			a.round = a.round[1:]
		}
		if a.now.Unix()%int64(1+len(a.services)/500) == 0 { // Each pass over a big catalog is slow.
			a.look()
		}
	}
	a.look()
}

func (a *adapter) look() {
	a.Tick(a.now)
	a.accused.Insert(a.overdue()...)
}

func (a *adapter) loseAll(span time.Duration) {
	was := a.lost
	a.lost = func(string) bool { return true }
	a.run(span)
	a.lost = was
}

func TestOnlyALostServiceIsOverdue(t *testing.T) {
	for name, trouble := range map[string]func(a *adapter, span time.Duration){
		"the Broker is down": (*adapter).loseAll,
		"Consul is down":     func(a *adapter, span time.Duration) { a.wait(span) },
		"the sink restarts": func(a *adapter, span time.Duration) {
			a.loseAll(span)
			a.restart()
		},
		"the catalog grows": func(a *adapter, _ time.Duration) { a.services = append(group("new", 30), a.services...) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{1, 3, 12} {
				for span := time.Second; span < 200*time.Second; span += 23 * time.Second {
					for offset := time.Duration(0); offset < time.Minute; offset += 29 * time.Second {
						a := newAdapter(t, size)
						a.run(offset)
						trouble(a, span)
						a.run(4 * time.Minute)
						if len(a.accused) > 0 {
							t.Fatalf("%d services, for %s from %s: %v were overdue", size, span, offset, sets.List(a.accused))
						}
					}
				}
			}
		})
	}
}

func TestOverdue(t *testing.T) {
	for _, test := range []struct {
		name   string
		size   int
		lost   []string
		within time.Duration
	}{
		{"one of thirty", 30, []string{"s07"}, 145 * time.Second},
		{"all but the listings", 3, names(3), 3 * time.Minute},
		{"one of so many that rounds stretch", 16000, []string{"s15999"}, 370 * time.Second},
	} {
		t.Run(test.name, func(t *testing.T) {
			a := newAdapter(t, test.size)
			a.lost = func(name string) bool { return slices.Contains(test.lost, name) }
			a.run(test.within + time.Second)
			if !slices.Equal(a.overdue(), test.lost) {
				t.Errorf("%d are overdue, want %v", len(a.overdue()), test.lost)
			}
			a.loseAll(2 * time.Minute)
			a.run(time.Second)
			if !slices.Equal(a.overdue(), test.lost) {
				t.Errorf("after an outage %d are overdue, want %v still", len(a.overdue()), test.lost)
			}
			a.lost = func(string) bool { return false }
			a.run(3 * time.Minute)
			if len(a.overdue()) > 0 || len(a.accused) != len(test.lost) {
				t.Errorf("%d are overdue once their events come, and %d ever were", len(a.overdue()), len(a.accused))
			}
		})
	}
}

func TestAServiceThatLeavesIsOverdueNoLonger(t *testing.T) {
	a := newAdapter(t, 3)
	a.services = append(names(3), "never")
	a.lost = func(name string) bool { return name == "never" }
	a.run(4 * time.Minute)
	a.services = names(3)
	a.run(time.Minute)
	if !a.accused.Has("never") || len(a.overdue()) > 0 {
		t.Errorf("%v were overdue and %v are, want only the one never heard, and then none", sets.List(a.accused), a.overdue())
	}
}
