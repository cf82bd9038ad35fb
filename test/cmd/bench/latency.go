package main

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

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
			sleep(ctx, quiet)
			if err := measure(); err != nil {
				return medians{}, err
			}
		}
	}
	return medians{percentile(floor, 50), percentile(added, 50), percentile(failed, 50)}, nil
}

// sampleFirstPasses registers instances as an agent does, with a check that is critical until it has first run.
func (r *rig) sampleFirstPasses(ctx context.Context, instance func(sample int) consul.Instance) (median time.Duration, err error) {
	var times []time.Duration
	for sample := range samples {
		if err := r.consul.Register(ctx, instance(sample).WithStatus(api.HealthCritical)); err != nil {
			return 0, err
		}
		sleep(ctx, time.Second)
		took, err := r.timeRegister(ctx, true, instance(sample))
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return percentile(times, 50), nil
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
func (b *bench) singleChanges(ctx context.Context, r *rig, c catalog) (time.Duration, error) {
	if err := r.hearListeners(ctx, c); err != nil {
		return 0, err
	}
	sleep(ctx, 2*time.Second)
	eventsBefore, err := r.changeEvents(ctx)
	if err != nil {
		return 0, err
	}
	began, pushesBefore := time.Now(), r.sidecar.View().Pushes
	var m medians
	_, err = r.usedBy(ctx, c.String()+" single changes", func() (err error) {
		m, err = r.sampleChanges(ctx, 300*time.Millisecond, c.spare(0))
		return err
	})
	if err != nil {
		return 0, err
	}
	b.table.addTimes(c.String()+": a new instance", "median", m.added, m.floor, 1.15)
	b.table.addTimes(c.String()+": a failing check", "median", m.failed, m.floor, 1.15)

	events, err := r.changeEvents(ctx)
	if err != nil {
		return 0, err
	}
	writes, err := r.istioWrites(began)
	pushes := r.sidecar.View().Pushes
	events, full := events-eventsBefore, pushes.CDS+pushes.LDS-pushesBefore.CDS-pushesBefore.LDS
	b.table.add(fmt.Sprintf("%s: those %d changes", c, 2*samples), fmt.Sprintf("%d events, %d writes, %d CDS or LDS pushes", events, writes, full),
		fmt.Sprintf("1, %d and 0 a change", byOutput(b, 1, 0)), events == 2*samples && writes == byOutput(b, 2*samples, 0) && full == 0)
	return m.floor, err
}

// plainHTTP measures services that have no watch of their own: the first ones by name get those.
func (b *bench) plainHTTP(ctx context.Context, r *rig) error {
	c := thousandServices
	if _, err := r.sync(ctx, c); err != nil {
		return err
	}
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
	sleep(ctx, 3*time.Second)
	m, err := r.sampleChanges(ctx, 700*time.Millisecond, c.spare(2))
	if err != nil {
		return err
	}
	passed, err := r.sampleFirstPasses(ctx, c.spare(1))
	if err != nil {
		return err
	}
	stop()
	if err := counter.Wait(); err != nil {
		return err
	}
	b.table.addTimes(c.String()+" on plain HTTP: a new instance", "median", m.added, m.floor, 1.5)
	b.table.addTimes(c.String()+" on plain HTTP: a new instance passes its first check", "median", passed, m.floor, 1.5)
	b.table.addTimes(c.String()+" on plain HTTP: a failing check", "median", m.failed, m.floor, 1.5)
	b.table.add(c.String()+" on plain HTTP: connections", fmt.Sprintf("%d at most", peak), "≤ 100", 0 < peak && peak <= 100)
	return nil
}
