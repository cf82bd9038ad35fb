package catalog

import (
	"cmp"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// peakWindow is how long a catalog's size is remembered: from one window to two. Judged by its size
// a moment ago, a catalog that loses its services one after the other would never seem to shrink.
const peakWindow = 5 * time.Minute

// longAgo dates a hold that was released, so that it has run out.
var longAgo = time.Unix(1, 0).UTC()

// hold tells a mass removal from ordinary ones.
type hold struct {
	// since is when the hold began, if there is one.
	since time.Time
	// resumed is when a hold began that was on before the sink's restart. It counts until the first listing.
	resumed time.Time

	peak, earlierPeak int
	windowBegan       time.Time
}

func (h *hold) notePresent(now time.Time, services int) {
	if h.since.IsZero() && now.Sub(h.windowBegan) >= peakWindow {
		h.earlierPeak, h.peak, h.windowBegan = h.peak, 0, now
	}
	h.peak = max(h.peak, services)
}

func (h *hold) isMassive(size int, policy sinks.Removal) bool {
	before := max(h.peak, h.earlierPeak)
	lost := before - size
	return lost >= int(policy.HoldMinServices) && lost*100 > before*int(policy.HoldPercent)
}

func (h *hold) began() time.Time { return cmp.Or(h.since, h.resumed) }

func (h *hold) begin(now time.Time) { h.since = cmp.Or(h.began(), now) }

func (h *hold) release() {
	if !h.since.IsZero() {
		h.since = longAgo
	}
	if !h.resumed.IsZero() {
		h.resumed = longAgo
	}
}

func (h *hold) isOver(now time.Time, policy sinks.Removal) bool {
	return !h.since.IsZero() && now.Sub(h.since) >= policy.HoldTimeout.Duration
}
