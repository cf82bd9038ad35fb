package consul

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// outageAfter is how long the list must fail to be an outage.
	outageAfter = 3 * time.Second
	// limitedAfter is the same for a list that is refused for a rate limit.
	limitedAfter = 10 * time.Second
)

// outage tells a Consul that is down from one that has failed a request or two. It goes by the leader's reads of the list
// of services, which are made every few seconds: a single service may fail alone.
//
// The list is well, failing, or after some time of that in an outage. One good read makes it well again. A 503 counts as
// a rate limit only while other requests get through, since a balancer with no Consul behind it gives that answer to all.
type outage struct {
	mu sync.Mutex
	// failingSince is when the first of the reads began that have failed since the last success. It is zero with none.
	failingSince time.Time
	limited      bool
	// answeredAt is when any immediate request last succeeded. A blocking query may have been let in long before.
	answeredAt time.Time
}

func (o *outage) noteList(began time.Time, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.limited = ReasonOf(err) == ReasonRateLimited
	if err == nil {
		o.failingSince = time.Time{}
	} else if o.failingSince.IsZero() {
		o.failingSince = began
	}
}

// noteRequest takes the outcome of any request. It gives the error back, with another reason where it is no rate limit.
func (o *outage) noteRequest(now time.Time, r request, err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && r.After == 0 {
		o.answeredAt = now
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.status != http.StatusServiceUnavailable || failure.Reason != ReasonRateLimited || o.failingSince.IsZero() {
		return err
	}
	if now.Sub(clock.Latest(o.failingSince, o.answeredAt)) <= outageAfter {
		return err
	}
	unavailable := *failure
	unavailable.Reason = ReasonConsulError
	return &unavailable
}

func (o *outage) isOn(now time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failingSince.IsZero() {
		return false
	}
	lasted := now.Sub(o.failingSince)
	return lasted > limitedAfter || !o.limited && lasted > outageAfter
}
