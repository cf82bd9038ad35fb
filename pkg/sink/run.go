// Package sink keeps Istio's ServiceEntries and WorkloadEntries equal to what the events of ConsulSources say.
//
// Run is the program that does so for one IstioSink, NewController runs that program for each, and Preview shows
// what it would write. An event passes the receiver, the catalog, the desired state and the output, in that order.
package sink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

// process is one pod of a sink. It works while it holds the Lease, and otherwise passes events on to the holder.
type process struct {
	self    program.Pod
	client  kubernetes.Client
	entries *kubernetes.Preloader
	// keyFolders holds each source's folder of signing keys.
	keyFolders map[string]string
	gate       *receiver.Gate
	elector    *lease.Elector
	// replica is nil where the pod doesn't serve MCP.
	replica *replica
	// leader is the session that takes events, if there is one.
	leader atomic.Pointer[session]
}

// Run runs a sink's pod until the context ends.
func Run(ctx context.Context) error {
	self := program.PodFromEnv()
	if self.Namespace == "" || self.Name == "" || self.Lease == "" {
		return fmt.Errorf("%s, %s and %s must be set: the controller runs a sink for each IstioSink", program.EnvNamespace, program.EnvName, program.EnvLease)
	}
	config, err := program.RESTConfig()
	if err != nil {
		return err
	}
	p := &process{self: self}
	if p.client, err = kubernetes.NewClient(config, self.Namespace); err != nil {
		return err
	}
	if p.entries, err = kubernetes.NewPreloader(config, self.Namespace, p.client); err != nil {
		return err
	}
	gate, keepGateCurrent, err := newGate(config, self.Namespace)
	if err != nil {
		return err
	}
	p.gate = gate
	if p.replica, err = newReplica(config, self); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(os.Getenv(program.EnvSourceKeys)), &p.keyFolders); err != nil {
		return fmt.Errorf("%s: %w", program.EnvSourceKeys, err)
	}
	p.elector, err = self.Elector(config, receiver.Identity(self), func(annotations map[string]string) lease.Session { return newSession(ctx, p, annotations) })
	if err != nil {
		return err
	}

	receiver.CountRefusalsFromZero(ctx)
	group, ctx := errgroup.WithContext(ctx)
	p.elector.Linger = linger
	p.elector.Prepare = func(ctx context.Context, ready func()) {
		if preload(ctx, p.entries); awaitGate(ctx, p.gate) {
			ready()
		}
	}
	handler := p.holdDuringHandover(ctx, p.route(receiver.NewForwarder(p.elector, p.gate)))
	serving := p.elector.Go(ctx, group)
	group.Go(func() error { keepGateCurrent(serving); return nil })
	group.Go(func() error { return program.ServeProbes(serving, p.elector.Live, p.ready) })
	group.Go(func() error { return program.Serve(serving, program.EventsPort, handler) })
	group.Go(func() error { return program.ServeTLS(serving, program.EventsTLSPort, handler, p.gate.Certificate) })
	if p.replica != nil {
		p.serveMCP(serving, group)
	}
	return group.Wait()
}

func (p *process) route(standby http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s := p.leader.Load(); s != nil {
			s.receiver.ServeHTTP(w, r)
		} else {
			standby.ServeHTTP(w, r)
		}
	}
}

func (p *process) ready() error {
	if err := errors.Join(p.elector.Ready(), p.gate.Ready()); err != nil {
		return err
	}
	if p.replica != nil && p.replica.server.Store.Complete() {
		return nil // Whatever keeps the sink from its work, such as an invalid spec, must not keep istiod from starting.
	}
	if holder := p.elector.Holder(); p.leader.Load() == nil && (holder == "" || holder == p.elector.Identity) {
		return errors.New("the sink has not read its entries back yet")
	}
	return nil
}

const readyPoll = 20 * time.Millisecond

// await polls until a condition holds. It is false if the context ends first.
func await(ctx context.Context, period time.Duration, holds func() bool) bool {
	return wait.PollUntilContextCancel(ctx, period, true, func(context.Context) (bool, error) { return holds(), nil }) == nil
}
