package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink"
)

// crash kills the sink. Its successor decodes all that was stored at once, which may take more memory than a first sync.
func (b *bench) crash(ctx context.Context, r *rig, c catalog) error {
	shards, err := r.Client.CoreV1().ConfigMaps(namespace).List(ctx, metav1.ListOptions{LabelSelector: sink.LabelSnapshot})
	if err != nil {
		return err
	}
	biggest := 0
	for _, shard := range shards.Items {
		biggest = max(biggest, shard.Size())
	}
	if biggest > 0 {
		b.table.note(c.String()+": the snapshot's biggest ConfigMap", fmt.Sprintf("%d KiB", biggest>>10))
	}

	pod, err := r.pod(ctx, r.bridge.Sink())
	if err != nil {
		return err
	}
	pod.Process.Kill()
	took, err := r.timeRegister(ctx, true, c.spare(1)(0))
	if err != nil {
		return err
	}
	sleep(ctx, time.Minute) // Every service is translated again.
	used, err := readUsage()
	peak := used["sink"].peakMegabytes
	b.table.add(c.String()+": the sink crashes", fmt.Sprintf("a change is routed %.1f s later; %.0f MB at its peak", took.Seconds(), peak), "≤ 300 MB", 0 < peak && peak <= 300)
	return err
}
