package sink

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"os"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/eventingconsul/eventing-consul/internal/program"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/receiver"
)

// replica is the part of a pod that serves MCP, whether it leads or stands by.
type replica struct {
	settings sinks.MCP
	server   *mcp.Server
	snapshot *mcp.Snapshot
	// gate has the sink's certificate.
	gate *receiver.Gate
}

// newReplica gives nil for a pod that the controller hasn't asked to serve MCP.
func newReplica(config *rest.Config, self program.Pod, gate *receiver.Gate) (*replica, error) {
	encoded := os.Getenv(program.EnvMCP)
	if encoded == "" {
		return nil, nil
	}
	var settings sinks.MCP
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return nil, fmt.Errorf("%s: %w", program.EnvMCP, err)
	}
	snapshot, err := mcp.NewSnapshot(config, self.Namespace, self.Lease)
	if err != nil {
		return nil, err
	}
	server := &mcp.Server{Store: &mcp.Store{}, FullBodies: settings.FullBodies}
	return &replica{settings: settings, server: server, snapshot: snapshot, gate: gate}, nil
}

// serve starts a server on each port, which works until the context ends.
func (r *replica) serve(ctx context.Context, group *errgroup.Group) {
	listen := func(port int, config *tls.Config, serve func(context.Context, net.Listener, *tls.Config) error) {
		group.Go(func() error {
			return program.Listen(port, func(listener net.Listener) error { return serve(ctx, listener, config) })
		})
	}
	if r.settings.ServesPlain() {
		listen(mcp.PlainPort, nil, r.server.ServeIstiod)
	}
	if r.settings.ServesTLS() {
		listen(mcp.TLSPort, &tls.Config{GetCertificate: r.gate.Certificate, MinVersion: tls.VersionTLS12}, r.server.ServeIstiod)
	}
	forPeers := &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return r.mutualTLS() }}
	listen(mcp.PeerPort, forPeers, r.server.ServePeers)
}

// mutualTLS is the config of both ends of a connection between two of the sink's pods.
func (r *replica) mutualTLS() (*tls.Config, error) {
	identity, err := r.gate.Identity()
	if err != nil {
		return nil, err
	}
	return identity.MutualConfig(), nil
}
