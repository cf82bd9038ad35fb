package mcp

import (
	"context"
	"errors"
	"io"
	"net"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/sets"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var answersMetric = telemetry.NewCounter("sink.mcp_answers", "MCP responses with ServiceEntries or WorkloadEntries that were sent to istiod.", "kind")

const (
	// maxTypes is four times as many as istiod asks for.
	maxTypes = 64
	// peerGap only spares the pods some work, since a peer keeps its own gaps for istiod.
	peerGap = 25 * time.Millisecond
)

// service is the gRPC service of one port.
type service struct {
	discovery.UnimplementedAggregatedDiscoveryServiceServer
	// ctx has the logger.
	ctx      context.Context
	server   *Server
	forPeers bool
	streams  atomic.Int32
}

// stream is one client's conversation. Only one goroutine uses it.
type stream struct {
	*service
	grpc   discovery.AggregatedDiscoveryService_StreamAggregatedResourcesServer
	client *client
	asked  sets.Set[kind]
	sent   *sent
	// answered is closed when the Store has changed since the last answers.
	answered <-chan struct{}
	// awaited is the last answer's nonce, until the client has taken it.
	awaited string
	nonces  int
	gap     time.Duration
	// quiet is set during the gap.
	quiet <-chan time.Time
}

// StreamAggregatedResources implements discovery.AggregatedDiscoveryServiceServer.
func (s *service) StreamAggregatedResources(conn discovery.AggregatedDiscoveryService_StreamAggregatedResourcesServer) error {
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		return status.Errorf(codes.ResourceExhausted, "this pod serves %d streams at most", maxStreams)
	}
	first, err := conn.Recv()
	if err != nil {
		return err
	}
	name := clientName(first.GetNode().GetId())
	logger := logging.FromContext(s.ctx).With("client", name, "peer", s.forPeers)
	logger.Info("An MCP client has connected")
	c := s.server.clients.add(name, addressOf(conn.Context()), s.forPeers)
	defer s.server.clients.remove(c)

	st := &stream{service: s, grpc: conn, client: c, asked: sets.New[kind](), sent: newSent(s.server.FullBodies && !s.forPeers)}
	err = st.run(first)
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

func (s *stream) run(first *discovery.DiscoveryRequest) error {
	requests, failed := make(chan *discovery.DiscoveryRequest, 1), make(chan error, 1)
	requests <- first
	go func() { failed <- s.receive(requests) }()
	for {
		_, complete, changed := s.server.Store.head()
		if complete && changed != s.answered && s.mayAnswer() {
			s.answered = changed
			if err := s.answer(); err != nil {
				return err
			}
		}
		if !s.mayAnswer() {
			changed = nil
		}
		select {
		case request := <-requests:
			if err := s.take(request); err != nil {
				return err
			}
		case err := <-failed:
			return err
		case <-changed:
		case <-s.quiet:
			s.quiet = nil
		}
	}
}

func (s *stream) receive(requests chan<- *discovery.DiscoveryRequest) error {
	for {
		request, err := s.grpc.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case requests <- request:
		case <-s.grpc.Context().Done():
			return s.grpc.Context().Err()
		}
	}
}

func (s *stream) mayAnswer() bool {
	return s.asked.HasAll(serviceEntries, workloadEntries) && s.awaited == "" && s.quiet == nil
}

// take tells a type's first request from an acknowledgement by its place, since istiod puts a nonce on both.
func (s *stream) take(request *discovery.DiscoveryRequest) error {
	switch asked := kind(request.TypeUrl); {
	case asked == peerReport && s.forPeers:
		s.server.clients.relay(s.client, request.ResourceNames)
	case s.asked.Has(asked):
		if s.awaited != "" && request.ResponseNonce == s.awaited {
			s.awaited, s.quiet = "", time.After(s.gap)
			s.server.clients.noteTaken(s.client)
		}
	case s.asked.Insert(asked).Len() > maxTypes:
		return status.Errorf(codes.ResourceExhausted, "a stream may ask for %d types at most", maxTypes)
	case bodyTypes[asked] == "": // istiod isn't ready until it has an answer for every type.
		if asked == meshConfig {
			s.server.clients.noteWantsMeshConfig(s.client)
		}
		return s.grpc.Send(&discovery.DiscoveryResponse{TypeUrl: request.TypeUrl, VersionInfo: "0", Nonce: s.nextNonce()})
	}
	return nil
}

func (s *stream) answer() error {
	current := s.server.Store.state()
	if !current.complete {
		return nil
	}
	answers := s.sent.catchUp(current.entries)
	if s.gap = gapAfter(answers); s.forPeers {
		s.gap = peerGap
	}
	for _, a := range answers {
		s.awaited = s.nextNonce()
		s.server.clients.noteSent(s.client)
		err := s.grpc.Send(&discovery.DiscoveryResponse{
			TypeUrl: string(a.kind), Resources: a.resources, VersionInfo: strconv.FormatInt(int64(current.revision), 10), Nonce: s.awaited,
		})
		if err != nil {
			return err
		}
		if !s.forPeers {
			answersMetric.Add(s.ctx, 1, path.Base(string(a.kind)))
			time.Sleep(a.pause)
		}
	}
	return nil
}

func (s *stream) nextNonce() string {
	s.nonces++
	return strconv.Itoa(s.nonces)
}
