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

	"github.com/eventingconsul/eventing-consul/pkg/events"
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
	b.table.add(c.String()+": a new instance", fmt.Sprintf("%d ms; writes: %d", took.Milliseconds(), writes), "1 write", writes == 1)
	return err
}
