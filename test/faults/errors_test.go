package faults

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

// failOneListRead returns once a read of the list, of one kind, has got a 500. The removal of a service causes it.
func (r *rig) failOneListRead(kind faultproxy.Match, leaving consul.Instance) {
	r.T.Helper()
	read := faultproxy.All(kind, faultproxy.Path(listPath))
	r.proxy.Inject(faultproxy.FailOnce(read, http.StatusInternalServerError))
	r.deregister(leaving)
	r.Eventually(func() error {
		if r.proxy.Count(read, faultproxy.Answered(http.StatusInternalServerError)) == 0 {
			return errors.New("the list wasn't read again")
		}
		return nil
	})
}

func TestOneFailureCostsOneRetry(t *testing.T) {
	t.Parallel()
	r := newRig(t, http2, consul.Options{Config: manyConnections})
	all := oneEach(200)
	r.register(all...)
	r.follow("")

	began := time.Now()
	r.failOneListRead(faultproxy.Immediate, all[0])
	r.converges(soon, "a removal")
	r.failOneListRead(faultproxy.Blocking, all[1])
	r.register(instance("new", 1))
	r.converges(soon, "a new service")
	r.WaitNoDoubt()
	time.Sleep(5 * time.Second)
	// The limit leaves room for the two reads a second that an adapter at rest may make.
	r.atMost(20+2*int(time.Since(began).Seconds()), r.proxy.Count(faultproxy.Since(began), faultproxy.ToLeader), "reads of the leader")
	r.atMost(len(all)/2, r.proxy.Count(faultproxy.Since(began)), "requests")
	r.keptEndpoints()
}

func TestRefusedBlockingQueries(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusBadGateway} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plainHTTP, consul.Options{})
			all := oneEach(10)
			r.register(all...)
			allow := r.proxy.Inject(faultproxy.Fail(faultproxy.Blocking, status))
			r.start("")
			r.converges(firstSync, "the first sync")

			began := time.Now()
			time.Sleep(15 * time.Second)
			r.atMost(2*len(all), r.rate(began), "requests a second")
			r.atMost(len(all), r.rate(began, faultproxy.ToLeader), "reads of the leader a second")
			r.waitReason(soon, "Polling")
			if len(r.Logged()) == 0 {
				t.Error("nothing was logged")
			}
			r.atMost(5, len(r.Logged()), "log lines")

			r.failChecks(all[0])
			r.deregister(all[1])
			r.register(instance("new", 1))
			r.converges(soon, "changes, by polling")

			allow()
			r.Within(adapterrig.Patience+soon, "the return to blocking queries", func() error {
				if open, reasons := r.proxy.Count(faultproxy.Blocking, faultproxy.Open), r.reasons(); open < len(all) || len(reasons) > 0 {
					return fmt.Errorf("%d are open, and the reasons are %q", open, reasons)
				}
				return nil
			})
			r.keptEndpoints()
		})
	}
}

// Over plain HTTP, 120 services are more than can have a watch each.
func TestBlockedHealthState(t *testing.T) {
	t.Parallel()
	r := newRig(t, plainHTTP, consul.Options{Config: `http_config { block_endpoints = ["/v1/health/state"] }`})
	all := oneEach(120)
	r.register(all...)
	r.start("")
	r.converges(firstSync, "the first sync")
	r.settle()

	r.failChecks(all...)
	r.convergesOrDoubts(soon, "dead instances, or doubt (10 s promised)")
	t.Logf("the reasons are %q", r.reasons())
	r.keptEndpoints()
}

// Each of these reads is one of several ways to learn of a change, so its failure shows nowhere else.
func TestNoErrorIsDiscarded(t *testing.T) {
	t.Parallel()
	stale := func(r faultproxy.Request) bool { return !r.ToLeader }
	for name, c := range map[string]struct {
		services int
		failing  faultproxy.Match
		change   func(*consul.Instance)
	}{
		"one service's blocking query": {
			5, faultproxy.All(faultproxy.Blocking, faultproxy.Path(healthPath+"service-0")), func(i *consul.Instance) { i.Port++ },
		},
		"the sweep": {
			30, faultproxy.All(faultproxy.Immediate, stale, faultproxy.Path(healthPath)), func(i *consul.Instance) { i.Port++ },
		},
		"the watch of nodes": {
			30, faultproxy.Path("/v1/catalog/nodes"), func(i *consul.Instance) { i.NodeAddress = "198.51.100.1" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plainHTTP, consul.Options{})
			all := oneEach(c.services)
			r.register(all...)
			r.proxy.Inject(faultproxy.Fail(c.failing, http.StatusInternalServerError))
			r.start("consul: {maxConnections: 40}")
			r.converges(firstSync, "the first sync")
			r.settle()

			for i := range all {
				c.change(&all[i])
			}
			r.register(all...)
			r.convergesOrDoubts(30*time.Second, "changes, or doubt")

			began := time.Now()
			time.Sleep(15 * time.Second)
			r.atMost(c.services, r.rate(began), "requests a second")
			r.atMost(c.services+5, len(r.Logged()), "log lines")
			if !slices.ContainsFunc(r.Logged(), func(line string) bool { return strings.Contains(line, "answers 500") }) {
				t.Errorf("no log line has the error: %q", r.Logged())
			}
			r.keptEndpoints()
		})
	}
}
