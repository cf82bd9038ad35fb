package outbox

import (
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// Resends would triple the Broker's work just when it is busiest. So they get only what the changes leave of this rate.
// The rest wait, one for each service, until there is room or the service's round or next change makes them needless.
const resendRate, resendBurst = 20, 60

// resends are those that are due.
type resends struct {
	room *rate.Limiter
	// waiting also has services whose resend has become needless since.
	waiting []*service
}

func newResends() resends { return resends{room: rate.NewLimiter(resendRate, resendBurst)} }

// noteChange may overdraw the room by a second's worth, or resends would take each bit of it before the next change does.
func (r *resends) noteChange(now time.Time) {
	if r.room.TokensAt(now) > -resendRate {
		r.room.ReserveN(now, 1)
	}
}

func (r *resends) nextAt(now time.Time) (time.Time, bool) {
	lacking := max(1-r.room.TokensAt(now), 0)
	return now.Add(time.Duration(lacking/resendRate*float64(time.Second)) + time.Microsecond), len(r.waiting) > 0
}

func (o *Outbox) queueResend(s *service) {
	if s.resendWaits = true; !s.inResends {
		s.inResends, o.resends.waiting = true, append(o.resends.waiting, s)
	}
}

func (o *Outbox) releaseResends(now time.Time) {
	for r := &o.resends; len(r.waiting) > 0; r.waiting[0], r.waiting = nil, r.waiting[1:] {
		s := r.waiting[0]
		if s.resendWaits {
			if !r.room.AllowN(now, 1) {
				return
			}
			o.queueResync(now, s)
		}
		s.inResends = false
	}
}

// pruneResends goes with a listing, which repeats every deregistration. No round does, so they would wait for good.
func (o *Outbox) pruneResends() {
	o.resends.waiting = slices.DeleteFunc(o.resends.waiting, func(s *service) bool {
		s.resendWaits = s.resendWaits && s.exists()
		s.inResends = s.resendWaits
		o.forgetIfDone(s)
		return !s.resendWaits
	})
}
