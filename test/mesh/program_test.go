//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const clientAgentConfig = `
node_name = %q
bind_addr = %q
retry_join = [%q]
data_dir = "consul"
disable_update_check = true
`

// addConsulVM starts a VM with a client agent of Consul on its usual port, where real clients look for it.
func (m *mesh) addConsulVM() *lan.Machine {
	m.t.Helper()
	vm := m.addVM()
	node := strings.TrimSuffix(vm.Name, ".example")
	m.must(vm.WriteFile("consul.hcl", fmt.Sprintf(clientAgentConfig, node, vm.Address, m.bridge.Consul.GossipAddress())))
	// Consul 1.7.3 can crash as a client starts.
	agent := m.launch(vm, "consul", "sh", "-c", `until "$0" agent -config-file=consul.hcl; do sleep 1; done`, m.path(tools.Consul))
	m.must(agent.WaitReady(m.ctx(), func(ctx context.Context) error {
		nodes, err := calls.Get(ctx, vm, "http://127.0.0.1:8500/v1/catalog/nodes")
		if err == nil && !strings.Contains(nodes, `"`+node+`"`) {
			return fmt.Errorf("%s is not in the catalog yet", node)
		}
		return err
	}))
	return vm
}

// launch starts a program that ends with its machine, and logs to a file of this name.
func (m *mesh) launch(on *lan.Machine, name, path string, args ...string) *process.Process {
	m.t.Helper()
	program, err := on.Start(process.Spec{Path: path, Args: args, Env: []string{"HOME=" + on.Dir}, Log: filepath.Join(on.Dir, name+".log")})
	m.must(err)
	return program
}

// command runs a program to its end, and returns what it has printed.
func command(ctx context.Context, on *lan.Machine, path string, args ...string) (string, error) {
	out, err := on.Command(ctx, path, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %q: %w\n%s", filepath.Base(path), args, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func (m *mesh) path(tool tools.Tool) string {
	m.t.Helper()
	path, err := tool.Path(m.ctx())
	m.must(err)
	return path
}

// waitHealthy waits until Consul has so many passing instances of a service with a tag, which may be empty.
func (m *mesh) waitHealthy(service, tag string, want int) {
	m.t.Helper()
	m.eventually(func(context.Context) error {
		entries, _, err := m.bridge.Consul.Client.Health().Service(service, tag, true, nil)
		if err == nil && len(entries) != want {
			return fmt.Errorf("%s has %d passing instances with the tag %q, want %d", service, len(entries), tag, want)
		}
		return err
	})
}
