package pipeline

import (
	"fmt"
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
