package consul

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/uuid"
	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Cluster is a datacenter as production has it: servers, and a client agent before them.
// Each member can be stopped and started by itself.
type Cluster struct {
	Servers     []*Agent
	ClientAgent *Agent
}

// StartCluster starts the servers and a client agent, with their state in dir, and waits until each has a
// leader. Options.Config is for the client agent alone.
func StartCluster(ctx context.Context, dir string, servers int, options Options) (*Cluster, error) {
	c, token := &Cluster{}, uuid.NewString()
	serverOptions := options
	serverOptions.Config = ""
	var join []string
	for n := range servers {
		name := fmt.Sprint("server", n+1)
		server, err := newAgent(filepath.Join(dir, name), serverOptions, role{name: name, servers: servers}, token)
		if err != nil {
			return nil, err
		}
		c.Servers, join = append(c.Servers, server), append(join, loopback.Address(server.ports.LAN))
	}
	var err error
	if c.ClientAgent, err = newAgent(filepath.Join(dir, "client"), options, role{name: "client"}, token); err != nil {
		return nil, err
	}
	for _, member := range c.members() {
		member.CA, member.role.join = c.ClientAgent.CA, join
	}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) error {
	for _, server := range c.Servers {
		if err := server.launch(ctx); err != nil {
			return err
		}
	}
	for _, server := range c.Servers {
		if err := server.Process.WaitReady(ctx, server.leads); err != nil {
			return err
		}
		if err := server.Process.WaitReady(ctx, server.hasCurrentACLs); err != nil {
			return err
		}
	}
	if err := c.ClientAgent.Restart(ctx); err != nil {
		return err
	}
	return c.ClientAgent.Process.WaitReady(ctx, c.ClientAgent.hasCurrentACLs)
}

// hasCurrentACLs passes once the agent has left the legacy ACL mode that it starts in.
func (a *Agent) hasCurrentACLs(ctx context.Context) error {
	if !a.ACL {
		return nil
	}
	_, _, err := a.Client.ACL().PolicyList(new(api.QueryOptions).WithContext(ctx))
	return err
}

func (c *Cluster) members() []*Agent { return append([]*Agent{c.ClientAgent}, c.Servers...) }

// Stop kills every member.
func (c *Cluster) Stop() {
	for _, member := range c.members() {
		member.Stop()
	}
}

// Leader waits until a running server says that it leads, and returns it.
func (c *Cluster) Leader(ctx context.Context) (leader *Agent, err error) {
	err = poll.Until(ctx, func() error {
		failures := errors.New("no server leads")
		for _, server := range c.Servers {
			address, err := server.Client.Status().LeaderWithQueryOptions((&api.QueryOptions{AllowStale: true}).WithContext(ctx))
			if err == nil && address == loopback.Address(server.ports.Server) {
				leader = server
				return nil
			}
			failures = errors.Join(failures, err)
		}
		return failures
	})
	return leader, err
}
