package e2e

import (
	"testing"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func TestFaultHoldKeepsOnlyItsMassRemoval(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	steady, batch := oneEach("steady", 10), oneEach("batch", 30)
	f.register(append(batch, steady...)...)
	f.waitEachRouted(append(batch, steady...))
	held := func() int32 { return readAs[sinks.IstioSink](f, f.Sink()).Status.Sources[0].HeldRemovals }

	f.deregister(batch...)
	f.waitReason(f.Sink(), "RemovalsHeld")
	f.waitListings(4) // By then two in a row have found the hold unchanged, and the status has its count.
	kept := held()
	f.deregister(steady[0])
	f.waitEndpoints(steady[0].Service)
	for _, job := range oneEach("job", 3) {
		f.register(job)
		f.waitEndpoints(job.Service, job)
		f.deregister(job)
		f.waitEndpoints(job.Service)
	}
	f.wantLoggedOnce("RemovalsHeld")

	t.Log("The hold outlasts a crash of the sink.")
	f.waitListings(2)
	crashed := time.Now()
	f.crashPod(f.Sink())
	f.waitListings(2)
	f.waitReason(f.Sink(), "RemovalsHeld")
	f.wantNoIstioWrites(crashed)
	f.waitObjectCount("workloadentry", int(kept)+len(steady)-1)
}
