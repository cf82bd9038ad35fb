package pipeline

import (
	"slices"
	"testing"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// expectRouted compares the addresses of a service's WorkloadEntries, once all is written.
func (f *fixture) expectRouted(service string, want ...string) {
	f.t.Helper()
	f.settle()
	var got []string
	for _, object := range f.objects {
		if entry, ok := object.(*istio.WorkloadEntry); ok && entry.Annotations[translate.AnnotationService] == service {
			got = append(got, entry.Spec.Address)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		f.t.Errorf("%s has %q, want %q", service, got, want)
	}
}

func (f *fixture) hearListing(names ...string) {
	f.now = f.now.Add(time.Second)
	listing := &events.Listing{Services: names, ResyncSeconds: 60, Catalog: events.Catalog{Size: len(names)}}
	f.Apply(f.now, "mesh/dc1", events.Update{Sequence: events.SequenceAt(f.now), Listing: listing}, output.Cause{})
}

func TestAServiceFollowsTheOneThatItsAddressNames(t *testing.T) {
	f := &fixture{t: t, now: time.Unix(1_800_000_000, 0), objects: map[output.Key]output.Object{}}
	sink := sinkOf("dc1")
	f.start(sink)
	// The service consul is excluded, so it has no objects to be restored from.
	f.hear("dc1", "ui", "consul.service.consul")
	f.expectRouted("ui")
	f.hear("dc1", "consul", "10.0.0.1")
	f.expectRouted("ui", "10.0.0.1")
	f.hear("dc1", "consul", "10.0.0.2", "10.0.0.3")
	f.expectRouted("ui", "10.0.0.2", "10.0.0.3")

	t.Log("After a restart it keeps its endpoints until that service is heard of, or is known to be gone.")
	f.start(sink)
	f.hear("dc1", "ui", "consul.service.consul")
	f.hearListing("consul", "ui")
	f.expectRouted("ui", "10.0.0.2", "10.0.0.3")
	f.hearListing("ui")
	f.expectRouted("ui")
}
