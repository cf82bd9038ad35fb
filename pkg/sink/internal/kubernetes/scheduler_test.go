package kubernetes

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

var (
	errDown    = errors.New("connection refused")
	errRefused = apierrors.NewBadRequest("the webhook says no")
	errExists  = apierrors.NewAlreadyExists(schema.GroupResource{}, "a")
)

func ownMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name, UID: types.UID(name),
		Labels: map[string]string{translate.LabelSink: "istio"}, Annotations: map[string]string{translate.AnnotationService: "web"},
	}
}

func entry(name, address string) *istio.WorkloadEntry {
	return &istio.WorkloadEntry{ObjectMeta: ownMeta(name), Spec: networking.WorkloadEntry{Address: address}}
}

func host(name string) *istio.ServiceEntry { return &istio.ServiceEntry{ObjectMeta: ownMeta(name)} }

// fixture is a scheduler with a clock, and an API server that only written.
type fixture struct {
	*Scheduler
	t       *testing.T
	now     time.Time
	version int
	// admit may change an object, or fail its write.
	admit func(Write) error
}

func newFixture(t *testing.T) *fixture {
	return &fixture{Scheduler: NewScheduler("istio", nil), t: t, now: time.Unix(1e9, 0), admit: func(Write) error { return nil }}
}

func (f *fixture) want(objects ...output.Object) { f.Set("web", objects, output.Cause{}) }

func (f *fixture) nextVersion() string {
	f.version++
	return strconv.Itoa(f.version)
}

func (f *fixture) see(object output.Object) {
	object.SetResourceVersion(f.nextVersion())
	f.Observe(object)
}

func (f *fixture) take() (writes []Write) {
	for write, ok := f.Next(f.now); ok; write, ok = f.Next(f.now) {
		writes = append(writes, write)
	}
	if at, ok := f.NextAt(f.now); ok && !at.After(f.now) {
		f.t.Fatal("there is no write, yet NextAt says now")
	}
	return writes
}

func (f *fixture) answer(write Write) {
	err := f.admit(write)
	if err == nil && write.Object != nil {
		write.Object.SetResourceVersion(f.nextVersion())
	}
	f.Done(f.now, write, write.Object, err)
}

// run gives the writes of so long, each of which takes 10 ms. A bar parts those that weren't under way together.
func (f *fixture) run(span time.Duration) string {
	var batches []string
	for end := f.now.Add(span); f.now.Before(end); {
		if f.now.Nanosecond() == 0 {
			f.Tick(f.now)
		}
		var batch []string
		writes := f.take()
		f.now = f.now.Add(10 * time.Millisecond)
		for _, write := range writes {
			batch = append(batch, fmt.Sprint(write.Verb, " ", write.Key.Name))
			f.answer(write)
		}
		if batch != nil {
			batches = append(batches, strings.Join(batch, ", "))
		}
	}
	return strings.Join(batches, " | ")
}

func (f *fixture) expect(span time.Duration, want string) {
	f.t.Helper()
	if got := f.run(span); got != want {
		f.t.Errorf("wrote %q, want %q", got, want)
	}
}

func TestWrites(t *testing.T) {
	edit := func(change func(*istio.WorkloadEntry)) func(*fixture) {
		return func(f *fixture) {
			edited := entry("a", "1")
			change(edited)
			f.see(edited)
		}
	}
	for _, test := range []struct {
		name string
		then func(*fixture)
		want string
	}{
		{"equal state", func(f *fixture) { f.want(host("h"), entry("a", "1")) }, ""},
		{"one change", func(f *fixture) { f.want(host("h"), entry("a", "2")) }, "update a"},
		{"a change taken back", func(f *fixture) { f.want(host("h")); f.want(host("h"), entry("a", "1")) }, ""},
		{"new before old", func(f *fixture) { f.want(host("i"), entry("b", "1"), entry("c", "1")) }, "create b, create c | create i | delete h, delete a"},
		{"a hand edit", edit(func(e *istio.WorkloadEntry) { e.Spec.Address = "9" }), "update a"},
		{"an added label", edit(func(e *istio.WorkloadEntry) { e.Labels["version"] = "v2" }), "update a"},
		{"the sink's label taken off", edit(func(e *istio.WorkloadEntry) { e.Labels = nil }), "update a"},
		{"someone's annotation", edit(func(e *istio.WorkloadEntry) { e.Annotations["note"] = "hi" }), ""},
		{"given to another sink", edit(func(e *istio.WorkloadEntry) { e.Labels[translate.LabelSink] = "other" }), ""},
		{"replaced by someone's own", edit(func(e *istio.WorkloadEntry) { e.Labels, e.UID = nil, "theirs" }), ""},
		{"deleted by hand", func(f *fixture) { f.ObserveDeleted(Key{WorkloadEntry, "a"}, f.nextVersion()) }, "create a"},
		{"a stray of the sink's", func(f *fixture) { f.see(entry("z", "1")) }, "delete z"},
		{"someone else's", edit(func(e *istio.WorkloadEntry) { e.Name, e.Labels = "z", nil }), ""},
		{"a watch that lags", func(f *fixture) {
			old := entry("a", "0")
			old.ResourceVersion = "1"
			f.Observe(old)
			f.ObserveDeleted(KeyOf(old), "2")
		}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.version = 10
			f.want(host("h"), entry("a", "1"))
			f.expect(time.Second, "create a | create h")
			test.then(f)
			f.expect(time.Minute, test.want)
			if f.Pending() != 0 {
				t.Errorf("%d writes are pending", f.Pending())
			}
		})
	}
}

