package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const east = "mesh/east"

var (
	start  = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	policy = sinks.IstioSinkSpec{}.WithDefaults().Removal
)

// fixture is a catalog with one source, whose events it numbers.
type fixture struct {
	*Catalog
	t        *testing.T
	now      time.Time
	sequence events.Sequence
	catalog  events.Catalog
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Catalog: New(Checkpoint{}), t: t, now: start, catalog: events.Catalog{Filter: "all"}}
	f.annotate("")
	return f
}

func (f *fixture) annotate(release string) { f.Configure(f.now, []string{east}, policy, release) }

func (f *fixture) next() events.Sequence {
	f.sequence = f.sequence.Next(f.now)
	return f.sequence
}

// state makes an event with one instance of that ID, or with none.
func (f *fixture) state(service, id string) events.Update {
	s := &events.Service{Name: service, Catalog: f.catalog}
	if id != "" {
		s.Instances = []events.Instance{{ID: id, Health: events.Passing}}
	}
	return events.Update{Sequence: f.next(), Service: s}
}

func (f *fixture) listing(services ...string) events.Update {
	return events.Update{Sequence: f.next(), Listing: &events.Listing{Services: services, ResyncSeconds: 60, Catalog: f.catalog}}
}

func (f *fixture) apply(update events.Update) Outcome { return f.Apply(f.now, east, update) }

func (f *fixture) wait(span time.Duration) (changed []string) {
	for end := f.now.Add(span); f.now.Before(end); {
		f.now = f.now.Add(time.Second)
		changed = append(changed, f.Tick(f.now)...)
	}
	return changed
}

func (f *fixture) instanceOf(service string) string {
	if views := f.Views(service); len(views) > 0 && len(views[0].Instances) > 0 {
		return views[0].Instances[0].ID
	}
	return ""
}

// routed names the services whose endpoints stay in the mesh.
func (f *fixture) routed() []string {
	return slices.DeleteFunc(f.Services(), func(name string) bool { return f.instanceOf(name) == "" && !f.Views(name)[0].Restored })
}

func (f *fixture) restart() {
	var checkpoint Checkpoint
	saved, _ := json.Marshal(f.Checkpoint())
	if err := json.Unmarshal(saved, &checkpoint); err != nil {
		f.t.Fatal(err)
	}
	routed := f.routed()
	f.Catalog = New(checkpoint)
	f.annotate(checkpoint.Release)
	for _, service := range routed {
		f.Restore(east, service, true)
	}
}

func names(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("s%02d", i))
	}
	return names
}

func TestWatermarks(t *testing.T) {
	// Events are made in the order given: an instance ID of web, "" for its removal, or a listing.
	const (
		lacks = "a listing without web"
		lists = "a listing with web"
		other = "another service"
	)
	for _, test := range []struct {
		name    string
		made    []string
		arrival []int
		want    string
		stale   int
	}{
		{"in order", []string{"a", "b"}, []int{0, 1}, "b", 0},
		{"reordered", []string{"a", "b"}, []int{1, 0}, "b", 1},
		{"duplicate", []string{"a"}, []int{0, 0}, "a", 1},
		{"state after its removal", []string{"a", ""}, []int{1, 0}, "", 1},
		{"removal after a return", []string{"a", "", "b"}, []int{0, 2, 1}, "b", 1},
		{"each service has its own", []string{"a", other}, []int{1, 0}, "a", 0},
		{"a listing prunes", []string{"a", lacks}, []int{0, 1}, "", 0},
		{"a listing bars what it lacks", []string{"a", lacks}, []int{1, 0}, "", 1},
		{"a listing doesn't bar what it names", []string{"a", lists}, []int{1, 0}, "a", 0},
		{"a late listing prunes nothing newer", []string{lacks, "a"}, []int{1, 0}, "a", 0},
		{"a listing's bar outlives it", []string{"a", lacks, lists}, []int{1, 2, 0}, "", 1},
		{"an older listing is stale", []string{"a", lacks, lists}, []int{0, 2, 1}, "a", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			var updates []events.Update
			for _, what := range test.made {
				switch what {
				case lacks:
					updates = append(updates, f.listing())
				case lists:
					updates = append(updates, f.listing("web"))
				case other:
					updates = append(updates, f.state("db", "x"))
				default:
					updates = append(updates, f.state("web", what))
				}
			}
			stale := 0
			for _, i := range test.arrival {
				if f.apply(updates[i]).Stale {
					stale++
				}
			}
			if got := f.instanceOf("web"); got != test.want || stale != test.stale {
				t.Errorf("web has %q after %d stale events, want %q after %d", got, stale, test.want, test.stale)
			}
		})
	}
}

