//go:build simulation

package simulation

import (
	"math/rand/v2"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

const (
	faultyFor    = time.Minute
	longestSpell = 15 * time.Second
	// A skew leaves every sequence within the sink's limit.
	adapterSkew, sinkSkew = 4 * time.Minute, 20 * time.Second
)

// profile is the weather of one seed.
type profile struct {
	loss, duplicates float64
	longestDelay     time.Duration
	services         int
	skewed           bool
	// holds makes the sink hold removals at sizes that so small a catalog reaches.
	holds bool
	// parts makes one service too big for an event. It is rare, because it is slow.
	parts bool
	// switches makes the sink change between WorkloadEntries and inline endpoints now and then.
	switches bool
	// crowded puts the instances on a few addresses, each with a port of its own, as a scheduler does.
	crowded bool
	// These make people claim services, pause the sink, and change its output.
	claims, pauses, changesOutput bool
}

func newWorld(seed uint64, s sabotage) *world {
	w := &world{sabotage: s, random: rand.New(rand.NewPCG(seed, 0)), seen: map[string]int{}}
	w.profile = profile{
		loss:          pick(w, 0, 0.1, 0.3, 0.5),
		duplicates:    pick(w, 0, 0.1, 0.3),
		longestDelay:  pick(w, 0, time.Second, 20*time.Second),
		services:      2 + w.random.IntN(3),
		skewed:        w.chance(0.5),
		holds:         w.chance(0.25),
		parts:         seed%100 == 0,
		switches:      w.chance(0.25),
		crowded:       seed%8 == 1,
		claims:        seed%4 == 2,
		pauses:        seed%3 == 0,
		changesOutput: seed%5 == 3,
	}
	w.sink.inline = w.chance(0.3)
	w.sink.claims = map[string]*sinks.ServiceClaim{}
	w.broker.world, w.sink.world = w, w
	w.judge, w.api = newJudge(w), newAPIServer(w)
	w.datacenters = []*datacenter{newDatacenter(w, "east")}
	if w.chance(0.3) {
		w.datacenters = append(w.datacenters, newDatacenter(w, "west"))
		w.note("second source")
	}
	return w
}

// play runs the whole history, and gives the first broken promise.
func (w *world) play() *violation {
	w.sink.start()
	for _, dc := range w.datacenters {
		dc.adapter.start()
	}
	w.runFor(w.upTo(2 * time.Second))

	w.faulty = true
	for range 16 {
		w.after(w.upTo(faultyFor), func() { pick(w, w.datacenters...).changeSomething() })
	}
	for range 6 {
		w.after(w.upTo(faultyFor), w.strike)
	}
	if w.switches {
		for range 4 {
			w.after(w.upTo(faultyFor), w.sink.switchEndpoints)
		}
	}
	if w.claims {
		for range 4 {
			w.after(w.upTo(faultyFor), w.changeClaim)
		}
	}
	if w.pauses {
		w.after(w.upTo(faultyFor), w.pause)
	}
	if w.changesOutput {
		w.after(w.upTo(faultyFor/2), w.changeOutput)
	}
	w.faultsEnd = w.elapsed + faultyFor
	w.after(faultyFor, func() { w.faulty = false })
	w.runFor(faultyFor)
	w.note("faults stop")

	w.runFor(2 * resync)
	if difference := w.judge.difference(lingering{hosts: true, endpoints: w.mayHold()}); difference != "" {
		w.fail(converges, "two resync periods after the faults: %s", difference)
	}
	if w.sink.core != nil {
		for _, source := range w.sink.core.Status(w.sink.now()).Sources {
			if len(source.Overdue) > 0 {
				w.fail(converges, "two resync periods after the faults, %v are overdue", source.Overdue)
			}
		}
	}
	w.awaitRemovals()
	w.awaitOldOutput()
	w.restartIdle()
	return w.violation
}

// mayHold is also true at the default thresholds, once a selection has left nothing.
func (w *world) mayHold() bool { return w.holds || w.seen["nothing selected"] > 0 }

// awaitRemovals lets holds and grace periods run out. A hold is timed by clocks that may be skewed.
func (w *world) awaitRemovals() {
	deadline := w.elapsed + gracePeriod + 2*time.Second
	if w.mayHold() {
		deadline += holdTimeout + 2*sinkSkew
	}
	for w.violation == nil && w.judge.difference(lingering{}) != "" {
		if w.elapsed >= deadline {
			w.fail(converges, "after holds and grace periods: %s", w.judge.difference(lingering{}))
		}
		w.runFor(time.Second)
	}
}

// awaitOldOutput lets a change of output end. Its last step changes the form of what is served.
func (w *world) awaitOldOutput() {
	if w.sink.retired == "" {
		return
	}
	w.runFor(15 * time.Second)
	objects := w.sink.core.output.Status().MCP.Objects
	if objects != lease.ObjectsNone || len(w.api.stored().Objects()) > 0 {
		w.fail(converges, "the retired objects are %s, and %d are left", objects, len(w.api.stored().Objects()))
	}
	if difference := w.judge.difference(lingering{}); difference != "" {
		w.fail(converges, "after the change of output: %s", difference)
	}
}

func (w *world) restartIdle() {
	w.note("idle restart")
	w.judge.idle = true
	w.sink.stop(w.chance(0.5))
	w.sink.start()
	for _, dc := range w.datacenters {
		dc.adapter.stop()
		dc.adapter.start()
	}
	w.runFor(1200 * time.Millisecond) // Every service and two listings are heard by then.
}

// spell gives the length of a fault, which is over when the faults stop.
func (w *world) spell() time.Duration {
	return max(min(w.upTo(longestSpell), w.faultsEnd-w.elapsed), 0)
}

func (w *world) strike() {
	dc := pick(w, w.datacenters...)
	pick(w,
		dc.adapter.restart, dc.adapter.runWithWrongClock, dc.changeFilter, dc.goDark, dc.hideInstances, dc.wipe,
		w.sink.restart, w.sink.restart, w.broker.goDown, w.api.goDown, w.api.breakWatch, w.api.editByHand, w.api.editByHand,
		dc.adapter.handOver, func() { w.sink.handOver(func() {}) },
	)()
}

func (w *world) skew(most time.Duration) time.Duration {
	if !w.skewed {
		return 0
	}
	w.note("clock skew")
	return w.upTo(2*most) - most
}
