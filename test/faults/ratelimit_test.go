package faults

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

// limit is in requests a second.
const limit = 10

func TestOneFailureUnderARateLimit(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	r := newRig(t, http2, consul.Options{Config: manyConnections})
	all := oneEach(300)
	r.register(all...)
	r.follow("")
	r.proxy.Inject(faultproxy.RateLimit(limit, http.StatusTooManyRequests))

	began := time.Now()
	r.failOneListRead(faultproxy.Immediate, all[0])
	time.Sleep(20 * time.Second)
	r.atMost(limit, r.rate(began), "requests a second")
	r.register(instance("new", 1))
	r.failChecks(all[1])
	r.converges(soon, "changes")
	r.WaitNoDoubt()
	r.keptEndpoints()
}

// After the cut every watch has to be opened again, which the limit allows only bit by bit.
func TestRecoveryUnderARateLimit(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, http2, consul.Options{Config: manyConnections})
			all := oneEach(150)
			r.register(all...)
			r.follow("")
			r.proxy.Inject(faultproxy.RateLimit(limit, status))

			began := time.Now()
			r.proxy.CutConnections()
			r.failChecks(all[0], all[75], all[149])
			r.register(instance("new", 1))
			defer func() {
				r.atMost(4*len(all), r.proxy.Count(faultproxy.Since(began), faultproxy.Answered(status)), "refusals")
			}()
			r.waitReason(adapterrig.Patience, "RateLimited")
			r.converges(adapterrig.Patience+soon, "changes")
			r.WaitNoDoubt()
			r.keptEndpoints()
		})
	}
}

func TestFirstSyncUnderAnAgentsRateLimit(t *testing.T) {
	t.Parallel()
	r := newClusterRig(t, 1, plainHTTP, consul.Options{Config: "limits { rpc_rate = 4, rpc_max_burst = 4 }"})
	all := oneEach(40)
	r.register(all...)
	r.start("")
	defer func() {
		r.atMost(4*len(all), r.proxy.Count(faultproxy.Answered(http.StatusTooManyRequests)), "refusals")
	}()
	r.waitReason(adapterrig.Patience, "RateLimited")
	r.converges(firstSync, "the first sync")
	r.failChecks(all[0], all[39])
	r.converges(adapterrig.Patience, "changes")
	r.WaitNoDoubt()
	r.keptEndpoints()
}
