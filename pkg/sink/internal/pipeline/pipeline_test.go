package pipeline

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// fixture is a pipeline with a clock, and a cluster that takes every write.
type fixture struct {
	*Pipeline
	scheduler *kubernetes.Scheduler
	t         *testing.T
	now       time.Time
	objects   map[kubernetes.Key]output.Object
	version   int
}

func sinkOf(sources ...common.ObjectName) *sinks.IstioSink {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Name: "istio", Namespace: "mesh"}}
	for _, name := range sources {
		sink.Spec.Sources = append(sink.Spec.Sources, sinks.Source{Name: name})
	}
	return sink
}

func (f *fixture) start(sink *sinks.IstioSink) {
	var objects []output.Object
	for _, object := range f.objects {
		objects = append(objects, object.DeepCopyObject().(output.Object))
	}
	f.scheduler = kubernetes.NewScheduler(sink.Name, objects)
	f.Pipeline = New(f.now, f.configOf(sink), catalog.Checkpoint{}, kubernetes.Snapshot{Objects: objects}.Stored(sink.Name), f.scheduler)
}

func (f *fixture) configOf(sink *sinks.IstioSink) Config {
	config, err := NewConfig(sink)
	if err != nil {
		f.t.Fatal(err)
	}
	return config
}

func (f *fixture) hear(datacenter, service string, addresses ...string) {
	state := &events.Service{Name: service, Origin: events.Origin{Datacenter: datacenter}}
	for i, address := range addresses {
		state.Instances = append(state.Instances, events.Instance{
			ID: strconv.Itoa(i), Address: address, Port: 80, Health: events.Passing, Weights: events.Weights{Passing: 1},
		})
	}
	f.now = f.now.Add(time.Second)
	f.Apply(f.now, "mesh/"+datacenter, events.Update{Sequence: events.SequenceAt(f.now), Service: state}, output.Cause{})
}

func (f *fixture) nextVersion() string {
	f.version++
	return strconv.Itoa(f.version)
}

// settle carries out the writes, and names each by its verb, its kind and its source.
func (f *fixture) settle() string {
	var writes []string
	f.now = f.now.Add(time.Second)
	f.Tick(f.now)
	f.scheduler.Tick(f.now)
	for write, ok := f.scheduler.Next(f.now); ok; write, ok = f.scheduler.Next(f.now) {
		object := write.Object
		if write.Verb == kubernetes.Delete {
			object = f.objects[write.Key]
			delete(f.objects, write.Key)
		} else {
			object.SetResourceVersion(f.nextVersion())
			f.objects[write.Key] = object
		}
		f.scheduler.Done(f.now, write, write.Object, nil)
		writes = append(writes, strings.Join(append([]string{string(write.Verb), string(write.Key.Kind)}, translate.Sources(object)...), " "))
	}
	slices.Sort(writes)
	return strings.Join(writes, ", ")
}

func TestWorkFollowsChange(t *testing.T) {
	const westGoes = "delete ServiceEntry mesh/west, delete WorkloadEntry mesh/west"
	both := sinkOf("east", "west")
	claim := func(f *fixture) kubernetes.Key {
		theirs := &istio.ServiceEntry{
			ObjectMeta: metav1.ObjectMeta{Name: "theirs", ResourceVersion: f.nextVersion()},
			Spec:       networking.ServiceEntry{Hosts: []string{"db.service.consul"}},
		}
		f.SetForeign(f.scheduler.Observe(theirs))
		f.hear("east", "db", "10.0.0.5")
		return kubernetes.KeyOf(theirs)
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
			f.SetForeign(f.scheduler.ObserveList(kubernetes.WorkloadEntry, nil, f.nextVersion()))
		},
			"create WorkloadEntry mesh/east, create WorkloadEntry mesh/west"},
		{"a list from before the entries", func(f *fixture) { f.SetForeign(f.scheduler.ObserveList(kubernetes.WorkloadEntry, nil, "0")) }, ""},
		{"someone else has the host", func(f *fixture) { claim(f) }, "create WorkloadEntry mesh/east"},
		{"they give it up", func(f *fixture) {
			key := claim(f)
			f.settle()
			f.SetForeign(f.scheduler.ObserveDeleted(key, f.nextVersion()))
		}, "create ServiceEntry mesh/east"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fixture{t: t, now: time.Unix(1e9, 0), objects: map[kubernetes.Key]output.Object{}}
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
