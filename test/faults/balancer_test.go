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

// In these tests Consul keeps its limit of 200 connections from the balancer. The balancer answers 502 beyond it.
var (
	noConnection = faultproxy.Answered(http.StatusBadGateway)
	cutAsIdle    = faultproxy.Answered(http.StatusGatewayTimeout)
)

func TestBalancerThatSpeaksHTTP1ToConsul(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	r := newRig(t, http2, consul.Options{})
	all := oneEach(300)
	r.register(all...)
	r.start("")
	defer func() { t.Logf("count: refused connections in all: %d", r.proxy.Count(noConnection)) }()
	r.converges(firstSync, "the first sync")
	r.waitReason(adapterrig.Patience, "WatchesLimited")
	r.WaitNoDoubt()

	// The adapter may try now and then whether the limit is still there. Most of the time others need room.
	began, full := time.Now(), 0
	for range 45 {
		if time.Sleep(time.Second); r.proxy.Count(faultproxy.Open) > 195 {
			full++
		}
	}
	r.atMost(22, full, "seconds of 45 with hardly a connection left")
	r.atMost(10, r.rate(began, noConnection), "refused connections a second")
	r.failChecks(all...)
	r.register(instance("new", 1))
	r.converges(adapterrig.Patience, "a change to each service")
	r.keptEndpoints()
}

// A query that is cut keeps its connection to Consul until its wait ends, so each round of cuts uses up more.
func TestBalancerThatCutsIdleRequests(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const idle = 30 * time.Second
	r := newRig(t, http2, consul.Options{})
	all := oneEach(70)
	r.register(all...)
	r.proxy.Inject(faultproxy.CutIdle(idle))
	r.follow("")

	// That is time for two rounds of cuts, and the adapter has to learn from the first.
	time.Sleep(2*idle + 10*time.Second)
	r.atMost(len(all)*5/4, r.proxy.Count(cutAsIdle), "cut queries")
	r.atMost(0, r.proxy.Count(noConnection), "refused connections")
	r.failChecks(all...)
	r.converges(soon, "a change to each service")
	r.WaitNoDoubt()
	r.keptEndpoints()
}

func TestUserBoundsWatchesAndWaits(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const maxWatches, idle = 50, 20 * time.Second
	r := newRig(t, http2, consul.Options{})
	all := oneEach(220)
	r.register(all...)
	r.proxy.Inject(faultproxy.CutIdle(idle))
	r.follow(fmt.Sprintf("consul: {maxWatches: %d, maxWait: 10s}", maxWatches))

	most := 0
	for end := time.Now().Add(idle + 5*time.Second); time.Now().Before(end); time.Sleep(time.Second) {
		most = max(most, r.proxy.Count(faultproxy.Blocking, faultproxy.Open, faultproxy.Path(healthPath)))
	}
	r.atMost(maxWatches, most, "open watches of services")
	r.failChecks(all...)
	r.converges(adapterrig.Patience, "a change to each service")
	r.atMost(0, r.proxy.Count(cutAsIdle), "cut queries")
	r.atMost(0, r.proxy.Count(noConnection), "refused connections")
	r.keptEndpoints()
}
