package kubernetes

import (
	"slices"
	"time"
)

// istiod pushes only after 100 ms without a change, or after 10 s. Steady writes would hold back
// every push in the mesh, ours and everyone else's, so writes go in bursts with gaps between them.
const (
	gap = 125 * time.Millisecond
	// A burst takes new changes for shortBurst. It goes on up to longBurst only to work off a backlog.
	shortBurst = 100 * time.Millisecond
	longBurst  = 4 * time.Second
	// One that follows straight on a gap takes them only for steadyBurst. The changes that waited would wait on for it.
	steadyBurst = 20 * time.Millisecond
)

// istiod's quiet begins only when it has worked through a burst. It matches each changed entry against
// all its neighbours in the namespace, so a gap is longer by an estimate of the work that is left.
const (
	workPerNeighbour = 2500 * time.Nanosecond
	longestLag       = 600 * time.Millisecond
)

const (
	// No turn begins while maxWrites are under way.
	maxWrites = 16
	// A write that gets no answer counts as under way for stall, however soon or late it fails. So one that hangs holds
	// up no other service for longer, and an API server that is down gets few requests.
	stall = 500 * time.Millisecond
)

// pacer tells when a turn may begin.
type pacer struct {
	began time.Time
	// steady means that this burst began as soon as it could.
	steady bool
	// active is when a write last began or ended.
	active time.Time
	// lag is how long istiod is likely busy after that.
	lag time.Duration
	// underWay has the start of each such write, the oldest first.
	underWay []time.Time
	// drained means that the last write left none waiting. To wait for the answers too would let steady churn prolong a burst.
	drained bool
}

// opens tells when the next turn may begin, unless an answer comes before.
func (p *pacer) opens(now time.Time) time.Time {
	p.underWay = slices.DeleteFunc(p.underWay, func(began time.Time) bool { return now.Sub(began) >= stall })
	age := now.Sub(p.began)
	switch {
	case len(p.underWay) >= maxWrites:
		return p.underWay[0].Add(stall)
	case age >= longBurst || p.drained && (age >= shortBurst || p.steady && age >= steadyBurst):
		return p.gapEnds()
	}
	return now
}

func (p *pacer) gapEnds() time.Time {
	if len(p.underWay) > 0 {
		return p.active.Add(stall)
	}
	return p.active.Add(p.lag + gap)
}

func (p *pacer) start(now time.Time, backlog bool) {
	if !now.Before(p.gapEnds()) {
		p.began = now
		p.steady = now.Sub(p.gapEnds()) < steadyBurst
	}
	p.underWay = append(p.underWay, now)
	p.moveTo(now, 0)
	p.drained = !backlog
}

// answered takes a write that was made or refused, and the number of objects that istiod compares with for it.
func (p *pacer) answered(now, began time.Time, neighbours int) {
	if at := slices.IndexFunc(p.underWay, began.Equal); at >= 0 {
		p.underWay = slices.Delete(p.underWay, at, at+1)
	}
	p.moveTo(now, time.Duration(neighbours)*workPerNeighbour)
}

func (p *pacer) moveTo(now time.Time, work time.Duration) {
	left := max(p.lag-now.Sub(p.active), 0)
	p.lag = min(left+work, longestLag)
	p.active = now
}
