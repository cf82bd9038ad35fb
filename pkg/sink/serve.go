package sink

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"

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
}

// newReplica gives nil for a pod that the controller hasn't asked to serve MCP.
func newReplica(config *rest.Config, self program.Pod) (r *replica, err error) {
	settings := os.Getenv(program.EnvMCP)
	if settings == "" {
		return nil, nil
	}
	r = &replica{}
	if err := json.Unmarshal([]byte(settings), &r.settings); err != nil {
		return nil, fmt.Errorf("%s: %w", program.EnvMCP, err)
	}
	r.server = &mcp.Server{Store: &mcp.Store{}, FullBodies: r.settings.FullBodies}
	r.snapshot, err = mcp.NewSnapshot(config, self.Namespace, self.Lease)
	return r, err
}

// serveMCP starts the pod's servers and its follower, which work until the context ends.
func (p *process) serveMCP(ctx context.Context, group *errgroup.Group) {
	r := p.replica
	serve := func(port int, config *tls.Config, on func(context.Context, net.Listener, *tls.Config) error) {
		group.Go(func() error {
			return program.Listen(port, func(listener net.Listener) error { return on(ctx, listener, config) })
		})
	}
	if r.settings.ServesPlain() {
		serve(mcp.PlainPort, nil, r.server.ServeIstiod)
	}
	if r.settings.ServesTLS() {
		serve(mcp.TLSPort, &tls.Config{GetCertificate: p.gate.Certificate, MinVersion: tls.VersionTLS12}, r.server.ServeIstiod)
	}
	serve(mcp.PeerPort, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return p.mutualTLS() }}, r.server.ServePeers)

	follower := &mcp.Follower{Server: r.server, Snapshot: r.snapshot, Name: p.self.PodName, Leader: p.leaderAddress, TLS: p.mutualTLS}
	group.Go(func() error {
		// By then the pod knows whether there is a leader, whose entries are newer than the snapshot's.
		if awaitGate(ctx, p.gate) && await(ctx, readyPoll, func() bool { return p.elector.Ready() == nil }) {
			follower.Run(ctx)
		}
		return nil
	})
}

func (p *process) mutualTLS() (*tls.Config, error) {
	identity, err := p.gate.Identity()
	if err != nil {
		return nil, err
	}
	return identity.MutualConfig(), nil
}

func (p *process) leaderAddress() string {
	holder := p.elector.Holder()
	if ip, known := receiver.AddressOf(holder); known && holder != p.elector.Identity {
		return net.JoinHostPort(ip, strconv.Itoa(mcp.PeerPort))
	}
	return ""
}
