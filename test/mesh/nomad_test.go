//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// nomadConfig turns off the probes of clouds' metadata and the check for updates, which are on by default.
const nomadConfig = `
data_dir = %[1]q
bind_addr = "0.0.0.0"
disable_update_check = true
advertise {
  http = %[2]q
  rpc = %[2]q
  serf = %[2]q
}
server {
  enabled = true
  bootstrap_expect = 1
}
client {
  enabled = true
  network_interface = "eth0"
  cpu_total_compute = 4000
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,cgroup"
    "driver.allowlist" = "raw_exec"
  }
}
plugin "raw_exec" {
  config {
    enabled = true
    no_cgroups = true
  }
}
`

// nomadJob serves its version and its dynamic port. The delay lets calls leave an allocation before it stops.
const nomadJob = `
job "web" {
  datacenters = ["dc1"]
  group "web" {
    count = 2
    update {
      max_parallel = 1
      canary = %[1]d
      min_healthy_time = "1s"
    }
    network {
      port "http" {}
    }
    task "web" {
      driver = "raw_exec"
      shutdown_delay = "4s"
      config {
        command = "/bin/sh"
        args = ["-c", "printf %[2]s:$NOMAD_PORT_http >index.html; exec %[3]s -m http.server $NOMAD_PORT_http"]
      }
      resources {
        cpu = 50
        memory = 50
      }
      service {
        name = "web"
        port = "http"
        tags = ["%[2]s"]
        canary_tags = ["%[2]s", "canary"]
        check {
          type = "http"
          path = "/"
          interval = "1s"
          timeout = "5s"
        }
      }
    }
  }
}
`

// nomad is a VM with Nomad as both server and client.
type nomad struct {
	*mesh
	vm *lan.Machine
}

func TestNomad(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		n := m.startNomad()
		callers := m.addMeshCallers()
		n.submit("v1", 0)
		first := n.waitAllocations("v1", 2)

		// With dynamic ports, a caller of Consul's DNS needs the SRV records. The rule adds a fixed port for the mesh.
		bySRV := calls.BySRV(callers[0].Machine, calls.HTTP, host("web"))
		m.waitAnswer(bySRV)
		m.turnOn("spec: {services: [{name: web, port: 80, hosts: {tags: [canary]}}]}")
		m.repeat("HTTP by SRV", bySRV).waitAndStop(first)
		traffic := m.callSteadily(callers, calls.HTTP, "web.service.consul:80")
		traffic.wait(first)

		m.t.Log("No call fails in a rolling update.")
		n.submit("v2", 0)
		second := n.waitAllocations("v2", 2)
		traffic.wait(second)

		m.t.Log("A canary gets its share, and all calls to its tag's name.")
		n.submit("v3", 1)
		canary := n.waitAllocations("canary", 1)
		maps.Copy(second, canary)
		traffic.wait(second)
		m.settle()
		m.callSteadily(callers, calls.HTTP, "canary.web.service.consul:80").waitAndStop(canary)

		m.t.Log("No call fails when it is promoted.")
		n.retry("job", "promote", "-detach", "web")
		traffic.wait(n.waitAllocations("v3", 2))
	})
}

func (m *mesh) startNomad() nomad {
	m.t.Helper()
	vm := m.addConsulVM()
	m.must(vm.WriteFile("nomad.hcl", fmt.Sprintf(nomadConfig, filepath.Join(vm.Dir, "nomad"), vm.Address)))
	m.launch(vm, "nomad", m.path(tools.Nomad), "agent", "-config=nomad.hcl")
	return nomad{m, vm}
}

// retry runs a command until Nomad is ready for it.
func (n nomad) retry(args ...string) {
	n.t.Helper()
	path := n.path(tools.Nomad)
	n.eventually(func(ctx context.Context) error {
		_, err := command(ctx, n.vm, path, args...)
		return err
	})
}

func (n nomad) submit(version string, canaries int) {
	n.t.Helper()
	n.must(n.vm.WriteFile("web.nomad", fmt.Sprintf(nomadJob, canaries, version, n.path(tools.Python))))
	n.retry("job", "run", "-detach", "-hcl1", "web.nomad")
}

// waitAllocations waits until so many with a tag pass their checks, and gives them equal shares.
func (n nomad) waitAllocations(tag string, count int) shares {
	n.t.Helper()
	n.waitHealthy("web", tag, count)
	entries, _, err := n.bridge.Consul.Client.Health().Service("web", tag, true, nil)
	n.must(err)
	all := shares{}
	for _, entry := range entries {
		all[fmt.Sprint(entry.Service.Tags[0], ":", entry.Service.Port)] = 1
	}
	return all
}
