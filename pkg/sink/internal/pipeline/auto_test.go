package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// autoFixture is a pipeline whose output only keeps the objects.
type autoFixture struct {
	*Pipeline
	t       *testing.T
	now     time.Time
	objects map[string][]output.Object
	// size is what the events say of the catalog.
	size int
}

func newAutoFixture(t *testing.T, endpoints string, size int) *autoFixture {
	f := &autoFixture{t: t, now: time.Unix(1e9, 0), size: size}
	f.restart(endpoints)
	return f
}

func (*autoFixture) Holds(string, string) bool { return false }
func (*autoFixture) LimitsLists() bool         { return true }
func (*autoFixture) AwaitsCatalog() bool       { return false }
func (*autoFixture) MarkComplete()             {}

func (f *autoFixture) Set(service string, wanted output.Wanted, _ output.Cause) {
	f.objects[service] = nil
	for _, object := range wanted.Objects {
		f.objects[service] = append(f.objects[service], object.Unpack())
	}
}

func (f *autoFixture) restart(endpoints string) {
	sink := sinkOf("east")
	sink.Spec.Endpoints = endpoints
	config, err := NewConfig(sink)
	if err != nil {
		f.t.Fatal(err)
	}
	var stored output.Stored
	for _, object := range slices.Concat(slices.Collect(maps.Values(f.objects))...) {
		if host, isHost := object.(*istio.ServiceEntry); isHost {
			stored.ServiceEntries = append(stored.ServiceEntries, host)
		} else {
			stored.WorkloadEntries = append(stored.WorkloadEntries, object.(*istio.WorkloadEntry))
		}
	}
	f.objects = map[string][]output.Object{}
	f.Pipeline = Restore(f.now, config, catalog.Checkpoint{}, stored, f)
}

func (f *autoFixture) hear(service string, instances int, edits ...func(*events.Instance)) {
	state := &events.Service{Name: service, Origin: events.Origin{Datacenter: "east"}, Catalog: events.Catalog{Size: f.size}}
	for i := range instances {
		instance := events.Instance{ID: fmt.Sprint(i), Address: fmt.Sprint("192.0.2.", i+1), Port: 80, Health: events.Passing, Weights: events.Weights{Passing: 1}}
		for _, edit := range edits {
			edit(&instance)
		}
		state.Instances = append(state.Instances, instance)
	}
	f.now = f.now.Add(time.Millisecond)
	f.Apply(f.now, "mesh/east", events.Update{Sequence: events.SequenceAt(f.now), Service: state}, output.Cause{})
}

func (f *autoFixture) hearAll(instances int) {
	for n := range f.size {
		f.hear(fmt.Sprint("s", n), instances)
	}
}

func (f *autoFixture) wantWorkloadEntries(want int, when string) {
	f.t.Helper()
	got := 0
	for _, objects := range f.objects {
		got += len(objects) - 1 // Each service has one host.
	}
	if got != want {
		f.t.Fatalf("%s, there are %d WorkloadEntries, want %d", when, got, want)
	}
}

func TestAutoChoosesByTheCatalog(t *testing.T) {
	for _, test := range []struct{ services, instances, want int }{{10, 5, 50}, {100, 5, 500}, {100, 10, 500}, {201, 1, 0}} {
		f := newAutoFixture(t, " auto ", test.services)
		f.hearAll(test.instances)
		f.wantWorkloadEntries(test.want, fmt.Sprintf("at %d × %d", test.services, test.instances))
	}
}

func TestAutoMovesNothingAtAThreshold(t *testing.T) {
	f := newAutoFixture(t, "Auto", 100)
	f.hearAll(5)
	f.size = 300
	f.hearAll(5)
	f.Tick(f.now)
	f.wantWorkloadEntries(500, "after the catalog has tripled")

	f.restart("Auto")
	f.hearAll(1)
	f.size = 100
	f.hear("s299", 2)
	f.wantWorkloadEntries(100, "after a restart, with room again")
}

func TestAutoShedsOneServiceAtATime(t *testing.T) {
	f := newAutoFixture(t, "WorkloadEntries", 103)
	f.hearAll(10)
	f.hear("s7", 20)
	f.Tick(f.now)
	f.wantWorkloadEntries(1040, "without Auto")

	f.restart("Auto")
	f.Tick(f.now)
	f.wantWorkloadEntries(1020, "before the source is heard")
	f.hearAll(10)
	f.hear("s7", 20)
	for _, want := range []int{1010, 1000, 1000} {
		f.Tick(f.now)
		f.wantWorkloadEntries(want, "a second later")
	}
	f.hearAll(2)
	f.Tick(f.now)
	f.wantWorkloadEntries(200, "after the services have shrunk")
}

func TestAutoMovesNobodyForAGiant(t *testing.T) {
	f := newAutoFixture(t, "Auto", 100)
	f.hearAll(4)
	for _, giant := range []string{"new", "s1"} {
		f.hear(giant, 1001, func(i *events.Instance) { i.Address = "vm" + i.ID + ".example" })
		for range 5 {
			f.Tick(f.now)
		}
	}
	f.wantWorkloadEntries(99*4+2*1001, "with two services that are too big to be inline")
}

func TestAutoRemembersAcrossASpellWithASelector(t *testing.T) {
	f := newAutoFixture(t, "Auto", 500)
	named := func(i *events.Instance) { i.Address = "vm" + i.ID + ".example" }
	f.hear("web", 2, named)

	// With no healthy instance, a host under DNS can't be inline.
	sink := sinkOf("east")
	sink.Spec.Endpoints, sink.Spec.Resolution = "Auto", "DNS"
	config, err := NewConfig(sink)
	if err != nil {
		t.Fatal(err)
	}
	f.Configure(f.now, config)
	f.hear("web", 2, named, func(i *events.Instance) { i.Health = events.Critical })
	if f.objects["web"][0].(*istio.ServiceEntry).Spec.WorkloadSelector == nil {
		t.Fatal("the host has no selector")
	}
	f.size = 1
	f.restart("Auto")
	f.hear("web", 2, named)
	f.wantWorkloadEntries(0, "after it has recovered")
}
