// Package sink is the I/O around the sink's core: events come in over HTTP, and writes go to the API server.
package sink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/pod"
	"github.com/eventingconsul/eventing-consul/internal/serve"
)

// process is one pod of a sink. It works while it holds the Lease, and otherwise passes events on to the holder.
type process struct {
	self    pod.Self
	cluster cluster
	// keyFolders holds each source's folder of signing keys.
	keyFolders map[string]string
	elector    *lease.Elector
	working    atomic.Pointer[term]
}

// Run runs a sink's pod until the context ends.
func Run(ctx context.Context) error {
	self := pod.FromEnv()
	if self.Namespace == "" || self.Name == "" || self.Lease == "" {
		return fmt.Errorf("%s, %s and %s must be set: the controller runs a sink for each IstioSink", pod.EnvNamespace, pod.EnvName, pod.EnvLease)
	}
	config, err := pod.RESTConfig()
	if err != nil {
		return err
	}
	p := &process{self: self}
	if p.cluster, err = newCluster(config, self.Namespace); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(os.Getenv(pod.EnvSourceKeys)), &p.keyFolders); err != nil {
		return fmt.Errorf("%s: %w", pod.EnvSourceKeys, err)
	}
	p.elector, err = self.Elector(config, identity(self), func(annotations map[string]string) lease.Term { return newTerm(p, annotations) })
	if err != nil {
		return err
	}

	countRefusalsFromZero(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.elector.Run(ctx) })
	group.Go(func() error { return serve.Probes(ctx, p.elector.Live, p.ready) })
	group.Go(func() error { return serve.HTTP(ctx, serve.EventsPort, p.route(newForwarder(p.elector))) })
	return group.Wait()
}

func (p *process) route(standby http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if t := p.working.Load(); t != nil {
			t.receiver.ServeHTTP(w, r)
		} else {
			standby.ServeHTTP(w, r)
		}
	}
}

func (p *process) ready() error {
	if err := p.elector.Ready(); err != nil {
		return err
	}
	if holder := p.elector.Holder(); p.working.Load() == nil && (holder == "" || holder == p.elector.Identity) {
		return errors.New("the sink has not read its entries back yet")
	}
	return nil
}
