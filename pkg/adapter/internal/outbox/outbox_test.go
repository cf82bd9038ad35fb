package outbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

var start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// fixture is an outbox with a clock, and a catalog of services that have one instance each.
type fixture struct {
	*Outbox
	now     time.Time
	catalog sets.Set[string]
	// underWay is what play has sent and not yet answered.
	underWay     []attempt
	mostUnderWay int
}

// newFixture gives an outbox that has read so many services, and has sent nothing.
func newFixture(services int) *fixture {
	f := &fixture{Outbox: New(Config{Resync: time.Minute, Random: func() float64 { return 0 }}), now: start, catalog: sets.New[string]()}
	for i := range services {
		f.catalog.Insert(fmt.Sprint("s", i))
	}
	f.List(f.now, f.catalog, f.now)
	for _, name := range sets.List(f.catalog) {
		f.Observe(f.now, name, State{Instances: instances("a")})
	}
	return f
}

func instances(ids ...string) (instances []events.Instance) {
	for _, id := range ids {
		instances = append(instances, events.Instance{ID: id, Health: events.Passing})
	}
	return instances
}

func (f *fixture) set(name string, ids ...string) {
	if f.catalog.Insert(name); len(ids) == 0 {
		f.catalog.Delete(name)
	}
	f.List(f.now, f.catalog, f.now)
	f.Observe(f.now, name, State{Instances: instances(ids...)})
}

// take gives all that may be sent now, and leaves it under way.
func (f *fixture) take() (messages []*Message) {
	for message, ok := f.Next(f.now); ok; message, ok = f.Next(f.now) {
		messages = append(messages, message)
	}
	return messages
}

type sent struct {
	*Message
	at time.Duration
}

// run answers each message at once, and moves the clock only as NextAt says.
func (f *fixture) run(span time.Duration, result Result) (all []sent) {
	began := f.now
	for {
		for message, ok := f.Next(f.now); ok; message, ok = f.Next(f.now) {
			all = append(all, sent{message, f.now.Sub(began)})
			f.Done(f.now, message, result)
		}
		at, ok := f.NextAt(f.now)
		if !ok || at.Sub(began) > span {
			f.now = began.Add(span)
			return all
		}
		f.now = at
	}
}

func only(eventType string, all []sent) []sent {
	return slices.DeleteFunc(slices.Clone(all), func(s sent) bool { return s.Envelope.Type != eventType })
}

func times(all []sent) string {
	var times []time.Duration
	for _, s := range all {
		times = append(times, s.at)
	}
	return fmt.Sprint(times)
}

