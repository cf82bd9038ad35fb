package catalog

import (
	"slices"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// peakWindow is how long a catalog's size is remembered: from one window to two. Judged by its size
	// a moment ago, a catalog that loses its services one after the other would never seem to shrink.
	peakWindow = 5 * time.Minute

	// A mass removal is over when the catalog has stopped shrinking for so many of its own pauses, and for minQuiet.
	quietPauses = 3
	minQuiet    = time.Second
	// quietPerService allows for an adapter reading a big catalog's list less often.
	quietPerService = 10 * time.Millisecond
)

// decline tells how far a catalog has shrunk, and at what pace.
type decline struct {
	peak, earlierPeak int
	windowBegan       time.Time
	// falls are the sizes on the way down to the present one, each with the event that first told of it.
	falls []fall
}

type fall struct {
	size     int
	sequence events.Sequence
}

func (d *decline) notePresent(now time.Time, services int) {
	if now.Sub(d.windowBegan) >= peakWindow {
		d.earlierPeak, d.peak, d.windowBegan = d.peak, 0, now
	}
	d.peak = max(d.peak, services)
}

func (d *decline) noteSize(sequence events.Sequence, from, to int) {
	if to < from {
		d.falls = append(d.falls, fall{to, sequence})
	} else if to > from {
		d.falls = slices.DeleteFunc(d.falls, func(f fall) bool { return f.size < to })
	}
}

func (d *decline) before() int { return max(d.peak, d.earlierPeak) }

// quiet gives the pause that would end the decline. It goes by the longest pause so far, since services often leave
// in waves. The first quarter sets no pace: it may be ordinary removals that happened to come earlier.
func (d *decline) quiet(size int) time.Duration {
	lost := d.before() - size
	quiet := max(minQuiet, time.Duration(lost)*quietPerService)
	for i := 1; i < len(d.falls); i++ {
		if last := d.falls[i-1]; last.size < d.before()-lost/4 {
			quiet = max(quiet, quietPauses*d.falls[i].sequence.Time().Sub(last.sequence.Time()))
		}
	}
	return quiet
}

func isMassive(before, after int, policy sinks.Removal) bool {
	lost := before - after
	return lost >= int(policy.HoldMinServices) && lost*100 > before*int(policy.HoldPercent)
}
