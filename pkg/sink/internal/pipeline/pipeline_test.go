package pipeline

import (
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func TestWorkFollowsChange(t *testing.T) {
	const westGoes = "delete ServiceEntry mesh/west, delete WorkloadEntry mesh/west"
	both := sinkOf("east", "west")
	claim := func(f *fixture) output.Key {
		theirs := &istio.ServiceEntry{
			ObjectMeta: metav1.ObjectMeta{Namespace: "mesh", Name: "theirs", ResourceVersion: f.nextVersion()},
			Spec:       networking.ServiceEntry{Hosts: []string{"db.service.consul"}},
		}
		f.SetForeign(f.scheduler.Observe(theirs))
		f.hear("east", "db", "10.0.0.5")
		return output.KeyOf(theirs)
	}
	for _, test := range []struct {
		name string
		then func(*fixture)
		want string
	}{
		{"a repeat", func(f *fixture) { f.hear("east", "web", "10.0.0.1") }, ""},
		{"an instance moves", func(f *fixture) { f.hear("east", "web", "10.0.0.9") }, "update WorkloadEntry mesh/east"},
		{"an instance joins", func(f *fixture) { f.hear("east", "web", "10.0.0.1", "10.0.0.2") }, "create WorkloadEntry mesh/east"},
		{"a service leaves", func(f *fixture) { f.hear("west", "web") }, "delete WorkloadEntry mesh/west"},
		{"its grace period ends", func(f *fixture) { f.hear("west", "web"); f.now = f.now.Add(5 * time.Minute) }, westGoes},
		{"a restart with silent sources", func(f *fixture) { f.start(both); f.now = f.now.Add(time.Hour) }, ""},
		{"a restart with one silent source", func(f *fixture) { f.start(both); f.hear("east", "web", "10.0.0.1") }, ""},
		{"a source is taken off", func(f *fixture) { f.Configure(f.now, f.configOf(sinkOf("east"))) }, westGoes},
		{"a source is taken off across a restart", func(f *fixture) { f.start(sinkOf("east")) }, westGoes},
		{"a list lacks the entries", func(f *fixture) {
			f.SetForeign(f.scheduler.ObserveList("mesh", output.WorkloadEntry, nil, f.nextVersion()))
		},
			"create WorkloadEntry mesh/east, create WorkloadEntry mesh/west"},
		{"a list from before the entries", func(f *fixture) { f.SetForeign(f.scheduler.ObserveList("mesh", output.WorkloadEntry, nil, "0")) }, ""},
		{"someone else has the host", func(f *fixture) { claim(f) }, "create WorkloadEntry mesh/east"},
		{"they give it up", func(f *fixture) {
			key := claim(f)
			f.settle()
			f.SetForeign(f.scheduler.ObserveDeleted(key, f.nextVersion()))
		}, "create ServiceEntry mesh/east"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fixture{t: t, now: time.Unix(1e9, 0), objects: map[output.Key]output.Object{}}
			f.start(both)
			f.hear("east", "web", "10.0.0.1")
			f.hear("west", "web", "10.1.0.1")
			if wrote := f.settle(); len(f.objects) != 4 {
				t.Fatalf("wrote %q, want a host and an entry for each source", wrote)
			}
			test.then(f)
			if got := f.settle(); got != test.want {
				t.Errorf("wrote %q, want %q", got, test.want)
			}
		})
	}
}
