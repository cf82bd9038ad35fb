// Package pilotagent runs the agent that Istio puts beside each sidecar, for the DNS proxy behind its DNS capture.
package pilotagent

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const dnsAddress = "127.0.0.1:15053"

// Agent is a running pilot-agent with no Envoy. It binds fixed ports on every address, so it has a network of its own.
type Agent struct {
	// Sidecar stands in for Envoy. The agent relays its stream, and asks istiod for names only while it has one.
	Sidecar *xds.Client

	sandbox *process.Sandbox
}

// Start starts the agent of a pod in a namespace, with its files in dir. istiod is the host:port of plaintext ADS.
func Start(ctx context.Context, dir, istiod, namespace string) (*Agent, error) {
	path, err := tools.PilotAgent.Path(ctx)
	if err != nil {
		return nil, err
	}
	// The agent passes on the names that it doesn't know. Nothing listens here, so those fail at once.
	resolvConf := filepath.Join(dir, "resolv.conf")
	if err := os.WriteFile(resolvConf, []byte("nameserver 127.0.0.1\n"), 0o600); err != nil {
		return nil, err
	}
	a := &Agent{}
	a.sandbox, err = process.StartSandbox(process.Spec{
		Path: path,
		Args: []string{"proxy", "sidecar"},
		Log:  filepath.Join(dir, "pilot-agent.log"),
		Env: []string{
			"POD_NAMESPACE=" + namespace, "POD_NAME=caller",
			"CLOUD_PLATFORM=none", // Or it looks for a cloud's metadata server.
			"DISABLE_ENVOY=true", "FILE_MOUNTED_CERTS=true",
			"ISTIO_META_DNS_CAPTURE=true", "DNS_PROXY_ADDR=" + dnsAddress,
			fmt.Sprintf("PROXY_CONFIG={discoveryAddress: %q, controlPlaneAuthPolicy: NONE, configPath: %q}", istiod, dir),
		},
	}, process.Boundary{Upstream: istiod, Serves: dnsAddress, Files: map[string]string{"/etc/resolv.conf": resolvConf}})
	if err != nil {
		return nil, err
	}
	err = a.sandbox.WaitReady(ctx, func(ctx context.Context) (err error) {
		a.Sidecar, err = xds.Dial(ctx, "unix:"+filepath.Join(dir, "XDS"), xds.Options{Namespace: namespace, Listeners: true})
		return err
	})
	if err != nil {
		a.sandbox.Stop()
		return nil, err
	}
	return a, nil
}

// Stop ends the agent.
func (a *Agent) Stop() {
	a.Sidecar.Close()
	a.sandbox.Stop()
}

// Resolve asks the agent's DNS proxy for a host's addresses, over TCP.
func (a *Agent) Resolve(ctx context.Context, host string) ([]string, error) {
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := a.sandbox.Dial(ctx)
		return struct{ net.Conn }{conn}, err // Go would take a Unix socket for one of datagrams.
	}}
	return resolver.LookupHost(ctx, host+".")
}
