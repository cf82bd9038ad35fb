package kubernetes

import (
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// istiod pushes only after 100 ms without a change, or after 10 s. Steady writes would hold back
// every push in the mesh, ours and everyone else's, so writes go in bursts with gaps between them.
const (
	gap = 140 * time.Millisecond
	// A burst takes new changes for shortBurst. It goes on up to longBurst only to work off a backlog.
	shortBurst = 100 * time.Millisecond
	longBurst  = 4 * time.Second
	// One that follows straight on a gap takes them only for steadyBurst. The changes that waited would wait on for it.
	steadyBurst = 20 * time.Millisecond
	// stall is how long anything waits for a write under way, so that one that hangs doesn't hold up the rest.
	stall = 500 * time.Millisecond
)

// istiod's quiet begins only when it has worked through a burst. It matches each changed entry against
// all its neighbours in the namespace, so a gap is longer by an estimate of the work that is left.
const (
	workPerNeighbour = 2500 * time.Nanosecond
	longestLag       = 600 * time.Millisecond
)

var outageBackoff = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 3 * time.Second}

type pacer struct {
	began time.Time
	// steady means that this burst began as soon as it could.
	steady bool
	// active is when a write last began or ended.
	active time.Time
	// lag is how long istiod is likely busy after that.
	lag time.Duration
	// inFlight leaves out the writes that have stalled.
	inFlight int
	// drained means that the last write left none waiting. To wait for the answers too would let steady churn prolong a burst.
	drained bool

	// While the API server fails, single writes probe it, at growing intervals. nextProbe is zero otherwise.
	nextProbe time.Time
	backoff   wait.Backoff
}

// opens tells when the next write may start.
func (p *pacer) opens(now time.Time) time.Time {
	age := now.Sub(p.began)
	switch {
	case p.isProbing():
		return p.nextProbe
	case age >= longBurst || p.drained && (age >= shortBurst || p.steady && age >= steadyBurst):
		return p.gapEnds()
	}
	return now
}

func (p *pacer) gapEnds() time.Time {
	if p.inFlight > 0 {
		return p.active.Add(stall)
	}
	return p.active.Add(p.lag + gap)
}

func (p *pacer) start(now time.Time, backlog bool) {
	if !now.Before(p.gapEnds()) {
		p.began, p.steady = now, now.Sub(p.gapEnds()) < steadyBurst
	}
	p.inFlight++
	p.moveTo(now, 0)
	p.drained = !backlog
	if p.isProbing() {
		p.nextProbe = now.Add(p.backoff.Step())
	}
}

func (p *pacer) moveTo(now time.Time, work time.Duration) {
	p.active, p.lag = now, min(max(p.lag-now.Sub(p.active), 0)+work, longestLag)
}

// forget stops waiting for a write, which has ended or stalled.
func (p *pacer) forget() { p.inFlight-- }

func (p *pacer) done(now time.Time, neighbours int) {
	p.moveTo(now, time.Duration(neighbours)*workPerNeighbour)
}

func (p *pacer) isProbing() bool { return !p.nextProbe.IsZero() }

func (p *pacer) startProbing(now time.Time) {
	if !p.isProbing() {
		p.backoff = outageBackoff
		p.nextProbe = now.Add(p.backoff.Step())
	}
}

func (p *pacer) stopProbing() { p.nextProbe = time.Time{} }
