package faults

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

var targets = map[string]faultproxy.Match{
	"all requests":        faultproxy.Any,
	"blocking queries":    faultproxy.Blocking,
	"plain reads":         faultproxy.Immediate,
	"reads of the leader": faultproxy.ToLeader,
	"the list":            faultproxy.Path(listPath),
	"every service":       faultproxy.Path(healthPath),
	"some services":       faultproxy.Path(healthPath + "service-2"),
	"the checks":          faultproxy.Path("/v1/health/state"),
	"the nodes":           faultproxy.Path("/v1/catalog/nodes"),
	"permission checks":   faultproxy.Path("/v1/internal"),
}

// failRequests begins a fault of some of the requests.
func (c *chaos) failRequests() (what string, end func()) {
	target := pick(c, slices.Sorted(maps.Keys(targets))...)
	match := targets[target]
	switch c.random.IntN(6) {
	case 0:
		return "no answer for " + target, c.proxy.Inject(faultproxy.Drop(match))
	case 1:
		return "half an answer for " + target, c.proxy.Inject(faultproxy.Truncate(match))
	case 2:
		delay := pick(c, 200*time.Millisecond, 3*time.Second, 20*time.Second)
		return fmt.Sprint("a delay of ", delay, " for ", target), c.proxy.Inject(faultproxy.Delay(match, delay))
	}
	status := pick(c, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable)
	return fmt.Sprint(status, " for ", target), c.proxy.Inject(faultproxy.Fail(match, status))
}

func (c *chaos) anyFault() (what string, end func()) {
	switch c.random.IntN(12) {
	case 0:
		perSecond := pick(c, 3, 10)
		return fmt.Sprint("a limit of ", perSecond, " a second"), c.proxy.Inject(faultproxy.RateLimit(perSecond, http.StatusTooManyRequests))
	case 1:
		return "idle requests are cut", c.proxy.Inject(faultproxy.CutIdle(10 * time.Second))
	case 2:
		return c.alone("the proxy is down", c.proxy.Down)
	case 3:
		return c.alone("the client agent is down", func() func() { return c.stop(c.Cluster.ClientAgent) })
	case 4:
		return c.alone("the leader is down", func() func() {
			leader, err := c.Cluster.Leader(c.Ctx())
			c.Must(err)
			return c.stop(leader)
		})
	case 5:
		return c.alone("the token loses some services", func() func() {
			c.setRules(consul.ReadCatalog + deny("service_prefix", hiddenPrefix))
			return func() { c.setRules(consul.ReadCatalog) }
		})
	case 6:
		return c.cutConnections()
	}
	return c.failRequests()
}

func (c *chaos) cutConnections() (what string, end func()) {
	c.proxy.CutConnections()
	return "connections are cut at the start and the end", c.proxy.CutConnections
}

// alone begins a fault unless it is going on already.
func (c *chaos) alone(what string, begin func() (end func())) (string, func()) {
	if c.ongoing[what] {
		return c.cutConnections()
	}
	c.ongoing[what] = true
	end := begin()
	return what, func() {
		end()
		delete(c.ongoing, what)
	}
}

func (c *chaos) stop(agent *consul.Agent) (restart func()) {
	agent.Stop()
	return func() { c.Must(agent.Restart(c.Ctx())) }
}

func (c *chaos) setRules(rules string) {
	c.write(func(ctx context.Context, leader *consul.Agent) error {
		return c.Token.Through(leader).SetRules(ctx, rules)
	})
}
