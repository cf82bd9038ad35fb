// Package consul runs real Consul agents on loopback, and writes to them.
package consul

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Options configure an agent. The zero value is datacenter dc1 on plain HTTP with no ACLs.
type Options struct {
	Datacenter string
	// JoinWAN federates the agent with another datacenter.
	JoinWAN *Agent
	// ACL denies everything by default.
	ACL bool
	// TLS adds an HTTPS port. Plain HTTP stays open, for the test's own client.
	TLS bool
	// VerifyClients makes the HTTPS port ask for a certificate from the agent's CA.
	VerifyClients bool
	// ServerName is the only name in the certificate, in place of 127.0.0.1.
	ServerName string
	// DNS opens the DNS port, for Resolve.
	DNS bool
	// LANAddress is an address of this process's network, at which other machines reach the agent's gossip, HTTP and DNS.
	LANAddress string
	// Config is more configuration in HCL, such as `limits { rpc_rate = 10 }`.
	Config string
}

// Agent is the only server of a datacenter, or a member of a Cluster. It keeps Consul's default limits.
type Agent struct {
	Options
	// HTTPAddress and HTTPSAddress are host:port. They stay the same across restarts.
	HTTPAddress, HTTPSAddress string
	// ManagementToken is set with Options.ACL.
	ManagementToken string
	// CA signs the agent's certificate at each start, so replacing it and restarting rotates it.
	CA *certs.CA
	// Client has full rights. It dials from an address of its own, and so leaves the product the
	// whole of Consul's connection limit.
	Client  *api.Client
	Process *process.Process

	role   role
	dir    string
	nodeID string
	ports  ports
}

// Start starts an agent with its state in dir, and waits until it leads.
func Start(ctx context.Context, dir string, options Options) (*Agent, error) {
	a, err := newAgent(dir, options, role{name: "server", servers: 1}, uuid.NewString())
	if err != nil {
		return nil, err
	}
	if err := a.Restart(ctx); err != nil {
		a.Stop()
		return nil, err
	}
	return a, nil
}

func newAgent(dir string, options Options, role role, managementToken string) (*Agent, error) {
	options.Datacenter = cmp.Or(options.Datacenter, "dc1")
	a := &Agent{Options: options, CA: certs.NewCA(), role: role, dir: dir, nodeID: uuid.NewString(), ports: newPorts(options)}
	a.HTTPAddress = loopback.Address(a.ports.HTTP)
	if options.TLS {
		a.HTTPSAddress = loopback.Address(a.ports.HTTPS)
	}
	if options.ACL {
		a.ManagementToken = managementToken
	}

	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(loopback.IP())}}
	client, err := api.NewClient(&api.Config{
		Address:    a.HTTPAddress,
		Scheme:     "http",
		Token:      a.ManagementToken,
		HttpClient: &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, MaxIdleConnsPerHost: 64}},
	})
	a.Client = client
	return a, err
}

// URL is the address for a source: HTTPS if the agent has it, else HTTP.
func (a *Agent) URL() string {
	if a.TLS {
		return "https://" + a.HTTPSAddress
	}
	return "http://" + a.HTTPAddress
}

// GossipAddress is the host:port that a client agent joins.
func (a *Agent) GossipAddress() string { return a.addressOf(a.ports.LAN) }

// DNSAddress is the host:port of the DNS of an agent with Options.DNS.
func (a *Agent) DNSAddress() string { return a.addressOf(a.ports.DNS) }

// LANURL is the address for a source that is on another machine.
func (a *Agent) LANURL() string { return "http://" + a.addressOf(a.ports.HTTP) }

func (a *Agent) addressOf(port int) string {
	return net.JoinHostPort(a.bindAddress(), strconv.Itoa(port))
}

func (a *Agent) bindAddress() string { return cmp.Or(a.LANAddress, "127.0.0.1") }

// Stop kills the agent. Its catalog stays on disk.
func (a *Agent) Stop() { a.Process.Kill() }

// Restart starts the agent again, stopping it first if need be, and waits until it has a leader.
func (a *Agent) Restart(ctx context.Context) error { return a.restart(ctx, a.leads) }

// Wipe restarts the agent with an empty catalog, and no token but the management token.
func (a *Agent) Wipe(ctx context.Context) error {
	a.Stop()
	if err := os.RemoveAll(filepath.Join(a.dir, dataDir)); err != nil {
		return err
	}
	return a.Restart(ctx)
}

// LoseLeader restarts the agent as one of two servers, of which the other never comes. It then
// answers stale reads only.
func (a *Agent) LoseLeader(ctx context.Context) error {
	if err := a.setPeers(raftPeer{uuid.NewString(), loopback.Address(loopback.Port())}); err != nil {
		return err
	}
	return a.restart(ctx, func(ctx context.Context) error {
		_, err := a.Client.Status().LeaderWithQueryOptions((&api.QueryOptions{AllowStale: true}).WithContext(ctx))
		return err
	})
}

// RegainLeader undoes LoseLeader.
func (a *Agent) RegainLeader(ctx context.Context) error {
	if err := a.setPeers(); err != nil {
		return err
	}
	return a.Restart(ctx)
}

type raftPeer struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// setPeers stops the agent and uses Consul's outage recovery file to set who else has a vote.
func (a *Agent) setPeers(others ...raftPeer) error {
	a.Stop()
	peers, err := json.Marshal(append(others, raftPeer{a.nodeID, loopback.Address(a.ports.Server)}))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(a.dir, dataDir, "raft", "peers.json"), peers, 0o600)
}

func (a *Agent) restart(ctx context.Context, ready func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		if err := a.launch(ctx); err != nil {
			return err
		}
		err := a.Process.WaitReady(ctx, ready)
		if err == nil || attempt == 5 || !strings.Contains(err.Error(), clientStartCrash) {
			return err
		}
	}
}

// clientStartCrash is in the trace of a race that can crash a client agent of Consul 1.7.3 as it starts.
const clientStartCrash = "(*Client).monitorACLMode"

// launch is Restart without the wait, for a server that can't have a leader until others run too.
func (a *Agent) launch(ctx context.Context) error {
	a.Stop()
	path, err := tools.Consul.Path(ctx)
	if err != nil {
		return err
	}
	if err := a.writeConfig(); err != nil {
		return err
	}
	a.Process, err = process.Start(process.Spec{
		Path: path,
		Args: []string{"agent", "-config-file=" + configFile},
		Log:  filepath.Join(a.dir, "consul.log"),
	})
	return err
}

// leads passes once the leader has registered itself, and can reach the datacenter that it joins.
func (a *Agent) leads(ctx context.Context) error {
	datacenters := []string{a.Datacenter}
	if a.JoinWAN != nil {
		datacenters = append(datacenters, a.JoinWAN.Datacenter)
	}
	for _, datacenter := range datacenters {
		query := &api.QueryOptions{Datacenter: datacenter, RequireConsistent: true}
		servers, _, err := a.Client.Catalog().Service("consul", "", query.WithContext(ctx))
		if err != nil {
			return err
		}
		if len(servers) == 0 {
			return errors.New("the server is not in the catalog yet")
		}
	}
	return nil
}
