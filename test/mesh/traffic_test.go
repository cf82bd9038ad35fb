//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
)

const (
	callPause = 5 * time.Millisecond
	// In a run of 200 random choices, a share is off by this much less than once in a hundred times. A wrong share that
	// the tests tell apart is over five standard deviations from that bound.
	runLength, tolerance = 200, 0.09
)

// shares are the weights of servers, by their IDs.
type shares map[string]int

func evenly(instances ...*instance) shares {
	all := shares{}
	for _, i := range instances {
		all[i.ID] = 1
	}
	return all
}

// check fails unless exactly these servers have answered a run of calls, each about as often as its weight says.
func (want shares) check(run calls.Log) error {
	if err := run.Err(); err != nil {
		return err
	}
	total := 0
	for _, weight := range want {
		total += weight
	}
	got := run.Shares()
	fits := len(got) == len(want)
	for server, weight := range want {
		off := math.Abs(float64(got[server])/float64(len(run)) - float64(weight)/float64(total))
		fits = fits && got[server] > 0 && off <= tolerance
	}
	if !fits {
		return fmt.Errorf("the last calls went to %v, want the shares %v", got, want)
	}
	return nil
}

// traffic is steady calls, none of which may fail until the test ends.
type traffic struct {
	mesh    *mesh
	streams map[string]*calls.Steady
}

// callSteadily has each pod call an address over and over.
func (m *mesh) callSteadily(from []*pod, protocol calls.Protocol, address string) *traffic {
	m.t.Helper()
	t := &traffic{mesh: m, streams: map[string]*calls.Steady{}}
	for _, p := range from {
		t.add(fmt.Sprintf("%s from %s to %s", protocol, p, address), calls.To(p.Machine, protocol, address))
	}
	return t
}

func (m *mesh) repeat(what string, call calls.Func) *traffic {
	m.t.Helper()
	t := &traffic{mesh: m, streams: map[string]*calls.Steady{}}
	t.add(what, call)
	return t
}

func (t *traffic) add(what string, call calls.Func) {
	stream := calls.Repeat(call, callPause)
	t.streams[what] = stream
	t.mesh.beforeEnd = append(t.mesh.beforeEnd, func() {
		stream.Stop()
		t.mesh.t.Logf("%s: %d calls", what, len(stream.Calls()))
		if err := stream.Calls().Err(); err != nil {
			t.mesh.t.Errorf("%s: %v", what, err)
		}
	})
}

// wait waits until a run of new calls from each caller has these shares.
func (t *traffic) wait(want shares) {
	t.mesh.t.Helper()
	before := map[string]int{}
	for what, stream := range t.streams {
		before[what] = len(stream.Calls())
	}
	for what, stream := range t.streams {
		t.mesh.eventually(func(context.Context) error {
			log := stream.Calls()
			if err := log.Err(); err != nil {
				t.mesh.t.Fatalf("%s: %v", what, err)
			}
			if len(log)-before[what] < runLength {
				return fmt.Errorf("%s: only %d calls have ended", what, len(log)-before[what])
			}
			if err := want.check(log[len(log)-runLength:]); err != nil {
				return fmt.Errorf("%s: %w", what, err)
			}
			return nil
		})
	}
}

func (t *traffic) stop() {
	for _, stream := range t.streams {
		stream.Stop()
	}
}

func (t *traffic) waitAndStop(want shares) {
	t.mesh.t.Helper()
	t.wait(want)
	t.stop()
}
