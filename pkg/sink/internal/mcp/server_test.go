package mcp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	core "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/certificate"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// rig is a leader's server on a fake network and clock.
type rig struct {
	*Server
	t        *testing.T
	output   *Output
	listener *bufconn.Listener
}

type adsStream = discovery.AggregatedDiscoveryService_StreamAggregatedResourcesClient

func withServer(t *testing.T, config func() *tls.Config, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Server: &Server{Store: &Store{}}, t: t, listener: bufconn.Listen(1 << 20)}
		r.Store.lead(state{})
		r.output = newOutput(r.Store, nil, nil, time.Now)
		var serving sync.WaitGroup
		t.Cleanup(serving.Wait)
		config := config()
		serving.Go(func() {
			if err := r.ServeIstiod(t.Context(), r.listener, config); err != nil {
				t.Error(err)
			}
		})
		test(t, r)
	})
}

func plain() *tls.Config { return nil }

func (r *rig) open(config *tls.Config, node string, kinds ...kind) (adsStream, error) {
	conn, err := grpc.NewClient("passthrough:///sink", grpc.WithTransportCredentials(credentialsOf(config)),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return r.listener.DialContext(ctx) }))
	if err != nil {
		return nil, err
	}
	r.t.Cleanup(func() { conn.Close() })
	stream, err := discovery.NewAggregatedDiscoveryServiceClient(conn).StreamAggregatedResources(r.t.Context())
	for _, kind := range kinds {
		if err == nil {
			err = stream.Send(&discovery.DiscoveryRequest{TypeUrl: string(kind), Node: &core.Node{Id: node}, ResponseNonce: "its own"})
		}
	}
	return stream, err
}

// fakeIstiod collects its answers, and takes them only when told to.
type fakeIstiod struct {
	stream  adsStream
	answers chan *discovery.DiscoveryResponse
}

func (r *rig) connect(node string) fakeIstiod {
	stream, err := r.open(nil, node, meshConfig, serviceEntries, workloadEntries)
	if err != nil {
		r.t.Fatal(err)
	}
	d := fakeIstiod{stream, make(chan *discovery.DiscoveryResponse, 16)}
	go func() {
		for response, err := stream.Recv(); err == nil; response, err = stream.Recv() {
			d.answers <- response
		}
	}()
	return d
}

// take acknowledges what has come, and checks how many resources each answer had.
func (r *rig) take(d fakeIstiod, want string) {
	r.t.Helper()
	synctest.Wait()
	sizes := []int{}
	for range len(d.answers) {
		response := <-d.answers
		sizes = append(sizes, len(response.Resources))
		if err := d.stream.Send(&discovery.DiscoveryRequest{TypeUrl: response.TypeUrl, ResponseNonce: response.Nonce}); err != nil {
			r.t.Fatal(err)
		}
	}
	synctest.Wait()
	if fmt.Sprint(sizes) != want {
		r.t.Fatalf("answers came with %v resources, want %s", sizes, want)
	}
}

func (r *rig) add(services ...string) {
	for _, service := range services {
		r.output.Set(service, output.Wanted{Objects: []*output.Packed{output.Pack(host(service, service))}})
		synctest.Wait()
	}
}

func (r *rig) wantIstiods(want string) {
	r.t.Helper()
	var istiods []string
	for _, istiod := range r.Istiods(time.Now()) {
		istiods = append(istiods, fmt.Sprintf("{%s %s}", istiod.Name, istiod.State))
	}
	if got := fmt.Sprint(istiods); got != want {
		r.t.Errorf("the istiods are %s, want %s", got, want)
	}
}

func TestAStreamsLife(t *testing.T) {
	withServer(t, plain, func(_ *testing.T, r *rig) {
		d := r.connect("sidecar~192.0.2.1~istiod-1.istio-system~domain")
		r.add("a", "b")
		time.Sleep(time.Minute)
		r.take(d, "[0]") // only the other type, while the catalog is incomplete
		r.wantIstiods("[{istiod-1.istio-system Waiting}]")
		r.output.MarkComplete()
		r.take(d, "[2 0]")
		r.wantIstiods("[{istiod-1.istio-system Synced}]")

		r.add("c", "d")
		time.Sleep(100 * time.Millisecond)
		r.take(d, "[]") // istiod's quiet
		time.Sleep(50 * time.Millisecond)
		r.take(d, "[4]")

		time.Sleep(time.Second)
		r.add("a")
		r.take(d, "[]") // no change, though it is set again later
		r.add("e", "f")
		time.Sleep(behindAfter + time.Second)
		r.wantIstiods("[{istiod-1.istio-system Behind}]")
		r.take(d, "[5]")
		time.Sleep(time.Second)
		r.take(d, "[6]")

		r.output.SetPaused(true)
		r.add("g")
		time.Sleep(time.Second)
		r.take(d, "[]")
		r.output.SetPaused(false)
		r.take(d, "[7]")
	})
}

