package mcp

import (
	"context"
	"crypto/tls"
	"errors"
	"math"
	"slices"
	"time"

	core "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
)

const (
	retryFollow = time.Second
	// blindFor is how long a pod serves entries that it has no way to keep up. By then it isn't Ready, so an istiod that
	// it hangs up on reaches another pod.
	blindFor = 20 * time.Second
)

// The follower's faults, as they are logged.
const (
	faultCutOff     = "The leader can't be followed, so this pod answers from the snapshot"
	faultUnreadable = "The snapshot can't be read"
)

var errLeaderChanged = errors.New("the leader has changed")

type leaderStream = discovery.AggregatedDiscoveryService_StreamAggregatedResourcesClient

// Follower keeps a standby's Store equal to the leader's, or to the snapshot while the leader is out of reach.
//
// While another pod holds the Lease, it follows that pod over a stream, until the stream fails or the holder changes.
// With no stream it falls back on the snapshot, and tries both again each second. If it can't read the snapshot either
// it is blind, and after blindFor it hangs up on istiod. In every state the Store is given only complete states, since
// istiod removes what an answer lacks, and none while this pod leads. A shard replaces only entries that are older.
type Follower struct {
	Server   *Server
	Snapshot *Snapshot
	// Name is this pod's.
	Name string
	// Leader gives the host:port of the Lease's holder, or "" where that is nobody or this pod.
	Leader func() string
	// LeaderChanged gives a channel that is closed when Leader may give another.
	LeaderChanged func() <-chan struct{}
	// TLS gives the config for calling another pod.
	TLS func() (*tls.Config, error)

	faults logonce.Set[string]
	// blindSince is when the Store was last known to be up to date, or istiod was last hung up on.
	blindSince time.Time
}

// Run works until the context ends.
func (f *Follower) Run(ctx context.Context) {
	f.blindSince = time.Now()
	for ctx.Err() == nil {
		leader := f.Leader()
		if leader != "" {
			err := f.follow(ctx, leader)
			if errors.Is(err, errLeaderChanged) {
				continue
			}
			f.logFault(ctx, faultCutOff, err)
		}
		f.fallBack(ctx)
		waiting, cancel := context.WithTimeout(ctx, retryFollow)
		f.awaitOtherLeader(waiting, leader)
		cancel()
	}
}

func (f *Follower) logFault(ctx context.Context, fault string, cause error) {
	if ctx.Err() == nil && f.faults.Begin(fault) {
		logging.FromContext(ctx).Warnw(fault, zap.Error(cause))
	}
}

// awaitOtherLeader is false if the context ends first.
func (f *Follower) awaitOtherLeader(ctx context.Context, leader string) bool {
	return broadcast.Await(ctx, f.LeaderChanged, func() bool { return f.Leader() != leader })
}

// fallBack takes what is newer in the snapshot, or hangs up on istiod if the pod has been blind for too long.
func (f *Follower) fallBack(ctx context.Context) {
	err := f.takeSnapshot(ctx)
	if err == nil {
		f.faults.End(faultUnreadable)
		f.blindSince = time.Now()
		return
	}
	f.logFault(ctx, faultUnreadable, err)
	if time.Since(f.blindSince) <= blindFor {
		return
	}
	f.blindSince = time.Now()
	closed := f.Server.istiodConns.hangUp()
	if closed > 0 {
		logging.FromContext(ctx).Warn("Hung up on istiod, since this pod can't keep its entries up to date")
	}
}

func (f *Follower) takeSnapshot(ctx context.Context) error {
	store := f.Server.Store
	if store.isLed() {
		return nil
	}
	own, _, _ := store.head()
	newest, err := f.Snapshot.revision(ctx)
	if err != nil || newest <= own {
		return err
	}
	shards, err := f.Snapshot.read(ctx)
	if err != nil {
		return err
	}
	if next := shards.over(store.state()); next.complete {
		store.follow(next)
	}
	return nil
}

// follow copies a leader's entries for as long as it can, and tells why it has stopped.
func (f *Follower) follow(ctx context.Context, leader string) error {
	conn, err := f.dial(leader)
	if err != nil {
		return err
	}
	defer conn.Close()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if f.awaitOtherLeader(ctx, leader) {
			return errLeaderChanged
		}
		return nil
	})
	copied := mirror{}
	group.Go(func() error {
		stream, err := discovery.NewAggregatedDiscoveryServiceClient(conn).StreamAggregatedResources(ctx)
		if err != nil {
			return err
		}
		acks := make(chan *discovery.DiscoveryRequest, 1)
		group.Go(func() error {
			f.send(ctx, stream, acks)
			return nil
		})
		return f.receive(ctx, stream, copied, acks)
	})
	err = group.Wait()
	if copied.isComplete() {
		f.faults.End(faultCutOff)
		f.blindSince = time.Now()
	}
	return err
}

func (f *Follower) dial(leader string) (*grpc.ClientConn, error) {
	config, err := f.TLS()
	if err != nil {
		return nil, err
	}
	return grpc.NewClient("passthrough:///"+leader,
		grpc.WithNoProxy(),
		grpc.WithTransportCredentials(credentialsOf(config)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	)
}

// receive puts the leader's answers into the Store, and has each acknowledged.
func (f *Follower) receive(ctx context.Context, stream leaderStream, copied mirror, acks chan<- *discovery.DiscoveryRequest) error {
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		next, err := copied.apply(response)
		if err != nil {
			return err
		}
		if next.complete {
			f.Server.Store.follow(next)
		}
		select {
		case acks <- &discovery.DiscoveryRequest{TypeUrl: response.TypeUrl, ResponseNonce: response.Nonce}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// send asks for both kinds, and then sends the acknowledgements and tells of this pod's istiods.
// It ends at the first failure, whose cause gRPC gives to receive.
func (f *Follower) send(ctx context.Context, stream leaderStream, acks <-chan *discovery.DiscoveryRequest) {
	requests := []*discovery.DiscoveryRequest{
		{TypeUrl: string(serviceEntries), Node: &core.Node{Id: f.Name}},
		{TypeUrl: string(workloadEntries)},
	}
	var reported []string
	for {
		clientsChanged := f.Server.clients.changed.Next()
		report := reportOf(f.Server.clients.own(time.Now()))
		if !slices.Equal(report, reported) {
			requests = append(requests, &discovery.DiscoveryRequest{TypeUrl: string(peerReport), ResourceNames: report})
			reported = report
		}
		for _, request := range requests {
			if err := stream.Send(request); err != nil {
				return
			}
		}
		requests = nil
		select {
		case ack := <-acks:
			requests = append(requests, ack)
		case <-clientsChanged:
		case <-ctx.Done():
			return
		}
	}
}
