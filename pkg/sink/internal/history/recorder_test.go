package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"
	"knative.dev/pkg/logging"
)

// record runs a recorder during a test, behind a logger that samples as Knative's does.
func record(t *testing.T, test func(*Recorder)) (logs *observer.ObservedLogs, notices []Notice) {
	core, logs := observer.New(zap.InfoLevel)
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(logging.WithLogger(t.Context(), zap.New(zapcore.NewSamplerWithOptions(core, time.Second, 100, 100)).Sugar()))
		recorder := NewRecorder()
		go recorder.Run(ctx, func(notice Notice) { notices = append(notices, notice) })
		test(recorder)
		stop()
		synctest.Wait()
	})
	return logs, notices
}

func changes(service, kind string, count int) []Update {
	return []Update{{Service: service, Changes: slices.Repeat([]Change{{Kind: kind, Cause: "Cause", Instance: "i"}}, count)}}
}

func turns(host string, hasEndpoints bool) []Update {
	return []Update{{Service: host, Transitions: []Transition{{Host: host, HasEndpoints: hasEndpoints}}}}
}

func TestUnderChurnEachChangeIsLoggedOrCounted(t *testing.T) {
	const seconds = 120
	const perSecond = 1000
	logs, _ := record(t, func(r *Recorder) {
		for second := range seconds {
			r.Add(changes("restless", Removed, perSecond/2))
			r.Add(changes(fmt.Sprint("new", second), Added, perSecond/2))
			if second == 60 {
				r.Add(changes("quiet", Removed, 1))
			}
			time.Sleep(time.Second)
		}
	})
	logged := logs.FilterMessage("Routing changed").Len()
	counted := 0
	for _, summary := range logs.FilterMessageSnippet("too fast").All() {
		counted += int(summary.ContextMap()["changes"].(int64))
	}
	if logged+counted != seconds*perSecond+1 || logs.Len() > 81*seconds {
		t.Errorf("of %d changes, %d are logged and %d counted, in %d lines", seconds*perSecond+1, logged, counted, logs.Len())
	}
	if logs.FilterField(zap.String("service", "quiet")).Len() != 1 {
		t.Error("the churn of others has pushed out a removal")
	}
}

func TestAFlappingHostEndsWithItsLastState(t *testing.T) {
	_, notices := record(t, func(r *Recorder) {
		for i := range 601 {
			r.Add(turns("web", i%2 == 1))
			time.Sleep(500 * time.Millisecond)
		}
		time.Sleep(2 * time.Minute)
	})
	for i, notice := range notices {
		if want := []string{ReasonNoEndpoints, ReasonEndpointsBack}[i%2]; notice.Reason != want {
			t.Fatalf("notice %d is %s, want %s", i, notice.Reason, want)
		}
	}
	if count := len(notices); count%2 != 1 || count < hostBurst || count > hostBurst+12 {
		t.Errorf("five minutes of flapping gave %d notices, want a few that end with the loss", count)
	}
}

func TestManyHostsAreToldInTurnForAMinute(t *testing.T) {
	for wait, want := range map[time.Duration]int{10*time.Second + time.Millisecond: allBurst + 19, 8 * time.Minute: allBurst + 120} {
		_, notices := record(t, func(r *Recorder) {
			time.Sleep(time.Millisecond)
			for i := range 1000 {
				r.Add(turns(fmt.Sprint("host", i), false))
			}
			time.Sleep(wait)
		})
		if len(notices) != want {
			t.Errorf("after %s there are %d notices, want %d", wait, len(notices), want)
		}
	}
}

func TestAPauseHoldsNoticesBackAndMarksLines(t *testing.T) {
	for _, resume := range []bool{false, true} {
		logs, notices := record(t, func(r *Recorder) {
			r.SetPaused(true)
			r.Add(slices.Concat(changes("web", Removed, 1), turns("lost", false), turns("undone", false), turns("undone", true)))
			time.Sleep(time.Minute)
			r.SetPaused(!resume)
			time.Sleep(time.Minute)
		})
		if logs.FilterField(zap.Bool("paused", true)).Len() != 1 {
			t.Errorf("the log is %v", logs.All())
		}
		if told := len(notices) == 1 && strings.Contains(notices[0].Message, "host lost "); told != resume || !resume && len(notices) > 0 {
			t.Errorf("resumed: %t, and the notices are %v", resume, notices)
		}
	}
}

func TestANewHostIsNewsOnlyAfterALoss(t *testing.T) {
	_, notices := record(t, func(r *Recorder) {
		r.Add(turns("back", false))
		time.Sleep(10 * time.Minute)
		r.Add([]Update{{Transitions: []Transition{{Host: "back", HasEndpoints: true, IsNew: true}, {Host: "new", HasEndpoints: true, IsNew: true}}}})
		time.Sleep(time.Second)
	})
	if len(notices) != 2 || notices[1].Reason != ReasonEndpointsBack || !strings.Contains(notices[1].Message, "host back ") {
		t.Errorf("the notices are %v", notices)
	}
}

func TestJobsCrowdOutNoService(t *testing.T) {
	born := func(name string) []Update {
		return []Update{{Service: name, IsNew: true, Changes: []Change{{Kind: Added}}, Transitions: []Transition{{Host: name, HasEndpoints: true, IsNew: true}}}}
	}
	ends := func(name string) []Update {
		return []Update{{Service: name, HasEnded: true, Transitions: []Transition{{Host: name}}}}
	}
	for _, jobsFailFirst := range []bool{false, true} {
		_, notices := record(t, func(r *Recorder) {
			r.Add(born("retired"))
			time.Sleep(jobLife)
			r.Add(born("web"))
			for i := range 600 {
				time.Sleep(100 * time.Millisecond)
				r.Add(born(fmt.Sprint("job", i)))
				if jobsFailFirst {
					r.Add(turns(fmt.Sprint("job", i), false))
				} else {
					r.Add(ends(fmt.Sprint("job", i)))
				}
			}
			r.Add(slices.Concat(turns("web", false), ends("retired")))
			time.Sleep(2 * time.Second)
		})
		others := slices.DeleteFunc(slices.Clone(notices), func(n Notice) bool { return strings.HasPrefix(n.Service, "job") })
		if len(others) != 2 || !jobsFailFirst && len(notices) != 2 {
			t.Errorf("with jobs that fail first: %t, there are %d notices, and those of other services are %v", jobsFailFirst, len(notices), others)
		}
	}
}