func TestAHostThatChangesHandsIsKept(t *testing.T) {
	var s Store
	s.lead(state{})
	taken := host("a", "shared")
	s.set(epoch, "a", entriesOf(t, taken))
	taken.Annotations = metaOf("b", "").Annotations
	s.set(epoch, "b", entriesOf(t, taken))
	s.set(epoch, "a", nil)
	if len(s.state().entries) != 1 {
		t.Error("a's update removed b's host")
	}
}

func TestLimitsAndOddNames(t *testing.T) {
	withServer(t, plain, func(t *testing.T, r *rig) {
		wantRefused := func(what string, kinds ...kind) {
			stream, err := r.open(nil, "greedy", kinds...)
			for stream != nil && status.Code(err) != codes.ResourceExhausted {
				_, err = stream.Recv()
				if err != nil {
					break
				}
			}
			if status.Code(err) != codes.ResourceExhausted {
				t.Errorf("%s: %v", what, err)
			}
		}
		var many []kind
		for n := range maxTypes + 1 {
			many = append(many, kind(fmt.Sprint(n)))
		}
		wantRefused("too many types", many...)

		r.connect("a\x1b[2J\nb")
		synctest.Wait()
		r.wantIstiods("[{a%1B[2J%0Ab Waiting}]")
		for range maxStreams - 1 {
			r.connect("")
		}
		synctest.Wait()
		wantRefused("too many streams", serviceEntries)
	})
}

func TestPeersMustBeOfTheSameSink(t *testing.T) {
	newIdentity := func() *certificate.Identity {
		entries := map[string][]byte{}
		if err := certificate.Renew(time.Now(), entries, []string{"sink"}); err != nil {
			t.Fatal(err)
		}
		identity, err := certificate.Load(entries)
		if err != nil {
			t.Fatal(err)
		}
		return identity
	}
	var ours *certificate.Identity
	withServer(t, func() *tls.Config {
		ours = newIdentity()
		return ours.MutualConfig()
	}, func(t *testing.T, r *rig) {
		foreign := ours.PeerConfig()
		foreign.Certificates = []tls.Certificate{newIdentity().Server}
		for name, config := range map[string]*tls.Config{"ours": ours.MutualConfig(), "no certificate": ours.PeerConfig(), "another sink's": foreign} {
			stream, err := r.open(config, name, "other")
			if err == nil {
				_, err = stream.Recv()
			}
			if (err == nil) != (name == "ours") {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestAPodThatCannotKeepUpHangsUp(t *testing.T) {
	withServer(t, plain, func(t *testing.T, r *rig) {
		r.output.MarkComplete()
		r.Store.resign()
		r.take(r.connect("istiod"), "[0 0 0]")
		snapshot, err := NewSnapshot(&rest.Config{QPS: -1, Dial: func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("no route")
		}}, "mesh", "sink")
		if err != nil {
			t.Fatal(err)
		}
		follower := &Follower{
			Server:        r.Server,
			Snapshot:      snapshot,
			Leader:        func() string { return "" },
			LeaderChanged: func() <-chan struct{} { return nil },
		}
		go follower.Run(t.Context())
		time.Sleep(blindFor - time.Second)
		r.wantIstiods("[{istiod Synced}]")
		time.Sleep(5 * time.Second)
		r.wantIstiods("[]")
	})
}

func TestAClientThatOnlyReadsTheEntriesIsNoIstiod(t *testing.T) {
	withServer(t, plain, func(t *testing.T, r *rig) {
		r.output.MarkComplete()
		stream, err := r.open(nil, "sidecar~192.0.2.1~istiod-1.istio-system~domain", serviceEntries, workloadEntries)
		if err == nil {
			_, err = stream.Recv()
		}
		if err != nil {
			t.Fatal(err)
		}
		r.wantIstiods("[]")
	})
}