func TestWritesNameTheVersionSeen(t *testing.T) {
	f, noted := newFixture(t), entry("a", "1")
	noted.Annotations["note"], noted.Finalizers = "hi", []string{"theirs"}
	f.see(noted)
	f.see(entry("b", "1"))
	f.want(entry("a", "2"))
	update := f.take()[0]
	if o := update.Object; o.GetResourceVersion() != "1" || o.GetAnnotations()["note"] != "hi" || len(o.GetFinalizers()) != 1 {
		t.Errorf("the update is %+v, want version 1 with the note and the finalizer", o)
	}
	f.answer(update)
	if got := f.take()[0]; got.Verb != Delete || got.UID != "b" || got.ResourceVersion != "2" {
		t.Errorf("got %+v, want the delete of b at version 2", got)
	}
}

func TestForeignObjectInTheWayIsReported(t *testing.T) {
	f, theirs := newFixture(t), entry("a", "9")
	theirs.Labels = nil
	f.see(theirs)
	f.want(entry("a", "1"), entry("b", "1"))
	f.expect(time.Minute, "create b")
	if problems := f.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "WorkloadEntry a: it is left alone") {
		t.Errorf("the problems are %v", problems)
	}
	f.ObserveDeleted(KeyOf(theirs), f.nextVersion())
	f.expect(time.Second, "create a")
}

func TestMutatingWebhookCausesNoLoop(t *testing.T) {
	for _, watchFirst := range []bool{false, true} {
		f := newFixture(t)
		mutated := func() output.Object {
			e := entry("a", "1")
			e.Labels["team"] = "x"
			return e
		}
		f.want(entry("a", "1"))
		write, answer := f.take()[0], mutated()
		if answer.SetResourceVersion(f.nextVersion()); watchFirst {
			f.Observe(answer)
		}
		f.Done(f.now, write, answer, nil)
		f.Observe(answer)
		f.see(mutated()) // as when istiod writes its status
		f.want(entry("a", "1"))
		f.expect(time.Minute, "")
		f.see(entry("a", "9"))
		f.expect(time.Minute, "update a")
	}
}

func TestRefusalCostsOnlyItself(t *testing.T) {
	f := newFixture(t)
	f.admit = func(w Write) error { return map[string]error{"bad": errRefused}[w.Key.Name] }
	f.see(entry("old", "1"))
	f.want(entry("bad", "1"), entry("a", "1"), host("h"))
	f.expect(time.Second, "create bad, create a | create h | delete old")
	f.run(time.Minute)
	f.expect(64*time.Second, "create bad | create bad | create bad | create bad")
	if problems := f.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "the webhook says no") || f.Outage() != nil {
		t.Errorf("the problems are %v, and the outage is %v", problems, f.Outage())
	}
	f.want(entry("a", "1"), host("h"))
	if f.Problems() != nil || f.Pending() != 0 {
		t.Errorf("%v and %d pending writes are left", f.Problems(), f.Pending())
	}
}

func TestHostChangesItsFormWithoutAGap(t *testing.T) {
	selecting, listing := host("h"), host("h")
	selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1"}}
	for _, test := range []struct {
		name             string
		from, to         []output.Object
		refused, follows string
	}{
		{"to inline", []output.Object{entry("a", "1"), selecting}, []output.Object{listing}, "update h", "delete a"},
		{"and back", []output.Object{listing}, []output.Object{entry("a", "1"), selecting}, "create a", "update h"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.want(test.from...)
			f.run(time.Second)
			f.admit = func(Write) error { return errRefused }
			f.want(test.to...)
			if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, test.refused) || strings.Contains(wrote, test.follows) {
				t.Errorf("wrote %q, want only tries to %s", wrote, test.refused)
			}
			f.admit = func(Write) error { return nil }
			f.expect(time.Minute, test.refused+" | "+test.follows)
			if f.Pending() != 0 {
				t.Errorf("%d writes are pending", f.Pending())
			}
		})
	}
}

