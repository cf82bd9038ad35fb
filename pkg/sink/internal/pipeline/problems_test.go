package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func (f *fixture) problems() (all []string) {
	for _, p := range f.Status(f.now).Problems {
		all = append(all, p.Service+" "+p.Reason)
	}
	return all
}

func TestOverdueServiceIsAProblemUnlessExcluded(t *testing.T) {
	f := &fixture{t: t, now: time.Unix(1e9, 0)}
	f.start(sinkOf("east"))
	listing := &events.Listing{Services: []string{"consul", "lost", "web"}, ResyncSeconds: 1}
	for range 10 {
		f.hear("east", "web", "10.0.0.1")
		f.Apply(f.now, "mesh/east", events.Update{Sequence: events.SequenceAt(f.now) + 1, Listing: listing}, output.Cause{})
		f.Tick(f.now)
	}
	if got := fmt.Sprint(f.problems()); got != "[lost Overdue]" {
		t.Errorf("the problems are %s", got)
	}
}

type panicking struct{ output.Target }

func (panicking) Set(string, output.Wanted, output.Cause) { panic("a bug") }

func TestChangeThatAPanicCutShortIsReportedAndMadeAgain(t *testing.T) {
	f := &fixture{t: t, now: time.Unix(1e9, 0)}
	f.start(sinkOf("east"))
	func() {
		defer func() { t.Log(recover()) }()
		f.output = panicking{}
		f.hear("east", "web", "10.0.0.1")
	}()
	if got := fmt.Sprint(f.problems()); got != "[web WriteFailed]" {
		t.Errorf("the problems are %s", got)
	}
	f.output = f.scheduler
	if f.hear("east", "web", "10.0.0.1"); f.scheduler.Status().Pending != 2 || f.problems() != nil {
		t.Errorf("after a repeat, %d writes are pending and the problems are %v; want 2 and none", f.scheduler.Status().Pending, f.problems())
	}
}

func TestRuleThatMatchesNothingIsAProblem(t *testing.T) {
	f := startWith(t, `services: [{name: PG_main}, {name: "job-*"}, {name: "pg-*"}, {name: Web}, {match: {tags: [a]}},
		{name: web2, port: 80, podSelector: {app: a}}, {name: "web?"}, {name: pgmain, port: 80, podSelector: {app: b}}]`)
	list := func(source string, services ...string) {
		f.now = f.now.Add(time.Second)
		f.Apply(f.now, source, events.Update{Sequence: events.SequenceAt(f.now), Listing: &events.Listing{Services: services, ResyncSeconds: 60}}, output.Cause{})
	}
	want := func(when, want string) {
		t.Helper()
		got := slices.DeleteFunc(f.problems(), func(p string) bool { return !strings.HasSuffix(p, "ServiceNotFound") })
		if text := strings.ReplaceAll(fmt.Sprint(got), " ServiceNotFound", ""); text != want {
			t.Errorf("%s, the names that match nothing are %s, want %s", when, text, want)
		}
	}
	list("mesh/east", "pg-main")
	want("before every source has a listing", "[]")
	list("mesh/west", "web")
	want("after that", "[job-* pg_main pgmain]")
	if message := f.unmatched[1].Message; !strings.Contains(message, `the nearest is "pg-main"`) {
		t.Errorf("the message is %q", message)
	}
	f.hear("east", "job-1", "10.0.0.1")
	want("once a service fits the glob", "[pg_main pgmain]")
	f.Configure(f.now, f.configOf(f.sinkWith("services: [{name: pg-main}]")))
	want("once the rule is right", "[]")
}
