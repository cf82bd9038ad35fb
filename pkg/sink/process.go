package sink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

// linger is how long a terminating pod passes events on after it has handed over. The Service goes on choosing it
// until every node has heard of that, and until a new pod has passed its readiness probe.
const linger = 5 * time.Second

// process is one pod of a sink. It works while it holds the Lease, and otherwise passes events on to the holder.
type process struct {
	self    program.Pod
	client  kubernetes.Client
	entries *kubernetes.Preloader
	// keyFolders has each source's folder of signing keys.
	keyFolders map[string]string
	gate       *receiver.Gate
	gatekeeper *gatekeeper
	elector    *lease.Elector
	// replica is nil where the pod doesn't serve MCP.
	replica *replica
	// leader takes the events, if this pod has one. Only setLeader changes it.
	leader        atomic.Pointer[leader]
	leaderChanged broadcast.Signal
}

func newProcess(ctx context.Context, config *rest.Config, self program.Pod) (*process, error) {
	p := &process{self: self}
	var err error
	p.client, err = kubernetes.NewClient(config, self.Namespace)
	if err != nil {
		return nil, err
	}
	p.entries, err = kubernetes.NewPreloader(config, self.Namespace, p.client)
	if err != nil {
		return nil, err
	}
	p.gatekeeper, err = newGatekeeper(config, self.Namespace)
	if err != nil {
		return nil, err
	}
	p.gate = p.gatekeeper.gate
	p.replica, err = newReplica(config, self, p.gate)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(os.Getenv(program.EnvSourceKeys)), &p.keyFolders); err != nil {
		return nil, fmt.Errorf("%s: %w", program.EnvSourceKeys, err)
	}
	p.elector, err = self.Elector(config, receiver.Identity(self), func(annotations map[string]string) lease.Session {
		return newSession(ctx, p, annotations)
	})
	if err != nil {
		return nil, err
	}
	p.elector.Linger = linger
	p.elector.Prepare = p.prepare
	return p, nil
}

// run takes part in the election until the context ends, and serves until the pod has handed over and lingered.
func (p *process) run(ctx context.Context) error {
	receiver.CountRefusalsFromZero(ctx)
	group, ctx := errgroup.WithContext(ctx)
	handler := receiver.WaitOutHandover(ctx, p.elector.Holder, p.awaitLeader, p.route(receiver.NewForwarder(p.elector, p.gate)))
	serving := p.elector.Go(ctx, group)
	group.Go(func() error {
		p.gatekeeper.run(serving)
		return nil
	})
	group.Go(func() error { return program.ServeProbes(serving, p.elector.Live, p.ready) })
	group.Go(func() error { return program.Serve(serving, program.EventsPort, handler) })
	group.Go(func() error { return program.ServeTLS(serving, program.EventsTLSPort, handler, p.gate.Certificate) })
	if p.replica != nil {
		p.replica.serve(serving, group)
		group.Go(func() error {
			p.follow(serving)
			return nil
		})
	}
	return group.Wait()
}

// prepare is a successor's preparation. It takes over even if it can't read the entries, since only the leader's
// failures reach the status. But it waits for its gate, or it would refuse all events.
func (p *process) prepare(ctx context.Context, ready func()) {
	if err := p.entries.Preload(ctx); err != nil && ctx.Err() == nil {
		logging.FromContext(ctx).Warnw("The entries can't be read ahead of the handover", zap.Error(err))
	}
	if p.gate.AwaitReady(ctx) {
		ready()
	}
}

// follow keeps the replica's entries equal to the leader's, until the context ends.
func (p *process) follow(ctx context.Context) {
	if !p.gate.AwaitReady(ctx) {
		return
	}
	// Once it has read the Lease, the pod knows whether there is a leader, whose entries are newer than the snapshot's.
	if !broadcast.Await(ctx, p.elector.Changed, func() bool { return p.elector.Ready() == nil }) {
		return
	}
	follower := &mcp.Follower{
		Server:        p.replica.server,
		Snapshot:      p.replica.snapshot,
		Name:          p.self.PodName,
		Leader:        p.leaderAddress,
		LeaderChanged: p.elector.Changed,
		TLS:           p.replica.mutualTLS,
	}
	follower.Run(ctx)
}

// leaderAddress is where another pod that holds the Lease serves its peers, or else "".
func (p *process) leaderAddress() string {
	holder := p.elector.Holder()
	ip, known := receiver.AddressOf(holder)
	if !known || holder == p.elector.Identity {
		return ""
	}
	return net.JoinHostPort(ip, strconv.Itoa(mcp.PeerPort))
}

// setLeader gives the events to a leader from now on, or with nil to the holder of the Lease.
func (p *process) setLeader(l *leader) {
	p.leader.Store(l)
	p.leaderChanged.Notify()
}

// hasLeader reports whether an event has somewhere to go: to this pod's leader, or to another pod that holds the Lease.
func (p *process) hasLeader() bool {
	holder := p.elector.Holder()
	return p.leader.Load() != nil || holder != "" && holder != p.elector.Identity
}

// awaitLeader returns when hasLeader is true, or the context ends.
func (p *process) awaitLeader(ctx context.Context) {
	for {
		leaseChanged := p.elector.Changed()
		leaderChanged := p.leaderChanged.Next()
		if p.hasLeader() {
			return
		}
		select {
		case <-leaseChanged:
		case <-leaderChanged:
		case <-ctx.Done():
			return
		}
	}
}

func (p *process) route(standby http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if l := p.leader.Load(); l != nil {
			l.receiver.ServeHTTP(w, r)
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
	if !p.hasLeader() {
		return errors.New("the sink has not read its entries back yet")
	}
	return nil
}
