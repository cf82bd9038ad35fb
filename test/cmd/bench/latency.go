package main

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

const samples = 25

// medians are those of single changes, each made when all is quiet.
type medians struct{ floor, added, failed time.Duration }

// sampleChanges takes turns: an entry by hand, a new instance, and that instance's check failing.
func (r *rig) sampleChanges(ctx context.Context, quiet time.Duration, instance func(sample int) consul.Instance) (medians, error) {
	var floor, added, failed []time.Duration
	for sample := range samples {
		for _, measure := range []func() error{
			into(&floor, func() (time.Duration, error) { return r.timeByHand(ctx) }),
			into(&added, func() (time.Duration, error) { return r.timeRegister(ctx, true, instance(sample)) }),
			into(&failed, func() (time.Duration, error) {
				return r.timeRegister(ctx, false, instance(sample).WithStatus(api.HealthCritical))
			}),
		} {
			backoff.Sleep(ctx, quiet)
			if err := measure(); err != nil {
				return medians{}, err
			}
		}
	}
	return medians{percentile(floor, 50), percentile(added, 50), percentile(failed, 50)}, nil
}

func into(times *[]time.Duration, measure func() (time.Duration, error)) func() error {
	return func() error {
		took, err := measure()
		*times = append(*times, took)
		return err
	}
}

// spare gives instances that aren't in the catalog yet, of its last services. A batch shares none with another.
func (c catalog) spare(batch int) func(int) consul.Instance {
	return func(sample int) consul.Instance {
		return c.instance(c.services-1-sample%c.services, c.instances+batch+3*(sample/c.services))
	}
}

// singleChanges measures latency over HTTPS, and what each change costs. It returns the floor.
func (b *bench) singleChanges(ctx context.Context, r *rig, c catalog, limit float64) (time.Duration, error) {
	if err := r.hearListeners(ctx, c); err != nil {
		return 0, err
	}
	backoff.Sleep(ctx, 2*time.Second)
	eventsBefore, err := r.changeEvents(ctx)
	if err != nil {
		return 0, err
	}
	began, pushesBefore := time.Now(), r.sidecar.View().Pushes
	m, err := r.sampleChanges(ctx, 300*time.Millisecond, c.spare(0))
	if err != nil {
		return 0, err
	}
	b.table.addTimes(c.String()+": a new instance", "median", m.added, m.floor, limit)
	b.table.addTimes(c.String()+": a failing check", "median", m.failed, m.floor, limit)

	events, err := r.changeEvents(ctx)
	if err != nil {
		return 0, err
	}
	writes, err := r.istioWrites(began)
	pushes := r.sidecar.View().Pushes
	events, full := events-eventsBefore, pushes.CDS+pushes.LDS-pushesBefore.CDS-pushesBefore.LDS
	b.table.add(fmt.Sprintf("%s: those %d changes", c, 2*samples), fmt.Sprintf("%d events, %d writes, %d CDS or LDS pushes", events, writes, full),
		"1, 1 and 0 a change", events == 2*samples && writes == 2*samples && full == 0)
	return m.floor, err
}

// plainHTTP measures services that have no watch of their own: the first ones by name get those.
func (b *bench) plainHTTP(ctx context.Context, r *rig, c catalog) error {
	counting, stop := context.WithCancel(ctx)
	defer stop()
	var peak int
	var counter errgroup.Group
	counter.Go(func() (err error) {
		peak, err = peakConnections(counting, netip.MustParseAddrPort(r.consul.HTTPAddress))
		return err
	})
	if err := r.Patch(ctx, r.bridge.Source(), fmt.Sprintf("spec: {consul: {address: %q, tls: null}}", r.consul.HTTPAddress)); err != nil {
		return err
	}
	if err := r.WaitReady(ctx, r.bridge.Source()); err != nil {
		return err
	}
	backoff.Sleep(ctx, 3*time.Second)
	m, err := r.sampleChanges(ctx, 700*time.Millisecond, c.spare(2))
	if err != nil {
		return err
	}
	stop()
	if err := counter.Wait(); err != nil {
		return err
	}
	b.table.addTimes(c.String()+" on plain HTTP: a new instance", "median", m.added, m.floor, 12)
	b.table.addTimes(c.String()+" on plain HTTP: a failing check", "median", m.failed, m.floor, 2)
	b.table.add(c.String()+" on plain HTTP: connections", fmt.Sprintf("%d at most", peak), "≤ 100", 0 < peak && peak <= 100)
	return nil
}

// churn makes 50 changes a second, each to another service: by turns a new instance and a failing check.
func (b *bench) churn(ctx context.Context, r *rig, c catalog, floor time.Duration) error {
	ours := make([]time.Duration, c.services)
	var theirs []time.Duration
	used, err := usedBy(func() error {
		changes, ctx := errgroup.WithContext(ctx)
		var done sync.WaitGroup
		churning, stop := context.WithCancel(ctx)
		defer stop()
		changes.Go(func() error {
			for backoff.Sleep(churning, 700*time.Millisecond) {
				if err := into(&theirs, func() (time.Duration, error) { return r.timeByHand(ctx) })(); err != nil {
					return err
				}
			}
			return nil
		})
		tick := time.Tick(time.Second / 50)
		for service := range c.services {
			<-tick
			done.Add(1)
			changes.Go(func() (err error) {
				defer done.Done()
				if service%2 == 0 {
					ours[service], err = r.timeRegister(ctx, true, c.instance(service, c.instances+1))
				} else {
					ours[service], err = r.timeRegister(ctx, false, c.instance(service, 0).WithStatus(api.HealthCritical))
				}
				return err
			})
		}
		done.Wait()
		stop()
		return changes.Wait()
	})
	if err != nil {
		return err
	}
	work := c.String() + ", 50 changes a second"
	b.table.addTimes(work, fmt.Sprintf("median %d ms, p99", percentile(ours, 50).Milliseconds()), percentile(ours, 99), floor, 6)
	b.table.add(work+": someone else's entry", fmt.Sprintf("%d ms at worst, of %d", slices.Max(theirs).Milliseconds(), len(theirs)), "≤ 1 s", slices.Max(theirs) <= time.Second)
	b.table.note(fmt.Sprintf("%s: %d s of it", work, c.services/50), used.String())
	return nil
}

// nodeFailure fails a node that has an instance of each of 200 services.
func (b *bench) nodeFailure(ctx context.Context, r *rig, c catalog) error {
	const node = "crowded"
	instances := make([]consul.Instance, 200)
	for i := range instances {
		instances[i] = consul.Instance{Service: c.name(i), Node: node, Address: "198.51.100.1", Port: 20000 + i}
	}
	if _, err := r.timed(ctx, isRouted(true, instances...), func() error { return r.consul.Register(ctx, instances...) }); err != nil {
		return err
	}
	backoff.Sleep(ctx, 6*time.Second)
	took, err := r.timed(ctx, isRouted(false, instances...), func() error { return r.consul.SetNodeStatus(ctx, node, api.HealthCritical) })
	if err == nil {
		b.table.add(c.String()+": a node with 200 instances fails", fmt.Sprintf("%d ms", took.Milliseconds()), "≤ 2 s", took <= 2*time.Second)
	}
	return err
}
