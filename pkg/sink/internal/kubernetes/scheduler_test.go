package kubernetes

import (
	"errors"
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
		{"deleted by hand", func(f *fixture) { f.ObserveDeleted(Key{WorkloadEntry, "", "a"}, f.nextVersion()) }, "create a"},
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
	if problems := f.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "WorkloadEntry a: it already exists and isn't labelled as this sink's") {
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
