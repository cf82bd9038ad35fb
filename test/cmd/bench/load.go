package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// churn makes 50 changes a second, each to another service: by turns a new instance and a failing check.
func (b *bench) churn(ctx context.Context, r *rig, c catalog, floor time.Duration) error {
	ours := make([]time.Duration, c.services)
	var theirs []time.Duration
	eventsBefore, err := r.sentEvents(ctx)
	if err != nil {
		return err
	}
	used, err := r.usedBy(ctx, "churn", func() error {
		changes, ctx := errgroup.WithContext(ctx)
		var done sync.WaitGroup
		churning, stop := context.WithCancel(ctx)
		defer stop()
		changes.Go(func() error {
			for sleep(churning, 700*time.Millisecond) {
				if err := into(&theirs, func() (time.Duration, error) { return r.timeByHand(ctx) })(); err != nil {
					return err
				}
			}
			return nil
		})
		began := time.Now()
		for service := range c.services {
			sleep(ctx, time.Until(began.Add(time.Duration(service)*time.Second/50))) // A ticker would drop changes when starved.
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
	events, err := r.sentEvents(ctx)
	if err != nil {
		return err
	}
	work := c.String() + ", 50 changes a second"
	b.table.note(work+": events", fmt.Sprintf("%.2f for each change, with all repeats", float64(events-eventsBefore)/float64(c.services)))
	b.table.addTimes(work, fmt.Sprintf("median %d ms, p99", percentile(ours, 50).Milliseconds()), percentile(ours, 99), floor, 3)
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
	sleep(ctx, 6*time.Second)
	took, err := r.timed(ctx, isRouted(false, instances...), func() error { return r.consul.SetNodeStatus(ctx, node, api.HealthCritical) })
	if err == nil {
		limit := byOutput(b, 2*time.Second, time.Second)
		b.table.add(c.String()+": a node with 200 instances fails", fmt.Sprintf("%d ms", took.Milliseconds()), "≤ "+limit.String(), took <= limit)
	}
	return err
}

// restPeriod is one resync period, so it holds a whole round of repeats.
const restPeriod = time.Minute

// measureRest covers a period in which nothing changes.
func (r *rig) measureRest(ctx context.Context, c catalog) (began time.Time, used usage, err error) {
	sleep(ctx, 12*time.Second) // for the last change's repeats, and its count in status
	began = time.Now()
	used, err = r.usedBy(ctx, c.String()+" idle", func() error {
		sleep(ctx, restPeriod)
		return ctx.Err()
	})
	return began, used, err
}

func (b *bench) idle(ctx context.Context, r *rig, c catalog) error {
	began, used, err := r.measureRest(ctx, c)
	if err != nil {
		return err
	}
	b.resting = used
	writes, err := r.Writes(kube.WriteFilter{Since: began, Namespace: namespace})
	writes = slices.DeleteFunc(writes, func(w kube.Write) bool { return w.Resource == "leases" })
	b.table.add(c.String()+", idle for a minute", fmt.Sprintf("%d writes but Leases", len(writes)), "0", len(writes) == 0)
	for _, program := range []string{"adapter", "sink"} {
		percent, megabytes := 100*used[program].cpuSeconds/restPeriod.Seconds(), used[program].megabytes
		b.table.add(c.String()+", idle: the "+program, fmt.Sprintf("%.1f%% of a core, %.0f MB", percent, megabytes),
			"< 3%, < 100 MB", percent < 3 && 0 < megabytes && megabytes < 100)
	}
	return err
}
