package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// consul is a catalog of named services, which tells the fixture of each change.
type consul struct {
	*fixture
	registered sets.Set[string]
}

func group(prefix string, count int) (services []string) {
	for i := range count {
		services = append(services, fmt.Sprint(prefix, i))
	}
	return services
}

func (c consul) register(services ...string) {
	for _, name := range services {
		c.catalog.Size = c.registered.Insert(name).Len()
		c.apply(c.state(name, "a"))
	}
}

func (c consul) deregister(services ...string) {
	for _, name := range services {
		c.now = c.now.Add(10 * time.Millisecond)
		c.catalog.Size = c.registered.Delete(name).Len()
		c.apply(c.state(name, ""))
	}
}

// lose deregisters services, and their events are lost.
func (c consul) lose(services ...string) { c.catalog.Size = c.registered.Delete(services...).Len() }

func (c consul) relist() { c.apply(c.listing(sets.List(c.registered)...)) }

// settle sends the two listings that show a hold to be unchanged.
func (c consul) settle() {
	c.relist()
	c.relist()
}

// kept names the services that are routed although they have left.
func (c consul) kept() []string { return sets.List(sets.New(c.routed()...).Difference(c.registered)) }

func TestHoldKeepsOnlyItsMassRemoval(t *testing.T) {
	steady := group("steady", 10)
	batch := group("batch", 30)
	second := group("second", 40)
	// The first 20 leave before the threshold is reached.
	end := func(c consul) {
		c.deregister(batch...)
		c.settle()
	}
	held := batch[20:]
	for _, test := range []struct {
		name string
		then func(consul)
		kept []string
	}{
		{"a steady service leaves", func(c consul) {
			end(c)
			c.deregister(steady[0])
		}, held},
		{"its event is lost", func(c consul) {
			end(c)
			c.lose(steady[0])
		}, held},
		{"it leaves before the hold is seen to be unchanged", func(c consul) {
			c.deregister(batch...)
			c.relist()
			c.deregister(steady[0])
		}, slices.Concat(held, steady[:1])},
		{"an earlier removal is no part of it", func(c consul) {
			c.deregister(steady[1])
			c.wait(time.Minute)
			c.lose(batch...)
			c.settle()
			c.deregister(steady[0])
		}, batch},
		{"short jobs come and go from the first moment", func(c consul) {
			c.deregister(batch...)
			for _, job := range group("job", 200) {
				c.register(job)
				c.deregister(job)
			}
			c.settle()
			c.deregister(steady[0])
		}, held},
		{"new services are no recovery", func(c consul) {
			end(c)
			c.register(second...)
			c.settle()
		}, held},
		{"the services that left are", func(c consul) {
			end(c)
			c.register(held[:6]...)
			c.settle()
		}, nil},
		{"a second mass removal", func(c consul) {
			end(c)
			c.register(second...)
			c.deregister(second...)
		}, slices.Concat(held, second[25:])},
		{"a wipe of what is left", func(c consul) {
			end(c)
			c.lose(steady...)
		}, slices.Concat(held, steady)},
		{"each has its own deadline", func(c consul) {
			end(c)
			c.wait(10 * time.Minute)
			c.lose(steady...)
			c.relist()
			c.wait(10 * time.Minute)
		}, steady},
		{"a removal in waves", func(c consul) {
			for wave := range slices.Chunk(batch, 5) {
				c.deregister(wave...)
				c.wait(10 * time.Second)
			}
		}, held},
		{"a removal with uneven pauses", func(c consul) {
			for i, name := range batch {
				c.deregister(name)
				c.wait([]time.Duration{time.Second, time.Second, 6 * time.Second}[i%3])
			}
		}, held},
		{"a slow removal ends too", func(c consul) {
			for _, name := range batch {
				c.deregister(name)
				c.wait(5 * time.Second)
			}
			c.settle()
			c.deregister(steady[0])
		}, held},
		{"a listing that trails the size is no recovery", func(c consul) {
			c.lose(batch...)
			c.deregister(batch[0])
			c.wait(2 * time.Second)
			c.apply(c.listing(slices.Concat(steady, batch[1:])...))
		}, batch},
		{"a recovery after a restart", func(c consul) {
			end(c)
			c.restart()
			c.register(batch[20:]...)
		}, nil},
		{"a restart during two holds", func(c consul) {
			end(c)
			c.register(second...)
			c.deregister(second...)
			c.restart()
			c.register(second...)
		}, held},
		{"the events trail the catalog's size", func(c consul) {
			c.lose(batch...)
			for _, name := range batch {
				c.deregister(name)
				c.wait(5 * time.Second)
			}
			c.settle()
			c.deregister(steady[0])
		}, batch},
		{"a listing makes up for lost events", func(c consul) {
			c.lose(batch...)
			c.deregister(batch[0])
			c.settle()
			c.deregister(steady[0])
		}, batch},
		{"a restart", func(c consul) {
			end(c)
			c.deregister(steady[0])
			c.restart()
			c.relist()
		}, held},
		{"two restarts", func(c consul) {
			end(c)
			c.restart()
			c.restart()
			c.relist()
		}, held},
		{"a restart among new services", func(c consul) {
			end(c)
			c.register(second...)
			c.restart()
			c.relist()
		}, held},
		{"a steady service leaves after a restart", func(c consul) {
			end(c)
			c.restart()
			c.settle()
			c.deregister(steady[0])
		}, held},
		{"repeats after a restart, in a catalog with services that have no objects", func(c consul) {
			c.registered.Insert("excluded", "portless")
			c.lose(batch...)
			c.relist()
			c.restart()
			c.deregister(batch[:5]...)
			c.wait(2 * time.Second)
			c.deregister(batch[5:]...)
			c.settle()
			c.deregister(steady[0])
		}, batch},
		{"a restart in the middle", func(c consul) {
			c.deregister(batch[:25]...)
			c.restart()
			c.deregister(batch[25:]...)
		}, held},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := consul{newFixture(t), sets.New[string]()}
			c.register(slices.Concat(steady, batch)...)
			c.relist()
			test.then(c)
			c.relist()
			want := slices.Sorted(slices.Values(test.kept))
			if status := c.Sources(c.now)[0]; !slices.Equal(c.kept(), want) || int(status.HeldRemovals) != len(want) {
				t.Errorf("%d are held and %d kept, want %d: %.200s", status.HeldRemovals, len(c.kept()), len(want), fmt.Sprint(c.kept()))
			}
			c.wait(15 * time.Minute)
			if len(c.kept()) > 0 {
				t.Errorf("%v are kept beyond the timeout", c.kept())
			}
		})
	}
}

