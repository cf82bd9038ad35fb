package faults

import (
	"fmt"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func (r *rig) waitAddress(want string) {
	r.T.Helper()
	r.WaitStatus("the address "+want+", with no doubt", func(s adapter.Status) bool { return s.Address == want && s.Err == nil })
}

func TestFailoverRemovesNothing(t *testing.T) {
	t.Parallel()
	r := newClusterRig(t, 3, plainHTTP, consul.Options{ACL: true})
	leader, others := r.Agent, []*consul.Agent{}
	for _, server := range r.Cluster.Servers {
		if server != leader {
			others = append(others, server)
		}
	}
	all := oneEach(20)
	r.register(all...)
	r.follow(fmt.Sprintf("consul: {addresses: [%q, %q]}", leader.URL(), others[0].URL()))
	r.waitAddress(r.proxy.URL)

	t.Log("The client agent stops")
	r.Cluster.ClientAgent.Stop()
	r.failChecks(all[0])
	r.deregister(all[1])
	r.converges(adapterrig.Patience, "changes, from the second address")
	r.waitAddress(leader.URL())
	r.waitReason(soon, "FailedOver")

	t.Log("The leader stops")
	leader.Stop()
	var err error
	r.Agent, err = r.Cluster.Leader(r.Ctx())
	r.Must(err)
	r.Eventually(func() error { return r.Register(r.Ctx(), instance("new", 1)) })
	r.deregister(all[2])
	r.converges(adapterrig.Patience, "changes, from the third address")
	r.waitAddress(others[0].URL())
	r.keptEndpoints()
}

// A second address that leads to another datacenter is a mistake which shows only once the first fails.
func TestFailoverToAnotherDatacenterRemovesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, plainHTTP, consul.Options{})
	stranger := adapterrig.New(t, consul.Options{Datacenter: "dc2"}, "")
	r.register(oneEach(5)...)
	r.follow(fmt.Sprintf("{consul: {addresses: [%q]}, resyncPeriod: 2s}", stranger.URL()))

	up := r.proxy.Down()
	r.waitDoubt()
	time.Sleep(soon)
	r.keptEndpoints()
	up()
	r.register(instance("new", 1))
	r.converges(adapterrig.Patience, "a change, from the first address")
	r.waitAddress(r.proxy.URL)
	r.keptEndpoints()
}
