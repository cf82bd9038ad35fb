package consul

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

const (
	configFile = "consul.hcl"
	dataDir    = "data"
	portOff    = -1
)

type ports struct{ HTTP, HTTPS, Server, LAN, WAN, DNS int }

func newPorts(options Options) ports {
	p := ports{HTTP: loopback.Port(), HTTPS: portOff, Server: loopback.Port(), LAN: loopback.Port(), WAN: loopback.Port(), DNS: portOff}
	if options.DNS {
		p.DNS = loopback.Port()
	}
	if options.TLS {
		p.HTTPS = loopback.Port()
	}
	return p
}

// role is an agent's place in its datacenter.
type role struct {
	name string
	// servers is how many servers elect the first leader. It is 0 for a client agent.
	servers int
	// join has the gossip addresses of the servers.
	join []string
}

func (r role) config() string {
	config := fmt.Sprintf("server = %t\nretry_interval = \"1s\"\n", r.servers > 0)
	if len(r.join) > 0 {
		config += `retry_join = ["` + strings.Join(r.join, `", "`) + `"]` + "\n"
	}
	switch {
	case r.servers == 1:
		config += "bootstrap = true\nperformance { raft_multiplier = 1 }\n"
	case r.servers > 1:
		// With the quickest timing, a busy machine would cause elections.
		config += fmt.Sprintf("bootstrap_expect = %d\nperformance { raft_multiplier = 2 }\n", r.servers)
		// A server that was stopped keeps its vote, so that another can be stopped as soon as it is back.
		config += "autopilot { cleanup_dead_servers = false }\n"
	}
	return config
}

func (a *Agent) config() string {
	config := a.role.config() + fmt.Sprintf(`
datacenter = %q
node_name = %q
node_id = %q
data_dir = %q
bind_addr = %q
client_addr = %q
disable_update_check = true
ports { http = %d, https = %d, server = %d, serf_lan = %d, serf_wan = %d, dns = %d, grpc = -1 }
`, a.Datacenter, a.role.name+"-"+a.Datacenter, a.nodeID, dataDir, a.bindAddress(), strings.TrimSpace("127.0.0.1 "+a.LANAddress),
		a.ports.HTTP, a.ports.HTTPS, a.ports.Server, a.ports.LAN, a.ports.WAN, a.ports.DNS)

	if a.JoinWAN != nil {
		config += fmt.Sprintf(`
retry_join_wan = [%q]
retry_interval_wan = "1s"
`, loopback.Address(a.JoinWAN.ports.WAN))
	}
	if a.ACL {
		config += fmt.Sprintf(`
primary_datacenter = %q
acl { enabled = true, default_policy = "deny", tokens { master = %[2]q, agent = %[2]q } }
`, a.Datacenter, a.ManagementToken)
	}
	if a.TLS {
		config += fmt.Sprintf(`
ca_file = "ca.crt"
cert_file = "server.crt"
key_file = "server.key"
verify_incoming_https = %t
`, a.VerifyClients)
	}
	return config + a.Config + "\n"
}

func (a *Agent) writeConfig() error {
	if err := os.MkdirAll(a.dir, 0o700); err != nil {
		return err
	}
	server := a.CA.Issue(cmp.Or(a.ServerName, "127.0.0.1"))
	for name, content := range map[string][]byte{
		configFile:   []byte(a.config()),
		"ca.crt":     a.CA.Cert,
		"server.crt": server.Cert,
		"server.key": server.Key,
	} {
		if err := os.WriteFile(filepath.Join(a.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
