// Package xds is an ADS client that sees what istiod tells a sidecar, or ztunnel.
package xds

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	discoveryv3 "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	clusterType  = "type.googleapis.com/envoy.config.cluster.v3.Cluster"
	endpointType = "type.googleapis.com/envoy.config.endpoint.v3.ClusterLoadAssignment"
	listenerType = "type.googleapis.com/envoy.config.listener.v3.Listener"
	routeType    = "type.googleapis.com/envoy.config.route.v3.RouteConfiguration"
)

// Options describe the sidecar. The zero value is one in namespace default that takes CDS and EDS.
type Options struct {
	Namespace string
	// IP is the sidecar's own address, which decides the IP family that it listens on.
	IP string
	// Listeners subscribes to LDS and RDS as well.
	Listeners bool
	// Region and Zone are the sidecar's locality, which decides priorities in a failover.
	Region, Zone string
	// Waypoint makes the client the waypoint of the Gateway with this name.
	Waypoint string
}

// Client is one ADS stream.
type Client struct {
	stream     discoveryv3.AggregatedDiscoveryService_StreamAggregatedResourcesClient
	close      func()
	failed     chan struct{}
	err        error
	subscribed map[string]subscription

	mu       sync.Mutex
	view     View
	expected map[*Expectation]bool
}

type subscription struct {
	names          []string
	version, nonce string
}

// Dial connects, and returns once the first clusters (and listeners) are in. The client lasts until Close.
func Dial(ctx context.Context, address string, options Options) (*Client, error) {
	conn, err := connect(address)
	if err != nil {
		return nil, err
	}
	c := &Client{
		close:      func() { conn.Close() },
		failed:     make(chan struct{}),
		subscribed: map[string]subscription{},
		view:       newView(),
		expected:   map[*Expectation]bool{},
	}
	if err := c.open(ctx, conn, options); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func connect(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithInitialWindowSize(1<<24), grpc.WithInitialConnWindowSize(1<<24),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
}

// Close ends the stream.
func (c *Client) Close() { c.close() }

func (c *Client) open(ctx context.Context, conn *grpc.ClientConn, options Options) (err error) {
	c.stream, err = discoveryv3.NewAggregatedDiscoveryServiceClient(conn).StreamAggregatedResources(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if err := c.stream.Send(&discoveryv3.DiscoveryRequest{Node: node(options), TypeUrl: clusterType}); err != nil {
		return err
	}
	if options.Listeners {
		if err := c.request(listenerType); err != nil {
			return err
		}
	}
	go func() {
		for c.err == nil {
			c.err = c.receive()
		}
		close(c.failed)
	}()
	_, err = c.WaitUntil(ctx, func(v *View) bool { return v.Pushes.CDS > 0 && (v.Pushes.LDS > 0 || !options.Listeners) })
	return err
}

func node(options Options) *corev3.Node {
	namespace := cmp.Or(options.Namespace, "default")
	values := map[string]string{"NAMESPACE": namespace, "CLUSTER_ID": "Kubernetes", "ISTIO_VERSION": "1.31.0"}
	metadata := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for key, value := range values {
		metadata.Fields[key] = structpb.NewStringValue(value)
	}
	kind := "sidecar"
	if options.Waypoint != "" {
		kind = "waypoint"
		metadata.Fields["LABELS"] = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
			"gateway.networking.k8s.io/gateway-name": structpb.NewStringValue(options.Waypoint),
			"gateway.istio.io/managed":               structpb.NewStringValue("istio.io-mesh-controller"),
		}})
	}
	return &corev3.Node{
		Id:       fmt.Sprintf("%[3]s~%[2]s~probe.%[1]s~%[1]s.svc.cluster.local", namespace, cmp.Or(options.IP, "192.0.2.250"), kind),
		Metadata: metadata,
		Locality: &corev3.Locality{Region: options.Region, Zone: options.Zone},
	}
}

// receive takes in one response, acknowledges it, and subscribes to whatever it refers to.
func (c *Client) receive() error {
	response, err := c.stream.Recv()
	if err != nil {
		return err
	}
	referred, err := c.apply(response, time.Now())
	if err != nil {
		return err
	}
	kind := response.GetTypeUrl()
	c.subscribed[kind] = subscription{c.subscribed[kind].names, response.GetVersionInfo(), response.GetNonce()}
	if err := c.request(kind); err != nil {
		return err
	}

	dependent, ok := map[string]string{clusterType: endpointType, listenerType: routeType}[kind]
	slices.Sort(referred)
	referred = slices.Compact(referred)
	current := c.subscribed[dependent]
	if !ok || slices.Equal(current.names, referred) {
		return nil
	}
	current.names = referred
	c.subscribed[dependent] = current
	return c.request(dependent)
}

func (c *Client) request(kind string) error {
	s := c.subscribed[kind]
	return c.stream.Send(&discoveryv3.DiscoveryRequest{
		TypeUrl: kind, ResourceNames: s.names, VersionInfo: s.version, ResponseNonce: s.nonce,
	})
}

func (c *Client) apply(response *discoveryv3.DiscoveryResponse, arrived time.Time) (referred []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch resources := response.GetResources(); response.GetTypeUrl() {
	case clusterType:
		referred, err = c.view.setClusters(resources)
	case endpointType:
		err = c.view.mergeEndpoints(resources)
	case listenerType:
		referred, err = c.view.setListeners(resources)
	case routeType:
		err = c.view.mergeRoutes(resources)
	}
	c.view.Updated = arrived
	for expectation := range c.expected {
		c.check(expectation)
	}
	return referred, err
}