func TestChanges(t *testing.T) {
	for _, test := range []struct {
		name   string
		before []string
		states [][]string // all observed before anything is sent
		want   []string
	}{
		{"new", nil, [][]string{{"a"}}, []string{"registered added:a"}},
		{"changed", []string{"a"}, [][]string{{"b"}}, []string{"updated removed:a added:b"}},
		{"gone", []string{"a"}, [][]string{{}}, []string{"deregistered removed:a"}},
		{"the same", []string{"a"}, [][]string{{"a"}}, nil},
		{"two in one", []string{"a"}, [][]string{{"a", "b"}, {"a", "b", "c"}}, []string{"updated added:b added:c"}},
		{"new and changed", nil, [][]string{{"a"}, {"b"}}, []string{"registered added:b"}},
		{"new and gone", nil, [][]string{{"a"}, {}}, []string{"deregistered removed:a"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(0)
			f.set("web", test.before...)
			f.run(0, delivered)
			for _, ids := range test.states {
				f.set("web", ids...)
			}
			var got []string
			for _, message := range f.take() {
				text := strings.TrimPrefix(message.Envelope.Type, events.TypePrefix+"service.")
				for _, change := range message.service.Changes {
					text += fmt.Sprintf(" %s:%s", change.Kind, change.ID)
				}
				got = append(got, text)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRetryKeepsItsIDUntilReplaced(t *testing.T) {
	f := newFixture(0)
	id := func(s sent) string {
		wrapped, err := s.Events("source", nil)
		if err != nil {
			t.Fatal(err)
		}
		return wrapped[0].ID()
	}
	f.set("web", "a")
	tries := only(events.TypeServiceRegistered, f.run(16*time.Second, failed))
	if got, want := times(tries), "[0s 250ms 750ms 1.75s 3.75s 7.75s 11.75s 15.75s]"; got != want {
		t.Errorf("tried at %s, want %s", got, want)
	}
	for _, try := range tries {
		if want := events.SequenceAt(start).String() + "-1"; id(try) != want {
			t.Errorf("the try at %s has the ID %s, want %s", try.at, id(try), want)
		}
	}
	f.set("web", "b")
	after := only(events.TypeServiceRegistered, f.run(time.Minute, delivered))
	if len(after) != 1 || id(after[0]) == id(tries[0]) || after[0].service.Instances[0].ID != "b" {
		t.Errorf("sent at %s, want the newer state alone, under a new ID", times(after))
	}
}

func TestHangingSinkLeavesRoomForChanges(t *testing.T) {
	f := newFixture(200)
	f.window.size, f.window.filledAt = maxWindow, f.now
	for i := range 100 {
		f.set(fmt.Sprint("s", i), "b")
		f.Notify(f.now, Notification{Type: events.TypeKeyPut})
	}
	for _, message := range f.take() {
		f.Done(f.now, message, failed)
	}
	f.now = f.now.Add(time.Second)
	var hanging [queueCount]int
	for _, message := range f.take() {
		if !message.patient {
			hanging[message.queue]++
		}
	}
	if want := [queueCount]int{notificationQueue: 16, retryQueue: 16, resyncQueue: 48}; hanging != want {
		t.Errorf("%v are under way beside the patient ones, want %v", hanging, want)
	}
	for i := range 200 {
		f.set(fmt.Sprint("s", i), "c")
	}
	changes := f.take()
	if len(changes) != 128 || slices.ContainsFunc(changes, func(m *Message) bool { return m.Envelope.Type != events.TypeServiceUpdated }) {
		t.Errorf("%d messages went out, want 128 changes", len(changes))
	}
}

func (f *fixture) held() int {
	held := len(f.services) + len(f.timeline) + len(f.failures.streaks) + len(f.failures.unproven)
	for _, q := range f.queues {
		held += len(q.waiting)
	}
	return held
}

func TestBrokerDownHoldsBoundedState(t *testing.T) {
	t.Run("one restless service", func(t *testing.T) {
		f := newFixture(0)
		for i := range 5000 {
			f.set("web", fmt.Sprint(i))
			f.run(300*time.Millisecond, failed)
		}
		if held := f.held(); held != 6 {
			t.Errorf("%d items are held, want the service, its retry, and its and the listings' failures", held)
		}
	})
	t.Run("services that come and go", func(t *testing.T) {
		f := newFixture(0)
		for i := range 200 {
			f.set(fmt.Sprint("job", i), "a")
			f.set(fmt.Sprint("job", i))
			f.run(10*time.Second, failed)
			if len(f.services) > 32 {
				t.Fatalf("%d services are held, want those of the last five minutes and one backoff", len(f.services))
			}
		}
		f.run(6*time.Minute, failed)
		if held, dropped := f.held(), f.TakeDropped(); held != 2 || dropped != 200 {
			t.Errorf("%d items are held and %d were dropped, want the listings' failure and 200", held, dropped)
		}
	})
}

func TestListingsAndWhatARemovalLeaves(t *testing.T) {
	f := newFixture(1)
	if got, want := times(only(events.TypeCatalogListed, f.run(150*time.Second, delivered))), "[0s 1s 3s 8s 23s 1m23s 2m23s]"; got != want {
		t.Errorf("listings at %s, want %s", got, want)
	}
	f.set("s0")
	all := f.run(2*time.Minute, delivered)
	if listings := only(events.TypeCatalogListed, all); len(listings) != 2 || len(listings[0].listing.Services) > 0 {
		t.Errorf("the listings are %+v, want two that repeat the removal", listings)
	}
	for i := 1; i < len(all); i++ {
		if before, after := all[i-1].Envelope.Sequence, all[i].Envelope.Sequence; after <= before {
			t.Errorf("the sequence went from %s to %s", before, after)
		}
	}
	if f.held() != 0 {
		t.Errorf("%d items are held", f.held())
	}
}

func TestResyncPacing(t *testing.T) {
	for services, wantPeriod := range map[int]time.Duration{1: time.Minute, 600: time.Minute, 10_000: 101 * time.Second} {
		f := newFixture(services)
		f.run(0, delivered) // The first states go out as fast as they are taken.
		repeats := only(events.TypeServiceSynced, f.run(4*time.Minute, delivered))
		for i := 100; i < len(repeats); i++ {
			if span := repeats[i].at - repeats[i-100].at; span <= time.Second {
				t.Fatalf("%d services: 100 repeats took %s", services, span)
			}
		}
		last, before := repeats[len(repeats)-1], repeats[len(repeats)-1-services]
		if period := last.at - before.at; last.of != before.of || period != wantPeriod {
			t.Errorf("%d services: %s came %s after %s, want the same service after %s", services, last.of.name, period, before.of.name, wantPeriod)
		}
	}
}

func TestWhatCannotBeReadIsNotResent(t *testing.T) {
	for _, test := range []struct {
		name             string
		then             func(f *fixture)
		repeated, listed string
	}{
		{"none", func(*fixture) {}, "s0 s1", "s0 s1"},
		{"of one service", func(f *fixture) { f.MarkUnreadable("s0") }, "s1", "s0 s1"},
		{"of Consul", func(f *fixture) { f.Suspend() }, "", ""},
		{"until each is read again", func(f *fixture) { f.Suspend(); f.set("s1", "a") }, "s1", "s0 s1"},
		{"an unread service is listed", func(f *fixture) { f.List(f.now, sets.New("s0", "s1", "s2"), f.now) }, "s0 s1", "s0 s1 s2"},
		{"a list alone removes nothing", func(f *fixture) { f.List(f.now, nil, f.now) }, "s0 s1", "s0 s1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(2)
			test.then(f)
			repeated, listed := sets.New[string](), sets.New[string]()
			for _, s := range f.run(2*time.Minute, delivered) {
				if s.listing != nil {
					listed.Insert(s.listing.Services...)
				} else if repeated.Insert(s.service.Name); len(s.service.Instances) == 0 {
					t.Errorf("%s was sent as gone", s.service.Name)
				}
			}
			got := []string{strings.Join(sets.List(repeated), " "), strings.Join(sets.List(listed), " ")}
			if diff := cmp.Diff([]string{test.repeated, test.listed}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNotificationBounds(t *testing.T) {
	for _, test := range []struct {
		name              string
		count, size, kept int
	}{
		{"by count", 10_005, 10, 10_000},
		{"by bytes", 300, 128 << 10, 256},
		{"too big for an event", 1, events.MaxDataBytes + 1, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			f, notification := newFixture(0), Notification{Type: events.TypeKeyPut, Data: make([]byte, test.size)}
			for range 2 { // The second time shows that delivery makes room again.
				for range test.count {
					f.Notify(f.now, notification)
				}
				kept := len(only(events.TypeKeyPut, f.run(0, delivered)))
				if dropped := f.TakeDropped(); kept != test.kept || dropped != test.count-test.kept {
					t.Errorf("%d sent and %d dropped, want %d of %d sent", kept, dropped, test.kept, test.count)
				}
			}
		})
	}
}

func TestFloorOrdersAnAdapterWhoseClockIsBehind(t *testing.T) {
	old := newFixture(100)
	floor := old.Reserve(old.now, 10*time.Second)
	all := old.run(10*time.Second, delivered)

	next := New(Config{Resync: time.Minute, Floor: floor})
	behind := start.Add(-5 * time.Minute)
	next.List(behind, nil, behind)
	first, _ := next.Next(behind)
	if last := all[len(all)-1]; first.Envelope.Sequence <= last.Envelope.Sequence {
		t.Errorf("the new adapter starts at %s, and the old one got to %s", first.Envelope.Sequence, last.Envelope.Sequence)
	}

	// While it is ahead of its clock, its sequences grow by their count and not with time.
	floor = next.Reserve(behind, 10*time.Second)
	next.Observe(behind, "web", State{Instances: instances("a")})
	if change, _ := next.Next(behind); floor <= change.Envelope.Sequence {
		t.Errorf("the new adapter reserves up to %s, and gets to %s", floor, change.Envelope.Sequence)
	}
}

func TestTheFirstListingWaitsForTheFirstReads(t *testing.T) {
	f := &fixture{Outbox: New(Config{Resync: time.Minute, Inherited: []string{"hidden", "gone"}, Random: func() float64 { return 0 }}), now: start}
	f.List(f.now, sets.New("web", "filtered", "failing"), f.now)
	f.Observe(f.now, "web", State{Instances: instances("a")})
	all := f.run(time.Minute, delivered)
	if len(only(events.TypeCatalogListed, all)) > 0 || all[0].service.Catalog != (events.Catalog{Size: 3, Unread: 2}) {
		t.Fatalf("with one service of three read, it has sent %+v", all)
	}
	f.Observe(f.now, "filtered", State{})
	f.Observe(f.now, "gone", State{})
	f.MarkUnreadable("failing")
	f.MarkUnreadable("hidden")
	listings := only(events.TypeCatalogListed, f.run(time.Millisecond, delivered))
	if len(listings) != 1 || !slices.Equal(listings[0].listing.Services, []string{"failing", "hidden", "web"}) {
		t.Errorf("the listings are %+v", listings)
	}
}

func TestNoListingIsMadeOfNamesThatMayBeIncomplete(t *testing.T) {
	f := newFixture(1)
	f.List(f.now, f.catalog, time.Time{})
	all := f.run(2*time.Minute, delivered)
	if len(only(events.TypeCatalogListed, all)) > 0 || len(only(events.TypeServiceSynced, all)) == 0 {
		t.Errorf("sent %+v, want resyncs alone", all)
	}
	f.List(f.now, f.catalog, f.now)
	if listings := only(events.TypeCatalogListed, f.run(0, delivered)); len(listings) != 1 {
		t.Errorf("%d listings followed the complete names, want one at once", len(listings))
	}
}
