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
	"k8s.io/apimachinery/pkg/util/wait"
	"knative.dev/pkg/logging"
)

const (
	leaderPoll  = 20 * time.Millisecond
	retryFollow = time.Second
	// blindFor is how long a pod serves entries that it has no way to keep up. By then it isn't Ready, so an istiod that
	// it hangs up on reaches another pod.
	blindFor = 20 * time.Second
)

var errLeaderChanged = errors.New("the leader has changed")

// Follower keeps a standby's Store equal to the leader's, or to the snapshot while the leader is out of reach.
type Follower struct {
	Server   *Server
	Snapshot *Snapshot
	// Name is this pod's.
	Name string
	// Leader gives the host:port of the Lease's holder, or "" where that is nobody or this pod.
	Leader func() string
	// TLS gives the config for calling another pod.
	TLS func() (*tls.Config, error)
}

// Run works until the context ends.
func (f *Follower) Run(ctx context.Context) {
	var cutOff, unreadable faultLog
	for lastSight := time.Now(); ctx.Err() == nil; {
		leader := f.Leader()
		if leader != "" {
			followed := false
			err := f.follow(ctx, leader, func() { followed = true })
			if followed {
				lastSight, cutOff = time.Now(), faultLog{}
			}
			if errors.Is(err, errLeaderChanged) {
				continue
			}
			cutOff.note(ctx, "The leader can't be followed, so this pod answers from the snapshot", err)
		}
		if unreadable.note(ctx, "The snapshot can't be read", f.takeSnapshot(ctx)); !unreadable.failing {
			lastSight = time.Now()
		} else if time.Since(lastSight) > blindFor {
			if lastSight = time.Now(); f.Server.istiodConns.hangUp() > 0 {
				logging.FromContext(ctx).Warn("Hung up on istiod, since this pod can't keep its entries up to date")
			}
		}
		waiting, cancel := context.WithTimeout(ctx, retryFollow)
		f.awaitOtherLeader(waiting, leader)
		cancel()
	}
}

// awaitOtherLeader is false if the context ends first.
func (f *Follower) awaitOtherLeader(ctx context.Context, leader string) bool {
	return wait.PollUntilContextCancel(ctx, leaderPoll, false, func(context.Context) (bool, error) { return f.Leader() != leader, nil }) == nil
}

func (f *Follower) takeSnapshot(ctx context.Context) error {
	store := f.Server.Store
	if store.isLed() {
		return nil
	}
	at, _, _ := store.head()
	if saved, err := f.Snapshot.revision(ctx); err != nil || saved <= at {
		return err
	}
	saved, err := f.Snapshot.read(ctx)
	if next := saved.over(store.state()); err == nil && next.complete {
		store.follow(next)
	}
	return err
}

func (f *Follower) follow(ctx context.Context, leader string, following func()) error {
	config, err := f.TLS()
	if err != nil {
		return err
	}
	conn, err := grpc.NewClient("passthrough:///"+leader, grpc.WithNoProxy(), grpc.WithTransportCredentials(credentialsOf(config)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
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
	group.Go(func() error {
		stream, err := discovery.NewAggregatedDiscoveryServiceClient(conn).StreamAggregatedResources(ctx)
		if err != nil {
			return err
		}
		acks := make(chan *discovery.DiscoveryRequest, 1)
		group.Go(func() error { f.send(ctx, stream, acks); return nil })
		copied := mirror{}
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
				following()
			}
			select {
			case acks <- &discovery.DiscoveryRequest{TypeUrl: response.TypeUrl, ResponseNonce: response.Nonce}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	return group.Wait()
}

// send asks for both kinds, and then sends the acknowledgements and tells of this pod's istiods.
// It ends at the first failure, whose cause gRPC gives to the receiver.
func (f *Follower) send(ctx context.Context, stream discovery.AggregatedDiscoveryService_StreamAggregatedResourcesClient, acks <-chan *discovery.DiscoveryRequest) {
	requests := []*discovery.DiscoveryRequest{{TypeUrl: string(serviceEntries), Node: &core.Node{Id: f.Name}}, {TypeUrl: string(workloadEntries)}}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	var reported []string
	for {
		if report := reportOf(f.Server.clients.istiods(time.Now(), false)); !slices.Equal(report, reported) {
			reported, requests = report, append(requests, &discovery.DiscoveryRequest{TypeUrl: string(peerReport), ResourceNames: report})
		}
		for _, request := range requests {
			if stream.Send(request) != nil {
				return
			}
		}
		select {
		case ack := <-acks:
			requests = []*discovery.DiscoveryRequest{ack}
		case <-tick.C:
			requests = nil
		case <-ctx.Done():
			return
		}
	}
}

// faultLog logs a fault once when it begins.
type faultLog struct{ failing bool }

func (l *faultLog) note(ctx context.Context, message string, err error) {
	if err != nil && !l.failing && ctx.Err() == nil {
		logging.FromContext(ctx).Warnw(message, zap.Error(err))
	}
	l.failing = err != nil
}
