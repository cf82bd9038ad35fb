package kubernetes

import (
	"fmt"
	"strings"
	"testing"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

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
		{"new before old", func(f *fixture) { f.want(host("i"), entry("b", "1"), entry("c", "1")) }, "create b, create c | create i | delete h | delete a"},
		{"a hand edit", edit(func(e *istio.WorkloadEntry) { e.Spec.Address = "9" }), "update a"},
		{"an added label", edit(func(e *istio.WorkloadEntry) { e.Labels["version"] = "v2" }), "update a"},
		{"the sink's label taken off", edit(func(e *istio.WorkloadEntry) { e.Labels = nil }), "update a"},
		{"someone's annotation", edit(func(e *istio.WorkloadEntry) { e.Annotations["note"] = "hi" }), ""},
		{"given to another sink", edit(func(e *istio.WorkloadEntry) { e.Labels[translate.LabelSink] = "other" }), ""},
		{"replaced by someone's own", edit(func(e *istio.WorkloadEntry) { e.Labels, e.UID = nil, "theirs" }), ""},
		{"deleted by hand", func(f *fixture) { f.ObserveDeleted(entryKey("a"), f.nextVersion()) }, "create a"},
		{"a stray of the sink's", func(f *fixture) { f.see(entry("z", "1")) }, "delete z"},
		{"someone else's", edit(func(e *istio.WorkloadEntry) { e.Name, e.Labels = "z", nil }), ""},
		{"a watch that lags", func(f *fixture) {
			old := entry("a", "0")
			old.ResourceVersion = "1"
			f.Observe(old)
			f.ObserveDeleted(output.KeyOf(old), "2")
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
	if problems := f.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "WorkloadEntry a: it already exists and isn't labelled as this sink's") {
		t.Errorf("the problems are %v", problems)
	}
	f.ObserveDeleted(output.KeyOf(theirs), f.nextVersion())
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
		f.Done(write, answer, nil)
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
	f.expect(shortestBackoff, "create bad, create a | create h | delete old")
	f.run(time.Minute)
	f.expect(4*longestBackoff, "create bad | create bad | create bad | create bad")
	if problems := f.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "the webhook says no") || f.outage() != "" {
		t.Errorf("the problems are %v, and the outage is %v", problems, f.outage())
	}
	f.want(entry("a", "1"), host("h"))
	if f.Problems() != nil || f.Pending() != 0 {
		t.Errorf("%v and %d pending writes are left", f.Problems(), f.Pending())
	}
}

func TestUnansweredWriteMayHaveLanded(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	f.run(time.Second)
	f.want(entry("a", "2"))
	f.Done(f.take()[0], nil, errDown)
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
	f.ObserveDeleted(output.KeyOf(dying), f.nextVersion())
	f.expect(200*time.Millisecond, "create a")
}

func TestAnAnswerEndsTheBackoffOfAllWhoGotNone(t *testing.T) {
	f := newFixture(t)
	f.admit = func(Write) error { return errDown }
	for i := range 10 {
		f.give(fmt.Sprint(i), entry(fmt.Sprint(i), "1"))
		f.run(time.Second)
	}
	f.run(5 * time.Minute)
	if !strings.Contains(f.outage(), errDown.Error()) {
		t.Errorf("the outage is %q, want its cause", f.outage())
	}
	f.admit = func(Write) error { return nil }
	for range 1000 {
		if f.run(10*time.Millisecond) != "" {
			break
		}
	}
	f.run(time.Second)
	if f.Pending() != 0 || f.outage() != "" {
		t.Errorf("%d writes still wait after the first went through, and the outage is %q", f.Pending(), f.outage())
	}
}

func TestHangingWriteHoldsUpNoOtherService(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	if hanging := f.take(); len(hanging) != 1 {
		t.Fatalf("%d writes hang, want 1", len(hanging))
	}
	f.run(time.Second)
	f.give("db", entry("b", "1"))
	f.expect(10*time.Millisecond, "create b")
}

