package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/sink/translate"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

var (
	tenServices      = catalog{prefix: "svc", services: 10, instances: 5}
	thousandServices = catalog{prefix: "svc", services: 1000, instances: 5}
	hugeCatalog      = catalog{prefix: "svc", services: 5000, instances: 10}
	oneBigService    = catalog{prefix: "big", services: 1, instances: 5000}
)

// firstSync is what it took to bring a whole catalog to the sidecar.
type firstSync struct {
	took            time.Duration
	used            usage
	serviceEntries  []*istio.ServiceEntry
	workloadEntries []*istio.WorkloadEntry
}

// sync fills Consul, and then counts from the moment that the adapter's pod is asked for.
func (r *rig) sync(ctx context.Context, c catalog) (s firstSync, err error) {
	log.Printf("Registering %s", c)
	if err := r.consul.Register(ctx, c.all()...); err != nil {
		return s, err
	}
	log.Printf("Syncing %s", c)
	s.used, err = usedBy(func() (err error) {
		s.took, err = r.timed(ctx, c.isSynced, func() error { return r.Patch(ctx, r.bridge.Source(), "spec: {pods: {replicas: 1}}") })
		return err
	})
	return s, err
}

func (b *bench) small(ctx context.Context, r *rig) error {
	if _, err := r.sync(ctx, tenServices); err != nil {
		return err
	}
	if _, err := b.singleChanges(ctx, r, tenServices, 1.25); err != nil {
		return err
	}
	return b.bigService(ctx, r, oneBigService)
}

func (b *bench) bigService(ctx context.Context, r *rig, c catalog) error {
	var mu sync.Mutex
	var biggest int64
	weigh := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		size, _ := io.Copy(io.Discard, request.Body)
		for name, values := range request.Header {
			size += int64(len(name) + len(values[0]) + len(": \r\n"))
		}
		mu.Lock()
		defer mu.Unlock()
		biggest = max(biggest, size)
		w.WriteHeader(http.StatusAccepted)
	})
	if err := r.Subscribe(ctx, namespace, "scales", weigh); err != nil {
		return err
	}
	if err := r.Patch(ctx, r.bridge.Source(), "spec: {pods: {replicas: 0}}"); err != nil {
		return err
	}
	synced, err := r.sync(ctx, c)
	if err != nil {
		return err
	}
	backoff.Sleep(ctx, 10*time.Second)
	began := time.Now()
	took, err := r.timeRegister(ctx, true, c.instance(0, c.instances))
	if err != nil {
		return err
	}
	backoff.Sleep(ctx, 6*time.Second) // Its repeats must write nothing.
	writes, err := r.istioWrites(began)
	mu.Lock()
	defer mu.Unlock()
	b.table.add(c.String()+": first sync", fmt.Sprintf("%.1f s; the biggest event has %d KiB", synced.took.Seconds(), biggest>>10),
		"≤ 256 KiB", 0 < biggest && biggest <= events.MaxEventBytes)
	b.table.add(c.String()+": a new instance", fmt.Sprintf("%d ms; writes: %d", took.Milliseconds(), writes), "1 write", writes == 1)
	return err
}

