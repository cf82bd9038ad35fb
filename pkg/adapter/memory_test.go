package adapter

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/watch"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestOnlyANewReleaseValueForgetsTheServices(t *testing.T) {
	packed, err := packMemory(storedMemory{watch.Memory{Origin: events.Origin{Datacenter: "east"}, Services: map[string]watch.Seen{"web": {Nodes: []string{"a"}}}}, "1"})
	if err != nil {
		t.Fatal(err)
	}
	for release, want := range map[string]int{"": 1, "1": 1, "2": 0} {
		memory := recall(t.Context(), map[string]string{memoryAnnotation: packed}, release)
		if len(memory.Services) != want || memory.Datacenter != "east" {
			t.Errorf("with the value %q, the memory is %+v", release, memory)
		}
	}
}

func TestAnEarlierReleasesDatacenterIsRecalled(t *testing.T) {
	if got := recall(t.Context(), map[string]string{lease.ReportAnnotation: `{"datacenter": "east"}`}, "").Datacenter; got != "east" {
		t.Errorf("the datacenter is %q", got)
	}
}

func TestAMemoryIsCutToFit(t *testing.T) {
	for _, test := range []struct{ services, keptServices, keptNodes int }{{1000, 1000, 5000}, {5000, 5000, 5}, {50000, 0, 0}} {
		random := rand.New(rand.NewPCG(1, 0))
		memory := watch.Memory{Origin: events.Origin{Datacenter: "east"}, Services: map[string]watch.Seen{}}
		for i := range test.services {
			seen := watch.Seen{InDoubt: i == 0}
			for range 5 {
				seen.Nodes = append(seen.Nodes, fmt.Sprintf("vm-%08x", random.Uint32()))
			}
			memory.Services[fmt.Sprintf("app-%012x", random.Uint64()>>16)] = seen
		}
		packed, err := packMemory(storedMemory{Memory: memory})
		kept := recall(t.Context(), map[string]string{memoryAnnotation: packed}, "")
		nodes := 0
		for _, seen := range kept.Services {
			nodes += len(seen.Nodes)
		}
		if len(packed) > mostMemoryBytes || kept.Datacenter != "east" || len(kept.Services) != test.keptServices || nodes != test.keptNodes || (err != nil) != (test.keptServices == 0) {
			t.Errorf("of %d services, %d are kept with %d nodes in %d bytes: %v", test.services, len(kept.Services), nodes, len(packed), err)
		}
	}
}
