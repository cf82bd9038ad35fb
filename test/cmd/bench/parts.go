package main

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink"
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
	if _, err := b.singleChanges(ctx, r, tenServices, 1.25); err != nil {
		return err
	}
	return b.bigService(ctx, r, oneBigService)
}

// syncThousand keeps the figures and the objects of the first sync.
func (b *bench) syncThousand(ctx context.Context, r *rig) (err error) {
	if b.thousand, err = r.sync(ctx, thousandServices); err != nil {
		return err
	}
	ours := metav1.ListOptions{LabelSelector: sink.LabelSink}
	hosts, err := r.istio.ServiceEntries(namespace).List(ctx, ours)
	if err != nil {
		return err
	}
	entries, err := r.istio.WorkloadEntries(namespace).List(ctx, ours)
	if err != nil {
		return err
	}
	b.thousand.serviceEntries, b.thousand.workloadEntries = hosts.Items, entries.Items
	return nil
}

func (b *bench) thousandServices(ctx context.Context, r *rig) error {
	c := thousandServices
	if err := b.syncThousand(ctx, r); err != nil {
		return err
	}
	floor, err := b.singleChanges(ctx, r, c, 1.25)
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return b.idle(ctx, r, c) },
		func() error { return b.churn(ctx, r, c, floor) },
		func() error { return b.nodeFailure(ctx, r, c) },
		func() error { return b.plainHTTP(ctx, r, c) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) huge(ctx context.Context, r *rig) error {
	c := hugeCatalog
	synced, err := r.sync(ctx, c)
	if err != nil {
		return err
	}
	b.table.note(c.String()+": first sync", fmt.Sprintf("%.0f s. %s", synced.took.Seconds(), synced.used))
	b.comparePerInstance(c, "first sync", synced.used, b.thousand.used)
	if _, err := b.singleChanges(ctx, r, c, 2); err != nil {
		return err
	}
	_, resting, err := measureRest(ctx)
	if err == nil {
		b.comparePerInstance(c, "idle", resting, b.resting)
	}
	return err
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
