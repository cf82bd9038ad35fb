package proxyless

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/xds"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const (
	callInterval = 10 * time.Millisecond
	callTimeout  = 30 * time.Second
)

// bootstrap points straight at istiod. In a pod, pilot-agent writes this file and relays the stream.
const bootstrap = `{
  "xds_servers": [{"server_uri": %[1]q, "channel_creds": [{"type": "insecure"}], "server_features": ["xds_v3"]}],
  "node": {
    "id": "sidecar~192.0.2.251~caller.%[2]s~%[2]s.svc.cluster.local",
    "metadata": {"GENERATOR": "grpc", "NAMESPACE": %[2]q, "CLUSTER_ID": "Kubernetes", "ISTIO_VERSION": "1.31.0"}
  }
}`

// Caller is a proxyless gRPC client that calls one host over and over. It doesn't wait for a host that has no
// endpoints, and it retries nothing, so a gap in the mesh shows as a failed call.
type Caller struct {
	// Target is what the client dials, such as xds:///web.service.consul:7001.
	Target string

	stop func()

	mu    sync.Mutex
	calls Calls
}

// StartCaller calls a host until Stop, as a client in a namespace would. istiod is the host:port of plaintext ADS.
func StartCaller(istiod, namespace, host string) (*Caller, error) {
	resolver, err := xds.NewXDSResolverWithConfigForTesting(fmt.Appendf(nil, bootstrap, istiod, namespace))
	if err != nil {
		return nil, err
	}
	c := &Caller{Target: fmt.Sprintf("xds:///%s:%d", host, Port)}
	conn, err := grpc.NewClient(c.Target,
		grpc.WithResolvers(resolver),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDisableRetry()) // Or the retries in Istio's default route would hide failures.
	if err != nil {
		return nil, err
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	c.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
		conn.Close()
	})
	go func() {
		defer close(stopped)
		for client := testpb.NewTestServiceClient(conn); ; {
			c.call(client)
			select {
			case <-stopping:
				return
			case <-time.After(callInterval):
			}
		}
	}()
	return c, nil
}

// Stop lets the last call end, and closes the client.
func (c *Caller) Stop() { c.stop() }

func (c *Caller) call(client testpb.TestServiceClient) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	response, err := client.UnaryCall(ctx, &testpb.SimpleRequest{})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, Call{Server: response.GetServerId(), Err: err, Ended: time.Now()})
}

// Calls returns all calls so far.
func (c *Caller) Calls() Calls {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// WaitSpread waits for a run of new calls that exactly these servers answer, in equal shares, and returns the first such run.
func (c *Caller) WaitSpread(ctx context.Context, servers ...*Server) (run Calls, err error) {
	var ids []string
	for _, server := range servers {
		ids = append(ids, server.ID)
	}
	before := len(c.Calls())
	err = poll.Until(ctx, func() (err error) {
		run, err = c.Calls()[before:].firstSpread(ids)
		return err
	})
	return run, err
}