func TestJobsThatReplaceEachOtherAreNoMassRemoval(t *testing.T) {
	c := consul{newFixture(t), sets.New[string]()}
	first := group("first", 8)
	second := group("second", 8)
	c.register(slices.Concat(group("steady", 4), first)...)
	c.relist()
	c.lose(first...)
	c.register(second...)
	c.relist()
	c.wait(time.Minute)
	c.deregister(second...)
	if kept := c.kept(); len(kept) > 0 {
		t.Errorf("%v are held", kept)
	}
}

func TestEarlierFormatsOfTheCheckpointKeepTheirHold(t *testing.T) {
	for format, stored := range map[int]string{
		1: `{"sources":{"mesh/east":{"sequence":"1","filter":"all","heldSince":"2025-12-31T23:50:00Z"}}}`,
		2: `{"sources":{"mesh/east":{"sequence":"1","filter":"all","origin":{"datacenter":"east"},"heldSince":"2025-12-31T23:50:00Z",` +
			`"hold":{"kept":30,"size":10,"before":40,"last":"1","quiet":1000000000}}}}`,
	} {
		var checkpoint Checkpoint
		if err := json.Unmarshal([]byte(stored), &checkpoint); err != nil {
			t.Fatal(err)
		}
		f := newFixture(t)
		f.Catalog = New(checkpoint)
		f.annotate("")
		for _, name := range names(40) {
			f.Restore(east, name, true)
		}
		f.list(10)
		f.list(10)
		if status := f.Sources(f.now)[0]; status.HeldRemovals != 30 || !status.HeldUntil.Time.Equal(start.Add(5*time.Minute)) {
			t.Errorf("format %d: %d held until %v, want 30 for 5 more minutes", format, status.HeldRemovals, status.HeldUntil)
		}
	}
}
