package outbox

import "time"

// earlyPeriods are those of the first rounds, when the Trigger may not be ready yet.
var earlyPeriods = []time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second}

// minResyncGap stretches a round of many services, to stay under 100 resyncs a second.
const minResyncGap = 10*time.Millisecond + 100*time.Microsecond

// rounds times one listing a period, and one resync of each service, spread evenly over the period.
type rounds struct {
	resync time.Duration
	// These count the listings so far, and the rounds of resyncs.
	listings, begun         int
	nextListing, nextResync time.Time
	// remaining are the services that the present round has yet to come to, one each gap.
	remaining []string
	gap       time.Duration
}

func newRounds(now time.Time, resync time.Duration) rounds {
	// The first round is the one that reading each service brings about.
	r := rounds{resync: resync, nextListing: now, begun: 1}
	r.nextResync = now.Add(r.period(0))
	return r
}

func (r *rounds) period(round int) time.Duration {
	if round < len(earlyPeriods) {
		return min(earlyPeriods[round], r.resync)
	}
	return r.resync
}

// takeListing reports whether one is due, and then counts it as sent.
func (r *rounds) takeListing(now time.Time) bool {
	if now.Before(r.nextListing) {
		return false
	}
	r.nextListing = now.Add(r.period(r.listings))
	r.listings++
	return true
}

// takeResyncs gives the services that are due. A round is of those that exist as it begins.
func (r *rounds) takeResyncs(now time.Time, existing func() []string) (due []string) {
	// A small delay is made up for, so that a round keeps its length. A long one is not, or a burst would follow.
	if now.Sub(r.nextResync) > time.Second {
		r.nextResync = now
	}
	for !now.Before(r.nextResync) {
		if len(r.remaining) == 0 {
			r.remaining = existing()
			r.gap = max(r.period(r.begun)/time.Duration(max(len(r.remaining), 1)), minResyncGap)
			r.begun++
		}
		if len(r.remaining) > 0 {
			due = append(due, r.remaining[0])
			r.remaining = r.remaining[1:]
		}
		r.nextResync = r.nextResync.Add(r.gap)
	}
	return due
}