func TestUnseenHostMaySelectItsEntries(t *testing.T) {
	selecting, listing := host("h"), host("h")
	selecting.Spec.WorkloadSelector = &networking.WorkloadSelector{}
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1"}}
	f := newFixture(t)
	f.see(entry("a", "1"))
	f.want(entry("a", "1"), selecting)
	f.Done(f.now, f.take()[0], nil, errDown)

	f.admit = func(Write) error { return errExists }
	f.want(listing)
	if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, "create h") || strings.Contains(wrote, "delete a") {
		t.Errorf("wrote %q, want only tries to create h", wrote)
	}
	f.admit = func(Write) error { return nil }
	f.see(selecting.DeepCopy())
	f.expect(time.Minute, "update h | delete a")
}

func TestAnInlineHostThatWasNeverMadeHoldsUpNoRemoval(t *testing.T) {
	listing := host("h")
	listing.Spec.Endpoints = []*networking.WorkloadEntry{{Address: "1"}}
	for _, failure := range []error{errRefused, errDown} {
		f := newFixture(t)
		f.see(entry("dead", "2"))
		f.admit = func(write Write) error {
			if write.Key.Kind == ServiceEntry {
				return failure
			}
			return nil
		}
		f.want(listing)
		if wrote := f.run(time.Minute); !strings.Contains(wrote, "delete dead") {
			t.Errorf("where %v, it wrote only %q", failure, wrote)
		}
	}
}

func TestUnansweredWriteMayHaveLanded(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	f.run(time.Second)
	f.want(entry("a", "2"))
	f.Done(f.now, f.take()[0], nil, errDown)
	f.want(entry("a", "1"))
	f.expect(time.Minute, "update a")
}

func TestLostRaceIsRetriedOnceTheWatchExplains(t *testing.T) {
	f, dying := newFixture(t), entry("a", "1")
	dying.DeletionTimestamp = &metav1.Time{Time: f.now}
	f.see(dying)
	f.admit = func(Write) error { return errExists }
	f.want(entry("a", "1"))
	if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, "create a | create a") {
		t.Fatalf("wrote %q, want tries that lose to the dying entry", wrote)
	}
	f.admit = func(Write) error { return nil }
	f.ObserveDeleted(KeyOf(dying), f.nextVersion())
	f.expect(200*time.Millisecond, "create a")
}

func TestOutage(t *testing.T) {
	f := newFixture(t)
	f.admit = func(Write) error { return errDown }
	for i := range 10 { // Left to their own backoff, so many would make 40 tries a minute.
		f.Set(fmt.Sprint(i), []output.Object{entry(fmt.Sprint(i), "1")}, output.Cause{})
	}
	f.run(5 * time.Minute)
	if tries := strings.Count(f.run(time.Minute), "create"); tries < 19 || tries > 20 || !errors.Is(f.Outage(), errDown) {
		t.Errorf("%d tries in a minute and the outage %v, want one each 3 s and its cause", tries, f.Outage())
	}
	f.admit = func(Write) error { return nil }
	for range 1000 {
		if f.run(10*time.Millisecond) != "" {
			break
		}
	}
	if f.run(200 * time.Millisecond); f.Pending() != 0 || f.Outage() != nil {
		t.Errorf("%d writes still wait after the first went through, and the outage is %v", f.Pending(), f.Outage())
	}
}

func TestBurstsLeaveGaps(t *testing.T) {
	const istiodQuiet = 100 * time.Millisecond
	for _, test := range []struct {
		name         string
		every        time.Duration
		services     int
		longestBurst time.Duration
	}{
		{"steady churn", 50 * time.Millisecond, 1, 110 * time.Millisecond},
		{"a backlog", 10 * time.Millisecond, 20, longBurst},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			var began, last time.Time
			var longest time.Duration
			gaps := -1
			f.admit = func(Write) error {
				if f.now.Sub(last) > istiodQuiet {
					began, gaps = f.now, gaps+1
				}
				last, longest = f.now, max(longest, f.now.Sub(began))
				return nil
			}
			for round := range 10 * time.Second / test.every {
				for i := range test.services {
					f.Set(fmt.Sprint(i), []output.Object{entry(fmt.Sprint(i), fmt.Sprint(round))}, output.Cause{})
				}
				if wrote := f.run(test.every); round == 0 && wrote == "" {
					t.Error("the first change wasn't written at once")
				}
			}
			if f.run(time.Second); gaps < 2 || f.Pending() != 0 {
				t.Errorf("%d gaps, and %d writes pending", gaps, f.Pending())
			}
			if longest < test.longestBurst/3 || longest > test.longestBurst {
				t.Errorf("the longest burst lasted %s, want up to %s and not far less", longest, test.longestBurst)
			}
		})
	}
}