func (b *bench) thousandServices(ctx context.Context, r *rig) (err error) {
	c := thousandServices
	if b.thousand, err = r.sync(ctx, c); err != nil {
		return err
	}
	ours := metav1.ListOptions{LabelSelector: translate.LabelSink}
	hosts, err := r.istio.ServiceEntries(namespace).List(ctx, ours)
	if err != nil {
		return err
	}
	entries, err := r.istio.WorkloadEntries(namespace).List(ctx, ours)
	if err != nil {
		return err
	}
	b.thousand.serviceEntries, b.thousand.workloadEntries = hosts.Items, entries.Items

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

// idle lasts one resync period, so it holds a whole round of repeats.
func (b *bench) idle(ctx context.Context, r *rig, c catalog) error {
	const period = time.Minute
	backoff.Sleep(ctx, 12*time.Second) // for the last change's repeats, and its count in status
	began := time.Now()
	used, err := usedBy(func() error {
		backoff.Sleep(ctx, period)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	writes, err := r.Writes(kube.WriteFilter{Since: began, Namespace: namespace})
	writes = slices.DeleteFunc(writes, func(w kube.Write) bool { return w.Resource == "leases" })
	b.table.add(c.String()+", idle for a minute", fmt.Sprintf("%d writes but Leases", len(writes)), "0", len(writes) == 0)
	for _, program := range []string{"adapter", "sink"} {
		percent, megabytes := 100*used[program].cpuSeconds/period.Seconds(), used[program].megabytes
		b.table.add(c.String()+", idle: the "+program, fmt.Sprintf("%.1f%% of a core, %.0f MB", percent, megabytes),
			"< 3%, < 100 MB", percent < 3 && 0 < megabytes && megabytes < 100)
	}
	return err
}

// plainWriters creates the objects of the first sync on a fresh stack, with no bridge at work.
func (b *bench) plainWriters(ctx context.Context, r *rig) error {
	bare := func(meta metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels, Annotations: meta.Annotations}
	}
	write := func() error {
		writers, ctx := errgroup.WithContext(ctx)
		writers.SetLimit(16)
		// This order is the quicker one: istiod then selects each host's entries once.
		for _, entry := range b.thousand.workloadEntries {
			entry.ObjectMeta = bare(entry.ObjectMeta)
			writers.Go(func() error {
				_, err := r.istio.WorkloadEntries(namespace).Create(ctx, entry, metav1.CreateOptions{})
				return err
			})
		}
		for _, entry := range b.thousand.serviceEntries {
			entry.ObjectMeta = bare(entry.ObjectMeta)
			writers.Go(func() error {
				_, err := r.istio.ServiceEntries(namespace).Create(ctx, entry, metav1.CreateOptions{})
				return err
			})
		}
		return writers.Wait()
	}
	// The sink would take these for its own.
	if err := r.Patch(ctx, r.bridge.Sink(), "spec: {pods: {replicas: 0}}"); err != nil {
		return err
	}
	backoff.Sleep(ctx, 5*time.Second)
	var plain time.Duration
	used, err := usedBy(func() (err error) {
		plain, err = r.timed(ctx, thousandServices.isSynced, write)
		return err
	})
	if err != nil {
		return err
	}
	ratio, work := b.thousand.took.Seconds()/plain.Seconds(), thousandServices.String()+": first sync"
	b.table.add(work, fmt.Sprintf("%.1f s, %.2f × the %.1f s of 16 plain writers", b.thousand.took.Seconds(), ratio, plain.Seconds()), "≤ 1.3 ×", ratio <= 1.3)
	b.table.note(work+" by the bridge", b.thousand.used.String())
	b.table.note(work+" by plain writers", used.String())
	return b.plainRemovals(ctx, r)
}

// plainRemovals is the floor of a node's failure: an entry of each of 200 services, deleted by 16 writers.
func (b *bench) plainRemovals(ctx context.Context, r *rig) error {
	entries := slices.CompactFunc(b.thousand.workloadEntries, func(a, b *istio.WorkloadEntry) bool {
		return a.Labels[translate.LabelService] == b.Labels[translate.LabelService]
	})[:200]
	instances := make([]consul.Instance, len(entries))
	for i, entry := range entries {
		instances[i] = consul.Instance{Service: entry.Labels[translate.LabelService], Address: entry.Spec.Address, Port: servicePort}
	}
	backoff.Sleep(ctx, 5*time.Second)
	took, err := r.timed(ctx, isRouted(false, instances...), func() error {
		var writers errgroup.Group
		writers.SetLimit(16)
		for _, entry := range entries {
			writers.Go(func() error {
				return r.istio.WorkloadEntries(namespace).Delete(ctx, entry.Name, metav1.DeleteOptions{})
			})
		}
		return writers.Wait()
	})
	if err == nil {
		b.table.note(thousandServices.String()+": 200 entries deleted by plain writers", fmt.Sprintf("%d ms", took.Milliseconds()))
	}
	return err
}

func (b *bench) huge(ctx context.Context, r *rig) error {
	c := hugeCatalog
	synced, err := r.sync(ctx, c)
	if err != nil {
		return err
	}
	b.table.note(c.String()+": first sync", fmt.Sprintf("%.0f s. %s", synced.took.Seconds(), synced.used))
	for _, program := range []string{"adapter", "sink"} {
		got, base := synced.used[program], b.thousand.used[program]
		scale := float64(c.size()) / float64(thousandServices.size())
		cpu, memory := got.cpuSeconds/base.cpuSeconds/scale, got.megabytes/base.megabytes/scale
		b.table.add(fmt.Sprintf("%s: the %s, for each instance", c, program),
			fmt.Sprintf("%.2f × the CPU time and %.2f × the memory (%.0f MB in all) at %s", cpu, memory, got.megabytes, thousandServices),
			"≤ 1.5 ×", cpu <= 1.5 && memory <= 1.5)
	}
	_, err = b.singleChanges(ctx, r, c, 2)
	return err
}
