package mcp

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"time"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// The ports of a pod that serves MCP. The first two are those of istiod's own xDS.
const (
	PlainPort = 15010
	TLSPort   = 15012
	// PeerPort is for the sink's other pods alone.
	PeerPort = 15013
)

const (
	// maxStreams bounds the memory and the work that clients can cause on one port.
	maxStreams     = 64
	maxConnections = 4 * maxStreams
	maxRequestSize = 64 << 10
	// A client that has vanished is dropped after these two together.
	pingAfter   = 10 * time.Second
	pingTimeout = 10 * time.Second
)

// Server answers from a Store.
type Server struct {
	Store *Store
	// FullBodies turns the stubs off for istiod.
	FullBodies bool

	clients     clients
	istiodConns connections
}

// ServeIstiod serves until the context ends, with TLS where there is a config.
func (s *Server) ServeIstiod(ctx context.Context, listener net.Listener, config *tls.Config) error {
	return serve(ctx, trackingListener{listener, &s.istiodConns}, config, &port{ctx: ctx, server: s})
}

// ServePeers serves the Followers of other pods until the context ends. The config must admit only those.
func (s *Server) ServePeers(ctx context.Context, listener net.Listener, config *tls.Config) error {
	return serve(ctx, listener, config, &port{ctx: ctx, server: s, forPeers: true})
}

// Istiods gives those that are connected to this pod, or to a pod that follows it.
func (s *Server) Istiods(now time.Time) []lease.Istiod {
	istiods := append(s.clients.own(now), s.clients.relayed()...)
	slices.SortFunc(istiods, func(a, b lease.Istiod) int {
		if a.Name != b.Name {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(a.State, b.State)
	})
	return istiods
}

func serve(ctx context.Context, listener net.Listener, config *tls.Config, ads *port) error {
	server := grpc.NewServer(
		grpc.Creds(credentialsOf(config)),
		grpc.ConnectionTimeout(5*time.Second),
		grpc.MaxRecvMsgSize(maxRequestSize),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: pingTimeout, MaxConnectionIdle: pingAfter}),
		// istiod pings every 30 s, for which gRPC would hang up on it by default.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second}),
		grpc.WaitForHandlers(true),
	)
	discovery.RegisterAggregatedDiscoveryServiceServer(server, ads)
	defer server.Stop()
	forget := context.AfterFunc(ctx, server.Stop)
	defer forget()
	err := server.Serve(netutil.LimitListener(listener, maxConnections))
	if errors.Is(err, grpc.ErrServerStopped) { // The context had ended before Serve began.
		return nil
	}
	return err
}

func credentialsOf(config *tls.Config) credentials.TransportCredentials {
	if config == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(config)
}
