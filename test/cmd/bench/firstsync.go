package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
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
	if err := r.prepareFor(ctx, c); err != nil {
		return s, err
	}
	if err := r.consul.Register(ctx, c.all()...); err != nil {
		return s, err
	}
	log.Printf("Syncing %s", c)
	s.used, err = r.usedBy(ctx, c.String()+" first sync", func() (err error) {
		began := time.Now()
		if err := r.Patch(ctx, r.bridge.Source(), "spec: {pods: {replicas: 1}}"); err != nil {
			return err
		}
		if r.sidecar == nil {
			if err := r.Istiod.WaitReady(ctx); err != nil {
				return err
			}
			if r.sidecar, err = r.Sidecar(ctx, xds.Options{}); err != nil {
				return err
			}
		}
		arrived, err := r.sidecar.WaitUntil(ctx, c.isSynced)
		s.took = arrived.Sub(began)
		return err
	})
	if err == nil {
		_, err = r.timeByHand(ctx) // A host's first endpoint is a full push, which no sample should be.
	}
	return s, err
}

// keepSync keeps the figures and the objects of a first sync, for the plain writers. MCP's is compared with Auto's instead.
func (b *bench) keepSync(ctx context.Context, r *rig, c catalog) error {
	synced, err := r.sync(ctx, c)
	if err != nil {
		return err
	}
	b.synced[c] = &synced
	work, figure := c.String()+": first sync", fmt.Sprintf("%.1f s", synced.took.Seconds())
	b.table.note(work, figure)
	b.table.note(work+" by the bridge", synced.used.String())
	if byAuto := b.syncedByAuto[c]; b.setting == overMCP && byAuto != nil && c == hugeCatalog {
		ratio := synced.took.Seconds() / byAuto.took.Seconds()
		b.table.add(work, fmt.Sprintf("%s, %.2f × Auto's", figure, ratio), "≤ 0.5 ×", ratio <= 0.5)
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
	synced.serviceEntries, synced.workloadEntries = hosts.Items, entries.Items
	return nil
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
	sleep(ctx, 10*time.Second)
	began := time.Now()
	took, err := r.timeRegister(ctx, true, c.instance(0, c.instances))
	if err != nil {
		return err
	}
	sleep(ctx, 6*time.Second) // Its repeats must write nothing.
	writes, err := r.istioWrites(began)
	mu.Lock()
	defer mu.Unlock()
	b.table.add(c.String()+": first sync", fmt.Sprintf("%.1f s; the biggest event has %d KiB", synced.took.Seconds(), biggest>>10),
		"≤ 256 KiB", 0 < biggest && biggest <= events.MaxEventBytes)
	b.table.add(c.String()+": a new instance", fmt.Sprintf("%d ms; writes: %d", took.Milliseconds(), writes), fmt.Sprint(byOutput(b, 1, 0)), writes == byOutput(b, 1, 0))
	return err
}
