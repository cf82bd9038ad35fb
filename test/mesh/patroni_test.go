//go:build mesh

package mesh

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/guide"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const patroniConfig = `
scope: postgres
name: %[1]s
consul: {host: "127.0.0.1:8500", register_service: true, service_check_interval: 1s}
restapi: {listen: "0.0.0.0:8008", connect_address: "%[2]s:8008"}
bootstrap:
  dcs: {ttl: 30, loop_wait: 1, retry_timeout: 10}
  initdb: [no-sync]
postgresql:
  listen: 0.0.0.0:5432
  connect_address: %[2]s:5432
  data_dir: %[3]s/data
  bin_dir: %[4]s
  pgpass: %[3]s/pgpass
  authentication: {superuser: {username: postgres}, replication: {username: replicator}}
  pg_hba: [host all all all trust, host replication all all trust]
  parameters: {unix_socket_directories: "", fsync: "off", shared_buffers: 16MB}
watchdog: {mode: "off"}
`

func TestPatroniByTheDatabaseGuide(t *testing.T) {
	t.Parallel()
	within(t, setup{consul: consul.Options{TLS: true}}, func(m *mesh) {
		first := m.startPatroni()
		m.waitHealthy("postgres", "primary", 1)
		second := m.startPatroni()
		callers := m.addMeshCallers()
		m.waitHealthy("postgres", "replica", 1)
		_, err := m.query(first, "127.0.0.1", "create table visits (server inet)")(m.ctx())
		m.must(err)
		// Only a primary takes a write, and only a replica is in recovery.
		wantRoles := func(primary, replica *lan.Machine) {
			m.t.Helper()
			for _, caller := range callers {
				m.wantAnswers(primary, m.query(caller.Machine, host("primary.postgres"), "insert into visits values (inet_server_addr()) returning host(server)"))
				m.wantAnswers(replica, m.query(caller.Machine, host("replica.postgres"), "select host(inet_server_addr()) where pg_is_in_recovery()"))
				_, err := calls.Get(m.ctx(), caller.Machine, "http://primary.postgres.service.consul:8008/primary")
				m.must(err)
			}
		}
		wantRoles(first, second)

		m.must(cluster.ApplySecret(m.ctx(), m.bridge.Namespace, "consul", map[string][]byte{"token": []byte("any"), "ca.crt": m.bridge.Consul.CA.Cert}))
		// Knative's webhook doesn't run here, so these two must exist with its defaults before the guide applies them.
		m.must(cluster.ApplyBroker(m.ctx(), m.bridge.Namespace))
		m.must(cluster.ApplyTrigger(m.ctx(), m.bridge))
		terminal := guide.NewTerminal(t, guide.Reader{Kubeconfig: cluster.Kubeconfig, Namespace: m.bridge.Namespace, Consul: m.bridge.Consul})
		g := terminal.RollOut().Open("database", "192.0.2.1", first.Address.String(), "192.0.2.2", second.Address.String())
		g.Follow("1.", "2.")
		m.settle()
		for _, caller := range callers {
			m.must(caller.resolvesInMesh(m.ctx(), host("primary.postgres"), true))
		}
		wantRoles(first, second)

		patronictl := filepath.Join(filepath.Dir(m.path(tools.Patroni)), "patronictl")
		m.eventually(func(ctx context.Context) error {
			_, err := command(ctx, first, patronictl, "-c", "patroni.yaml", "switchover", "--force", "--candidate", second.Name)
			return err
		})
		g.Follow("3.")
		m.waitHealthy("postgres", "replica", 1)
		m.settle()
		wantRoles(second, first)
	})
}

// startPatroni starts a member on a new VM. PostgreSQL refuses root, so a user namespace gives root another name.
func (m *mesh) startPatroni() *lan.Machine {
	m.t.Helper()
	vm := m.addConsulVM()
	m.must(vm.WriteFile("patroni.yaml", fmt.Sprintf(patroniConfig, vm.Name, vm.Address, vm.Dir, filepath.Dir(m.path(tools.PSQL)))))
	m.launch(vm, "patroni", "unshare", "--map-user=nobody", "--map-group=65534", m.path(tools.Patroni), "patroni.yaml")
	return vm
}

// query is a call by PostgreSQL's own client, which looks the host up with the C library.
func (m *mesh) query(from *lan.Machine, host, statement string) calls.Func {
	psql := m.path(tools.PSQL)
	return func(ctx context.Context) (string, error) {
		return command(ctx, from, psql, "--host", host, "--username=postgres", "--quiet", "--tuples-only", "--no-align", "--command", statement)
	}
}

// wantAnswers makes a query often enough to meet the other member, if that gets any.
func (m *mesh) wantAnswers(member *lan.Machine, query calls.Func) {
	m.t.Helper()
	for range 8 {
		answer, err := query(m.ctx())
		m.must(err)
		if answer != member.Address.String() {
			m.t.Fatalf("the answer is %q, want %s", answer, member.Address)
		}
	}
}
