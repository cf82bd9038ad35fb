package main

import (
	"context"
	"fmt"
)

var (
	tenServices      = catalog{prefix: "svc", services: 10, instances: 5}
	thousandServices = catalog{prefix: "svc", services: 1000, instances: 5}
	hugeCatalog      = catalog{prefix: "svc", services: 5000, instances: 10}
	oneBigService    = catalog{prefix: "big", services: 1, instances: 5000}
)

func (b *bench) small(ctx context.Context, r *rig) error {
	if _, err := r.sync(ctx, tenServices); err != nil {
		return err
	}
	if _, err := b.singleChanges(ctx, r, tenServices); err != nil {
		return err
	}
	return b.bigService(ctx, r, oneBigService)
}

func (b *bench) thousandServices(ctx context.Context, r *rig) error {
	c := thousandServices
	if err := b.keepSync(ctx, r, c); err != nil {
		return err
	}
	floor, err := b.singleChanges(ctx, r, c)
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return b.idle(ctx, r, c) },
		func() error { return b.churn(ctx, r, c, floor) },
		func() error { return b.nodeFailure(ctx, r, c) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) huge(ctx context.Context, r *rig) error {
	c := hugeCatalog
	if err := b.keepSync(ctx, r, c); err != nil {
		return err
	}
	if _, err := b.singleChanges(ctx, r, c); err != nil {
		return err
	}
	_, resting, err := r.measureRest(ctx, c)
	if err != nil {
		return err
	}
	b.table.note(c.String()+", idle for a minute", resting.String())
	b.addMemory(c, resting)
	if thousand := b.synced[thousandServices]; thousand != nil {
		b.comparePerInstance(c, "first sync", b.synced[c].used, thousand.used)
		b.comparePerInstance(c, "idle", resting, b.resting)
	}
	return b.crash(ctx, r, c)
}

func (b *bench) comparePerInstance(c catalog, work string, used, usedByThousand usage) {
	scale := float64(c.size()) / float64(thousandServices.size())
	for _, program := range []string{"adapter", "sink"} {
		got, base := used[program], usedByThousand[program]
		cpu, memory := got.cpuSeconds/base.cpuSeconds/scale, got.megabytes/base.megabytes/scale
		b.table.add(fmt.Sprintf("%s, %s: the %s, for each instance", c, work, program),
			fmt.Sprintf("%.2f × the CPU time and %.2f × the memory at %s (%.1f s and %.0f MB in all)", cpu, memory, thousandServices, got.cpuSeconds, got.megabytes),
			"≤ 1.5 ×", cpu <= 1.5 && memory <= 1.5)
	}
}
