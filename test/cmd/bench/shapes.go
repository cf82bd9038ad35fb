package main

import (
	"context"
	"fmt"
)

// prepareFor does for a catalog's shape what its users have done: Nomad's services have a port to dial, and Spring's
// machines have names, also those that are yet to be registered.
func (r *rig) prepareFor(ctx context.Context, c catalog) error {
	switch c.shape {
	case nomad:
		return r.Patch(ctx, r.bridge.Sink(), fmt.Sprintf("spec: {port: %d}", servicePort))
	case spring:
		c.instances *= 3
		for _, instance := range c.all() {
			r.Pods.DNS.Set(instance.Address, instance.NodeAddress)
		}
	}
	return nil
}

// changes measures single changes and steady ones, in a catalog of one shape.
func (b *bench) changes(c catalog) step {
	return func(ctx context.Context, r *rig) error {
		if err := b.keepSync(ctx, r, c); err != nil {
			return err
		}
		floor, err := b.singleChanges(ctx, r, c)
		if err != nil {
			return err
		}
		return b.churn(ctx, r, c, floor)
	}
}

// hugeSync compares the first sync of one shape with that of the plain catalog, which must have come before.
func (b *bench) hugeSync(c catalog) step {
	return func(ctx context.Context, r *rig) error {
		synced, err := r.sync(ctx, c)
		if err != nil {
			return err
		}
		b.table.note(c.String()+": first sync by the bridge", synced.used.String())
		if c.shape == plain {
			b.plainSync = synced.took
		}
		ratio := synced.took.Seconds() / b.plainSync.Seconds()
		b.table.add(c.String()+": first sync, by shape", fmt.Sprintf("%.1f s, %.2f × the plain one", synced.took.Seconds(), ratio), "≤ 1.3 ×", ratio <= 1.3)
		b.addMemory(c, synced.used)
		return nil
	}
}

func (b *bench) addMemory(c catalog, used usage) {
	for _, program := range []string{"adapter", "sink"} {
		memory := used[program]
		b.table.add(c.String()+": memory of the "+program, fmt.Sprintf("%.0f MB, and %.0f at its peak", memory.megabytes, memory.peakMegabytes),
			"≤ 300 MB", 0 < memory.peakMegabytes && memory.peakMegabytes <= 300)
	}
}
