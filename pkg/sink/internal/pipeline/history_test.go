package pipeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func TestEachRoutingChangeHasItsCause(t *testing.T) {
	for _, form := range []string{"endpoints: WorkloadEntries, ", "endpoints: Inline, "} {
		f := startWith(t, form+delegating)
		configure := func(spec string) func() {
			return func() { f.Configure(f.now, f.configOf(f.sinkWith(form+spec))) }
		}
		web := func(instances ...string) func() { return func() { f.register("east", "web", instances...) } }
		for _, step := range []struct {
			do   func()
			want string
		}{
			{web("", ""), "added 1 Registered, added 2 Registered, added host Registered"},
			{web("", ""), ""},
			{web("", "health: critical"), "removed 2 Unhealthy"},
			{web("", "health: maintenance"), ""},
			{web("weights: {passing: 5}", ""), "updated 1 Changed, added 2 Recovered"},
			{web("weights: {passing: 5}"), "removed 2 Deregistered"},
			{func() { f.settle(); f.start(f.sinkWith(form + delegating)) }, ""},
			{web("port: 0"), "removed 1 InvalidPort, removed host LeftToDNS"},
			{web(""), "added 1 Recovered, added host Registered"},
			{web("health: critical"), "removed 1 Unhealthy, has endpoints: false"},
			{web(""), "added 1 Recovered, has endpoints: true"},
			{func() { f.claim(f.newClaim("blue", "service: web")) }, "updated host ClaimChanged"},
			{func() { f.claim(); f.settleFully() }, "updated host ClaimChanged"},
			{configure("network: far"), "updated 1 SettingsChanged"},
			{configure("exclude: true"), "removed 1 Excluded, removed host Excluded, has endpoints: false"},
			{configure(""), "added 1 SettingsChanged, added host SettingsChanged"},
			{func() {
				f.now = f.now.Add(time.Second)
				f.Apply(f.now, "mesh/east", events.Update{Sequence: events.SequenceAt(f.now), Listing: &events.Listing{}}, output.Cause{})
			}, "removed 1 Deregistered, has endpoints: false"},
			{func() { f.Tick(f.now.Add(time.Hour)) }, "removed host Deregistered"},
			{web(""), "added 1 Registered, added host Registered"},
			{configure("sources: [{name: west}]"), "removed 1 SourceRemoved, removed host SettingsChanged, has endpoints: false"},
		} {
			step.do()
			var got []string
			for _, update := range f.TakeHistory() {
				for _, change := range update.Changes {
					if change.Host != "" {
						change.Instance = "host"
					}
					got = append(got, change.Kind+" "+change.Instance+" "+change.Cause)
				}
				for _, transition := range update.Transitions {
					if !transition.IsNew {
						got = append(got, fmt.Sprint("has endpoints: ", transition.HasEndpoints))
					}
				}
			}
			if told := strings.Join(got, ", "); told != step.want {
				t.Errorf("%stold %q, want %q", form, told, step.want)
			}
		}
	}
}