func TestSlowAnswersDoNotProlongABurst(t *testing.T) {
	f := newFixture(t)
	began := f.now
	var unanswered []Write
	var starts []time.Duration
	for i := 0; f.now.Sub(began) < 2*shortBurst; i++ {
		f.Set(fmt.Sprint(i), []output.Object{entry(fmt.Sprint(i), "1")}, output.Cause{})
		for _, write := range f.take() {
			unanswered, starts = append(unanswered, write), append(starts, f.now.Sub(began))
		}
		// One write is always under way.
		if len(unanswered) > 1 {
			f.answer(unanswered[0])
			unanswered = unanswered[1:]
		}
		f.now = f.now.Add(20 * time.Millisecond)
	}
	if got, want := fmt.Sprint(starts), "[0s 20ms 40ms 60ms 80ms]"; got != want {
		t.Errorf("writes began at %s, want %s", got, want)
	}
	for _, write := range unanswered {
		f.answer(write)
	}
	f.expect(time.Second, "create 5, create 6, create 7, create 8, create 9")
}

func TestHangingWriteHoldsUpNoOtherService(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	if hanging := f.take(); len(hanging) != 1 {
		t.Fatalf("%d writes hang, want 1", len(hanging))
	}
	f.run(time.Second)
	f.Set("db", []output.Object{entry("b", "1")}, output.Cause{})
	f.expect(10*time.Millisecond, "create b")
}

func TestBigServiceStarvesNoOther(t *testing.T) {
	f := newFixture(t)
	var big []output.Object
	for i := range 100 {
		big = append(big, entry(fmt.Sprint(i), "1"))
	}
	f.want(big...)
	f.Set("db", []output.Object{entry("small", "1")}, output.Cause{})
	batches := strings.Split(f.run(time.Second), " | ")
	if first := strings.Count(batches[0], "create"); first != MaxWriters || !strings.HasPrefix(batches[1], "create small") {
		t.Errorf("%d writes at once, and then %s", first, batches[1])
	}
}

func TestNewHostsTrailTheirEntries(t *testing.T) {
	f := newFixture(t)
	const about = 128
	for i := range 4 * about {
		f.Set(fmt.Sprint(i), []output.Object{entry(fmt.Sprint("e", i), "1"), host(fmt.Sprint("h", i))}, output.Cause{})
	}
	before, _, _ := strings.Cut(f.run(time.Minute), "create h")
	if entries := strings.Count(before, "create e"); entries < about/2 || entries > 2*about || f.Pending() != 0 {
		t.Errorf("the first host came after %d entries, want about %d; %d writes are pending", entries, about, f.Pending())
	}
}

func TestGapsGrowWithIstiodsWork(t *testing.T) {
	start := time.Unix(1000, 0)
	for _, test := range []struct {
		neighbours, writes int
		want               time.Duration
	}{
		{0, 10, 140 * time.Millisecond},
		{6000, 10, 290 * time.Millisecond},
		{6000, 1000, 740 * time.Millisecond},
	} {
		var p pacer
		for range test.writes {
			p.start(start, false)
			p.forget()
			p.done(start, test.neighbours)
		}
		if opens := p.opens(start.Add(shortBurst)); opens.Sub(start) != test.want {
			t.Errorf("%d writes among %d objects: a gap of %s, want %s", test.writes, test.neighbours, opens.Sub(start), test.want)
		}
	}

	f := newFixture(t)
	for i := range 6000 {
		theirs := entry(fmt.Sprint(i), "1")
		theirs.Labels = nil
		f.see(theirs)
	}
	f.want(entry("a", "1"))
	f.run(time.Second)
	f.want(entry("a", "2"))
	f.answer(f.take()[0])
	f.want(entry("a", "3"))
	if opens, _ := f.NextAt(f.now.Add(shortBurst)); opens.Sub(f.now).Round(time.Millisecond) != 155*time.Millisecond {
		t.Errorf("a change among the 6000 objects of a namespace: a gap of %s, want 155ms", opens.Sub(f.now))
	}
}
