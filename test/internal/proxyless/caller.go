package proxyless

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/xds"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const (
	callInterval = 10 * time.Millisecond
	// runLength is how many calls in a row show where calls go. One to six servers can share it equally.
	runLength = 60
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
	*calls.Steady
	// Target is what the client dials, such as xds:///web.service.consul:7001.
	Target string

	conn *grpc.ClientConn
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
	client := testpb.NewTestServiceClient(conn)
	c.conn = conn
	c.Steady = calls.Repeat(func(ctx context.Context) (string, error) {
		response, err := client.UnaryCall(ctx, &testpb.SimpleRequest{})
		return response.GetServerId(), err
	}, callInterval)
	return c, nil
}

// Stop lets the last call end, and closes the client.
func (c *Caller) Stop() {
	c.Steady.Stop()
	c.conn.Close()
}

// WaitSpread waits for a run of new calls that exactly these servers answer, in equal shares, and returns the first such run.
func (c *Caller) WaitSpread(ctx context.Context, servers ...*Server) (run calls.Log, err error) {
	var ids []string
	for _, server := range servers {
		ids = append(ids, server.ID)
	}
	before := len(c.Calls())
	err = poll.Until(ctx, func() (err error) {
		run, err = firstSpread(c.Calls()[before:], ids)
		return err
	})
	return run, err
}

// firstSpread finds a run that the servers share equally. gRPC takes them in turn, so the shares are exact.
func firstSpread(log calls.Log, servers []string) (calls.Log, error) {
	for end := runLength; end <= len(log); end++ {
		run := log[end-runLength : end]
		shares := run.Shares()
		if !slices.ContainsFunc(servers, func(id string) bool { return shares[id] != runLength/len(servers) }) {
			return run, nil
		}
	}
	last := log[max(0, len(log)-runLength):]
	if err := last.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("the last calls went to %v, want equal shares for %v", last.Shares(), servers)
}