func TestBigServiceStarvesNoOther(t *testing.T) {
	f := newFixture(t)
	var big []output.Object
	for i := range 100 {
		big = append(big, entry(fmt.Sprint(i), "1"))
	}
	f.want(big...)
	f.give("db", entry("small", "1"))
	batches := strings.Split(f.run(time.Second), " | ")
	if first := strings.Count(batches[0], "create"); first != turnLength || !strings.HasPrefix(batches[1], "create small") {
		t.Errorf("%d writes at once, and then %s", first, batches[1])
	}
}

func TestAChangeGoesBeforeABacklogOfNewServices(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	f.run(time.Second)
	for i := range 500 {
		f.give(fmt.Sprint(i), entry(fmt.Sprint("e", i), "1"), host(fmt.Sprint("h", i)))
	}
	f.run(50 * time.Millisecond)
	f.want(entry("a", "2"))
	if wrote := f.run(time.Minute); !strings.HasPrefix(wrote, "update a") || f.Pending() != 0 {
		t.Errorf("wrote %.60q first, and %d writes are pending", wrote, f.Pending())
	}
}

func TestOnlyARefusedWriteIsNotWaitedFor(t *testing.T) {
	for err, isSettled := range map[error]bool{errRefused: true, errDown: false, errExists: false} {
		f := newFixture(t)
		f.want(entry("a", "192.0.2.1"))
		writes := f.take()
		if len(writes) != 1 || f.IsSettled() {
			t.Fatalf("%d writes are under way and IsSettled is %t, want 1 and false", len(writes), f.IsSettled())
		}
		f.Done(writes[0], nil, err)
		if f.IsSettled() != isSettled {
			t.Errorf("after the answer %q, IsSettled is %t", err, f.IsSettled())
		}
	}
}

func TestAPauseKeepsEveryWriteBack(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	service, _ := f.queue.Take()
	f.SetPaused(true)
	if writes := f.Begin(service); writes != nil {
		t.Errorf("a turn that was taken before the pause has the writes %v", writes)
	}
	f.see(entry("stray", "1"))
	f.expect(time.Minute, "")
	if waiting := f.Waiting(); len(waiting) != 1 || waiting["web"] != 2 {
		t.Errorf("%v wait, want two changes of web", waiting)
	}
	f.SetPaused(false)
	f.expect(time.Second, "create a | delete stray")
}

func TestAnObjectPassesToTheServiceThatWantsIt(t *testing.T) {
	f := newFixture(t)
	f.want(host("h"))
	f.run(time.Second)
	taken := host("h")
	taken.Annotations[translate.AnnotationService] = "db"
	f.give("db", taken)
	f.expect(time.Minute, "update h")
	f.give("db")
	f.expect(time.Minute, "update h")
	f.want()
	f.expect(time.Minute, "delete h")
	f.ObserveDeleted(output.KeyOf(taken), f.nextVersion())
	f.expect(time.Second, "")
	if n := f.inventory; len(n.objects)+len(n.services) > 0 {
		t.Errorf("%v and %v are still in memory", n.objects, n.services)
	}
}

func TestANamespaceIsWrittenOnlyOnceItsServicesAreRestored(t *testing.T) {
	f := newFixture(t)
	inBlue := func(name string) output.Object {
		e := entry(name, "1")
		e.Namespace = "blue"
		e.ResourceVersion = "7"
		e.Labels[translate.LabelSinkNamespace] = "mesh"
		return e
	}
	f.inventory.sink.Namespace = "mesh"
	for range 2 {
		f.Join(output.Listing{Namespace: "blue", Objects: []output.Object{inBlue("kept"), inBlue("stray")}}, func() {
			f.expect(time.Second, "")
			f.want(inBlue("kept"))
		})
		f.expect(time.Second, "delete stray")
		f.Leave("blue")
		f.expect(time.Minute, "")
		if !f.IsVacant("blue") || f.Pending() != 0 {
			t.Errorf("the namespace is still known, and %d writes are pending", f.Pending())
		}
	}
}
