package faults

import (
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

func TestLeaderIsSparedAtRest(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	r := newRig(t, http2, consul.Options{ACL: true, Config: manyConnections})
	r.register(oneEach(1000)...)
	r.follow("")

	// Within this time most first queries end, and half of the services are read again.
	began := time.Now()
	time.Sleep(120 * time.Second)
	t.Logf("count: requests: %d, of which to the leader: %d", r.proxy.Count(faultproxy.Since(began)), r.proxy.Count(faultproxy.Since(began), faultproxy.ToLeader))
	r.atMost(2, r.rate(began, faultproxy.ToLeader), "reads of the leader a second")
	r.WaitNoDoubt()
	r.keptEndpoints()
}
