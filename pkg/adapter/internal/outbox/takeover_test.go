package outbox

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestAStandbyBeginsWithTheLatestChangesAndTellsNoNewsAgain(t *testing.T) {
	f := newFixture(100)
	for _, change := range [][]string{{"s70", "a", "b"}, {"s80"}, {"new", "a"}} {
		f.now = f.now.Add(100 * time.Millisecond)
		f.set(change[0], change[1:]...)
	}
	f.Notify(f.now, Notification{Type: events.TypeKeyPut, Subject: "key"})
	floor := events.SequenceAt(f.now.Add(time.Minute))
	f.RaiseFloor(floor)
	f.TakeOver(f.now)

	var subjects []string
	for _, m := range f.run(10*time.Second, delivered) {
		subjects = append(subjects, m.Envelope.Subject)
		if m.Envelope.Type != events.TypeServiceSynced || m.Envelope.Sequence <= floor {
			t.Fatalf("sent %+v, want only resyncs above %s", m.Envelope, floor)
		}
		if m.Envelope.Subject == "s80" && len(m.service.Instances) > 0 {
			t.Error("s80 is gone, and was sent with instances")
		}
	}
	if want := []string{"new", "s80", "s70"}; !slices.Equal(subjects[:3], want) {
		t.Errorf("began with %q, want %q", subjects[:3], want)
	}
	if slices.Sort(subjects); len(slices.Compact(subjects)) != 101 || f.Stats().Undelivered != 0 {
		t.Errorf("not every service was sent, or some change is left: %+v", f.Stats())
	}
	f.List(f.now, f.catalog, start)
	if listings := only(events.TypeCatalogListed, f.run(time.Second, delivered)); len(listings) > 0 {
		t.Error("a listing was made of names from before the handover")
	}
	f.List(f.now, f.catalog, f.now)
	if !slices.ContainsFunc(f.run(time.Millisecond, delivered), func(m sent) bool { return m.listing != nil }) {
		t.Error("no listing has followed")
	}
}

func TestAStandbyTellsNothingOfAQueryUntilItHasExecutedItAgain(t *testing.T) {
	f := newFixture(0)
	f.List(f.now, sets.New("full.query", "empty.query"), f.now)
	f.Observe(f.now, "full.query", State{Query: "full", Instances: instances("a")})
	f.Observe(f.now, "empty.query", State{Query: "empty"})
	f.TakeOver(f.now)
	f.List(f.now, sets.New("full.query", "empty.query"), f.now)
	if all := f.run(5*time.Second, delivered); len(all) > 0 {
		t.Errorf("sent %+v, want nothing", all)
	}
	f.Observe(f.now, "full.query", State{Query: "full", Instances: instances("a")})
	if synced := only(events.TypeServiceSynced, f.run(time.Millisecond, delivered)); len(synced) != 1 || len(synced[0].service.Instances) != 1 {
		t.Errorf("sent %+v, want the results", synced)
	}
	f.Observe(f.now, "empty.query", State{Query: "empty"})
	if synced := only(events.TypeServiceSynced, f.run(time.Second, delivered)); len(synced) != 1 || synced[0].Envelope.Subject != "empty.query" {
		t.Errorf("sent %+v, want word that there are no results: the last adapter may have had some", synced)
	}
}