func TestRepeatChangesNothing(t *testing.T) {
	f := newFixture(t)
	if changed := f.apply(f.state("web", "a")).Changed; !slices.Equal(changed, []string{"web"}) {
		t.Fatalf("the first event changed %v, want web", changed)
	}
	if outcome := f.apply(f.state("web", "a")); outcome.Stale || outcome.Changed != nil {
		t.Errorf("got %+v, want news that changes nothing", outcome)
	}
}

func TestCheckpointBarsOlderEvents(t *testing.T) {
	f := newFixture(t)
	removal := f.state("web", "")
	f.apply(f.state("web", "a"))
	f.restart()
	if !f.apply(removal).Stale || len(f.routed()) != 1 {
		t.Errorf("a removal from before the checkpoint was obeyed: %v are routed", f.routed())
	}
	if f.apply(f.state("web", "")).Stale || len(f.routed()) != 0 {
		t.Errorf("a removal from after the checkpoint was not obeyed: %v are routed", f.routed())
	}
}

func TestGracePeriodAndForgetting(t *testing.T) {
	f := newFixture(t)
	f.apply(f.state("web", "a"))
	f.apply(f.state("web", ""))
	if changed := f.wait(5*time.Minute - time.Second); changed != nil || len(f.Views("web")) != 1 || f.instanceOf("web") != "" {
		t.Fatalf("within the grace period %v changed, and the views are %v", changed, f.Views("web"))
	}
	f.apply(f.state("web", "")) // A repeat must not start it anew.
	if changed := f.wait(time.Second); !slices.Equal(changed, []string{"web"}) || f.Views("web") != nil {
		t.Fatalf("at its end %v changed, and the views are %v", changed, f.Views("web"))
	}
	for len(f.sources[east].records) > 0 && f.now.Before(start.Add(time.Hour)) {
		f.wait(time.Second)
	}
	if left := len(f.sources[east].records); left > 0 || CheckTime(f.now, f.sequence) == nil {
		t.Errorf("%d records are left at %s: a watermark must go once its events are too old, and no sooner", left, f.now)
	}
}

func TestReturnWithinGracePeriod(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"a", "", "b"} {
		f.apply(f.state("web", id))
		if f.instanceOf("web") != id {
			t.Fatalf("web has %q, want %q", f.instanceOf("web"), id)
		}
	}
	if changed := f.wait(time.Hour); changed != nil || f.instanceOf("web") != "b" {
		t.Errorf("%v changed, and web has %q", changed, f.instanceOf("web"))
	}
}

func TestCheckTime(t *testing.T) {
	for offset, refused := range map[time.Duration]bool{
		0: false, 10 * time.Minute: false, -10 * time.Minute: false, 10*time.Minute + 1: true, -10*time.Minute - 1: true,
	} {
		if err := CheckTime(start, events.SequenceAt(start.Add(offset))); (err != nil) != refused {
			t.Errorf("%s from the clock: got %v, want refused %t", offset, err, refused)
		}
	}
}

func TestSourceState(t *testing.T) {
	f := newFixture(t)
	for _, step := range []struct {
		name string
		do   func()
		want sinks.SourceState
	}{
		{"a state is no listing", func() { f.apply(f.state("web", "a")) }, sinks.SourceWaiting},
		{"a listing", func() { f.apply(f.listing("web")) }, sinks.SourceHeard},
		{"three periods", func() { f.wait(3 * time.Minute) }, sinks.SourceHeard},
		{"a second more", func() { f.wait(time.Second) }, sinks.SourceSilent},
		{"an hour", func() { f.wait(time.Hour) }, sinks.SourceSilent},
	} {
		step.do()
		if got := f.Sources(f.now)[0].State; got != step.want || f.instanceOf("web") != "a" {
			t.Errorf("%s: %s with %q, want %s with the instance", step.name, got, f.instanceOf("web"), step.want)
		}
	}
}

func TestAServiceThatTheSourceLeavesOutHasNoGracePeriod(t *testing.T) {
	f := newFixture(t)
	f.catalog.Size = 1
	for _, service := range []string{"excluded", "redeployed"} {
		f.apply(f.state(service, "a"))
	}
	f.catalog.Filter = "narrower"
	f.apply(f.state("redeployed", "a"))
	if changed := f.apply(f.listing("redeployed")).Changed; !slices.Equal(changed, []string{"excluded"}) || len(f.Views("excluded")) > 0 {
		t.Errorf("%q have changed, and the excluded service has the views %v", changed, f.Views("excluded"))
	}
	f.apply(f.state("redeployed", ""))
	if len(f.Views("redeployed")) != 1 {
		t.Error("a service that is deregistered under the new selection has no grace period either")
	}
	f.catalog.Filter = "narrower still"
	f.apply(f.listing())
	if len(f.Views("redeployed")) != 1 {
		t.Error("a change of the selection has ended the grace period of a service that had left before")
	}
}
