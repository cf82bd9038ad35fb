package mcp

import (
	"context"
	"net"
	"sync/atomic"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"
)

// port takes the streams that arrive at one of a Server's listeners.
type port struct {
	discovery.UnimplementedAggregatedDiscoveryServiceServer
	// ctx has the logger.
	ctx      context.Context
	server   *Server
	forPeers bool
	streams  atomic.Int32
}

// StreamAggregatedResources implements discovery.AggregatedDiscoveryServiceServer.
func (p *port) StreamAggregatedResources(conn discovery.AggregatedDiscoveryService_StreamAggregatedResourcesServer) error {
	open := p.streams.Add(1)
	defer p.streams.Add(-1)
	if open > maxStreams {
		return status.Errorf(codes.ResourceExhausted, "this pod serves %d streams at most", maxStreams)
	}
	first, err := conn.Recv()
	if err != nil {
		return err
	}
	name := clientName(first.GetNode().GetId())
	logger := logging.FromContext(p.ctx).With("client", name, "peer", p.forPeers)
	logger.Info("An MCP client has connected")
	c := p.server.clients.add(name, addressOf(conn.Context()), p.forPeers)
	defer p.server.clients.remove(c)

	s := &stream{port: p, grpc: conn, client: c, asked: sets.New[kind](), sent: newSent(p.server.FullBodies && !p.forPeers)}
	err = s.run(first)
	logger.Infow("An MCP client has left", zap.Error(err))
	return err
}

func addressOf(ctx context.Context) string {
	if from, found := peer.FromContext(ctx); found {
		if tcp, isTCP := from.Addr.(*net.TCPAddr); isTCP {
			return tcp.IP.String()
		}
	}
	return ""
}
