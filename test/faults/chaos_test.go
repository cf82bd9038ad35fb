package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

var (
	seeds    = flag.Uint64("seeds", 3, "how many seeds TestChaos plays")
	onlySeed = flag.Uint64("seed", 0, "the one seed that TestChaos plays")
)

const (
	chaosServices = 40
	chaosSteps    = 80
	chaosStep     = time.Second
	// The first fault is alone for loneSteps, so that no other's report can cover its silence.
	loneSteps = 40
	// seedsAtOnce bounds the processes, as each seed has four agents.
	seedsAtOnce = 4
)

// A seed fixes the faults and the changes. How they interleave with the adapter's reads differs from run to run.
func TestChaos(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	first, last := uint64(1), *seeds
	if *onlySeed != 0 {
		first, last = *onlySeed, *onlySeed
	}
	room := make(chan struct{}, seedsAtOnce)
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			room <- struct{}{}
			t.Cleanup(func() {
				if <-room; t.Failed() {
					t.Logf("To play it again: go test ./test/faults -v -run TestChaos -seed %d", seed)
				}
			})
			newChaos(t, seed).play()
		})
	}
}

// chaos is one history of faults and changes.
type chaos struct {
	*rig
	random *rand.Rand
	// instances are those in Consul. No ID comes back, so one that Consul has after its removal never left.
	instances []consul.Instance
	lastID    int
	// ends holds, by step, what ends the faults.
	ends map[int][]func()
	// ongoing has the faults that can't overlap with themselves.
	ongoing map[string]bool
}

func newChaos(t *testing.T, seed uint64) *chaos {
	// Every three seeds cover a watch for each service, shared watches, and newer Consul.
	front, spec := http2, ""
	if seed%3 == 1 {
		front, spec = plainHTTP, "consul: {maxConnections: 40}"
	}
	c := &chaos{
		rig:    newClusterRig(t, 3, front, consul.Options{ACL: true, Config: manyConnections}),
		random: rand.New(rand.NewPCG(seed, 0)), ends: map[int][]func(){}, ongoing: map[string]bool{},
	}
	if seed%3 == 2 {
		c.proxy.Inject(faultproxy.MarkFiltered(c.ManagementToken))
	}
	for n := range 2 * chaosServices {
		c.instances = append(c.instances, c.newInstance(n%chaosServices))
	}
	c.write(func(ctx context.Context, leader *consul.Agent) error { return leader.Register(ctx, c.instances...) })
	c.follow(spec)
	return c
}

func (c *chaos) play() {
	j := newJudge(c.rig)
	for step := range chaosSteps {
		c.endFaults(step)
		if step == 0 {
			c.schedule(c.failRequests, step, loneSteps)
		} else if step >= loneSteps && c.random.IntN(4) == 0 {
			c.schedule(c.anyFault, step, pick(c, 2, 5, 10, 20, 40))
		}
		c.changeCatalog()
		time.Sleep(time.Until(j.began.Add(time.Duration(step+1) * chaosStep)))
		j.look(c.truth())
	}
	c.endFaults(chaosSteps)
	c.T.Log("The faults have ended")
	c.Within(2*adapterrig.Patience, "convergence, with no doubt", func() error {
		time.Sleep(chaosStep)
		truth := c.truth()
		j.look(truth)
		if err := c.Status().Err; err != nil {
			return err
		}
		return c.mesh.state().equals(truth)
	})
	j.sumUp()
}

func (c *chaos) schedule(begin func() (what string, end func()), step, steps int) {
	what, end := begin()
	last := min(step+steps, chaosSteps)
	c.T.Logf("steps %d to %d: %s", step, last, what)
	c.ends[last] = append(c.ends[last], end)
}

func (c *chaos) endFaults(step int) {
	for _, end := range c.ends[step] {
		end()
	}
}

func pick[T any](c *chaos, choices ...T) T { return choices[c.random.IntN(len(choices))] }

// write tries until a leader takes it.
func (c *chaos) write(request func(context.Context, *consul.Agent) error) {
	c.T.Helper()
	ctx := c.Ctx()
	c.Eventually(func() error {
		leader, err := c.Cluster.Leader(ctx)
		if err != nil {
			return err
		}
		return request(ctx, leader)
	})
}

func (c *chaos) truth() (current state) {
	c.T.Helper()
	c.write(func(ctx context.Context, leader *consul.Agent) (err error) {
		current, err = readState(ctx, leader)
		return err
	})
	return current
}

func (c *chaos) newInstance(service int) consul.Instance {
	c.lastID++
	i := instance(fmt.Sprint("service-", service), 1+c.random.IntN(10))
	i.ID = fmt.Sprint("instance-", c.lastID)
	return i
}

func (c *chaos) changeCatalog() {
	n := c.random.IntN(len(c.instances))
	i, status := c.instances[n], pick(c, api.HealthPassing, api.HealthCritical)
	var change func(context.Context, *consul.Agent) error
	switch c.random.IntN(7) {
	case 0, 1:
		i = c.newInstance(c.random.IntN(chaosServices + 5))
		c.instances = append(c.instances, i)
		change = func(ctx context.Context, a *consul.Agent) error { return a.Register(ctx, i) }
	case 2, 3:
		c.instances = append(c.instances[:n], c.instances[n+1:]...)
		change = func(ctx context.Context, a *consul.Agent) error { return a.Deregister(ctx, i) }
	case 4:
		change = func(ctx context.Context, a *consul.Agent) error { return a.SetStatus(ctx, i, status) }
	case 5:
		change = func(ctx context.Context, a *consul.Agent) error { return a.SetNodeStatus(ctx, i.Node, status) }
	case 6:
		i.Port, i.NodeAddress = 8000+c.random.IntN(100), pick(c, "", "198.51.100.1")
		c.instances[n] = i
		change = func(ctx context.Context, a *consul.Agent) error { return a.Register(ctx, i) }
	}
	c.write(change)
}
