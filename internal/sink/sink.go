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
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/pod"
	"github.com/eventingconsul/eventing-consul/internal/serve"
	sinksclient "github.com/eventingconsul/eventing-consul/pkg/client/clientset/versioned/typed/sinks/v1alpha1"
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
	leases, leasesErr := coordination.NewForConfig(config)
	istio, istioErr := istioclient.NewForConfig(config)
	sinks, sinksErr := sinksclient.NewForConfig(config)
	if err := errors.Join(leasesErr, istioErr, sinksErr); err != nil {
		return fmt.Errorf("making the API clients: %w", err)
	}
	p := &process{self: self, cluster: cluster{
		serviceEntries:  istio.ServiceEntries(self.Namespace),
		workloadEntries: istio.WorkloadEntries(self.Namespace),
		sinks:           sinks.IstioSinks(self.Namespace),
	}}
	if err := json.Unmarshal([]byte(os.Getenv(pod.EnvSourceKeys)), &p.keyFolders); err != nil {
		return fmt.Errorf("%s: %w", pod.EnvSourceKeys, err)
	}
	p.elector = &lease.Elector{
		Client: leases, Namespace: self.Namespace, Name: self.Lease, Identity: identity(self),
		Begin: func(annotations map[string]string) lease.Term { return newTerm(p, annotations) },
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
