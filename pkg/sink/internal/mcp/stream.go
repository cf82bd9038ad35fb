package mcp

import (
	"errors"
	"io"
	"path"
	"strconv"
	"time"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var answersMetric = telemetry.NewCounter("sink.mcp_answers", "MCP responses with ServiceEntries or WorkloadEntries that were sent to istiod.", "kind")

const (
	// maxTypes is four times as many as istiod asks for.
	maxTypes = 64
	// peerGap only spares the pods some work, since a peer keeps its own gaps for istiod.
	peerGap = 25 * time.Millisecond
)

// stream is one client's conversation. Only one goroutine uses it.
//
// It is opening until the client has asked for both kinds, and then idle. When an idle stream finds the Store complete
// and changed, it sends the answers that catch the client up, and awaits the acknowledgement of the last. Then it is
// quiet for a gap, and idle again. So a client has one round of answers in flight at most, each round has all that has
// changed since the last, and none comes from an incomplete Store. Any other type gets one empty answer, in any state.
type stream struct {
	*port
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

func (s *stream) run(first *discovery.DiscoveryRequest) error {
	requests := make(chan *discovery.DiscoveryRequest, 1)
	failed := make(chan error, 1)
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
		}
		if err != nil {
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
	asked := kind(request.TypeUrl)
	switch {
	case asked == peerReport && s.forPeers:
		s.server.clients.relay(s.client, request.ResourceNames)
	case !s.asked.Has(asked):
		return s.subscribe(asked)
	case s.awaited != "" && request.ResponseNonce == s.awaited:
		s.awaited = ""
		s.quiet = time.After(s.gap)
		s.server.clients.noteTaken(s.client)
	}
	return nil
}

// subscribe takes the first request for a type.
func (s *stream) subscribe(asked kind) error {
	if s.asked.Len() >= maxTypes {
		return status.Errorf(codes.ResourceExhausted, "a stream may ask for %d types at most", maxTypes)
	}
	s.asked.Insert(asked)
	if bodyTypes[asked] != "" {
		return nil
	}
	if asked == meshConfig {
		s.server.clients.noteWantsMeshConfig(s.client)
	}
	// istiod isn't ready until it has an answer for every type.
	return s.grpc.Send(&discovery.DiscoveryResponse{TypeUrl: string(asked), VersionInfo: "0", Nonce: s.nextNonce()})
}

func (s *stream) answer() error {
	current := s.server.Store.state()
	if !current.complete {
		return nil
	}
	answers := s.sent.catchUp(current.entries)
	s.gap = gapAfter(answers)
	if s.forPeers {
		s.gap = peerGap
	}
	for _, a := range answers {
		s.awaited = s.nextNonce()
		s.server.clients.noteSent(s.client)
		err := s.grpc.Send(&discovery.DiscoveryResponse{
			TypeUrl:     string(a.kind),
			Resources:   a.resources,
			VersionInfo: strconv.FormatInt(int64(current.revision), 10),
			Nonce:       s.awaited,
		})
		if err != nil {
			return err
		}
		if !s.forPeers {
			answersMetric.Add(s.ctx, 1, path.Base(string(a.kind)))
			time.Sleep(a.delay)
		}
	}
	return nil
}

func (s *stream) nextNonce() string {
	s.nonces++
	return strconv.Itoa(s.nonces)
}
