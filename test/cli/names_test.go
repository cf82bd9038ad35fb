package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func onPort(i consul.Instance, port int) consul.Instance {
	i.ID, i.Port = fmt.Sprint(i.ID, "-", port), port
	return i
}

func TestPreviewListsWhatOnlyConsulAnswers(t *testing.T) {
	admin := instance("web", 1, "blue")
	admin.Meta = map[string]string{"port-admin": "9901"}
	agent := startConsul(t, consul.Options{}, admin, instance("web", 2), onPort(instance("cron", 3), 0), instance("my_app", 4), instance("test", 5),
		onPort(instance("nomad", 6, "http"), 4646), onPort(instance("nomad", 6, "rpc"), 4647))
	preview := []string{"preview", "--address", agent.HTTPAddress}

	must(t, run(t, 0, append(preview, "--exclude", "test")...).shows(
		`^nomad.service.consul +4646,4647 .* 192.0.2.6:4646/4647$`,
		`^hosts.tags: \["\*"\] .* http.nomad.service.consul, rpc.nomad.service.consul, blue.web.service.consul$`,
		`^hosts.datacenters: true .* nomad.service.dc1.consul, web.service.dc1.consul$`,
		`!web.service.consul:9901`, `^none .* InvalidPort +cron.service.consul$`, `^none .* my_app.service.consul$`,
		`^exclude: false .* consul.service.consul$`, `^services: \{\} .* test.service.consul$`, `!--all-names`))
	must(t, run(t, 0, append(preview, "-o", "yaml")...).shows(`!Consul's DNS`))

	sink := saved(t, sinkYAML("istio", `sources: [{name: consul}], exclude: false, hosts: {tags: ["*"], datacenters: true},
  services: [{name: nomad, extraPorts: [{port: 4647}]}, {name: cron, port: 80}]`))
	must(t, run(t, 0, append(preview, "-f", sink, "--all-names")...).shows(`^SETTING .*\nnone .* my_app.service.consul\n\z`))
}

func TestExplainAName(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("db", 1, "primary"), instance("db", 2, "replica"), instance("shop.v2", 3))
	n := newNamespace(t, "mesh")
	bridge := func(settings string) {
		documents := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], "+settings)}
		n.applyReady(documents...)
		n.applyPreview(documents...)
	}
	bridge(`hosts: {aliases: ["{name}.corp"]}`)
	const name = "explain Primary.DB.service.dc1.consul.:5432"
	n.says(name, 1, `^192.0.2.1 +port 8080 +not reached$`, `!^192.0.2.2 `,
		`has no host primary.db.service.dc1.consul: .* use hosts.tags: \["primary"\], hosts.datacenters: true, port: 5432$`)
	n.says("explain http://db.corp:8080/path", 0, `^Name db.corp:8080:$`, `^192.0.2.2 +port 8080 +port 8080$`)
	n.says("explain http://db.corp", 1, `db.corp has no port 80, only 8080`)
	n.says("explain db:8080", 0, `^- db is assumed to mean db.service.consul`)
	n.says("explain shop.v2", 0, `^Service "shop.v2"`, `!^Name `)
	n.says("explain gone.db.service.consul", 1, `Consul's DNS gives no address for it either`)
	n.says("explain db.service.dc2.consul", 1, `no source watches the datacenter\.$`)
	n.says("explain n1.node.consul", 1, `Only Consul's service names and prepared query names`)
	n.says("explain db:70000", 1, `not from 1 to 65535`)

	n = newNamespace(t, "mesh")
	bridge("hosts: {tags: [primary], datacenters: true}")
	n.says(name, 1, `has no port 5432, only 8080\. .* use port: 5432$`)

	n = newNamespace(t, "mesh")
	bridge("hosts: {tags: [primary], datacenters: true}, extraPorts: [{port: 5432}]")
	n.says(name, 1, `^192.0.2.1 +port 8080 +port 5432$`, `!^192.0.2.2 `, `^Couldn't tell:\n- .* to port 5432 of instances that haven't registered it`)
}

func TestExplainSharedAndFollowedEntries(t *testing.T) {
	naming := func(service string, node int, address string) consul.Instance {
		i := instance(service, node)
		i.NodeAddress, i.Address = i.Address, address
		return i
	}
	for _, form := range []string{"WorkloadEntries", "Inline"} {
		t.Run(form, func(t *testing.T) {
			stays, goes := onPort(instance("job", 8), 21001), onPort(instance("job", 9), 21000)
			agent, n := startConsul(t, consul.Options{},
				onPort(instance("nomad", 1, "http"), 4646), onPort(instance("nomad", 1, "rpc"), 4647),
				naming("vip", 2, "192.0.2.100"), naming("vip", 3, "192.0.2.100"), stays, goes,
				naming("front", 4, "middle.service.consul"), naming("middle", 5, "back.service.consul"), instance("back", 6), instance("back", 7),
			), newNamespace(t, "mesh")
			bridge := []string{sourceYAML("consul", agent, straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}], endpoints: "+form)}
			n.applyReady(bridge...)
			n.applyPreview(bridge...)
			n.says("explain nomad.service.consul:4647", 0, `^192.0.2.1 +port 4647 +port 4647$`)
			n.says("explain vip", 0, `^vip.service.consul .* 192.0.2.100:8080 +\S+$`)
			n.says("explain front.service.consul", 0, `^192.0.2.6 +port 8080 +port 8080$`, `^front.service.consul .* 192.0.2.7:8080`)

			// The last of several dynamic ports has not moved, so the host is as it should be.
			must(t, agent.Deregister(t.Context(), goes))
			n.says("explain job", 1, `\(stale\)$`, `!out of date`)

			must(t, agent.Register(t.Context(), instance("back", 99)))
			n.says("explain front.service.consul", 1, `^- The address 192.0.2.99 should `, `!stale`)
		})
	}
}

func TestExplainsAdviceWorksWhenApplied(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("orders", 1))
	bridged := func(rule string) *namespace {
		n := newNamespace(t, "mesh")
		documents := []string{
			sourceYAML("consul", agent, straightTo("istio")),
			sinkYAML("istio", `sources: [{name: consul}], hosts: {aliases: ["{name}"]}, services: [{name: orders, `+rule+`}]`),
		}
		n.applyReady(documents...)
		n.applyPreview(documents...)
		return n
	}
	const explain = "explain http://orders"
	bridged("").says(explain, 1, `use port: 80$`, `!extraPorts`)
	bridged("port: 80").says(explain, 0, `^192.0.2.1 +port 8080 +port 8080$`)
	bridged("extraPorts: [{port: 80}]").says(explain, 1, `^192.0.2.1 +port 8080 +port 80$`, `!Found nothing`)
	t.Log("A setting that would take a port from its callers is no advice.")
	bridged("port: 81").says(explain, 1, `has no port 80, only 81, 8080\.$`)
}

func TestPreviewListsDecisionsFirst(t *testing.T) {
	agent := startConsul(t, consul.Options{}, onPort(instance("job", 1), 21000), onPort(instance("job", 2), 22000), instance("pg-main", 3, "primary"))
	preview := []string{"preview", "--address", agent.HTTPAddress, "-f", saved(t, sinkYAML("istio", "sources: [{name: consul}], services: [{name: pg_main, port: 5432}]"))}
	must(t, run(t, 0, preview...).shows(
		`^Would break, or needs a decision:\n.*\nnone .* \(the nearest is "pg-main"\) +pg_main\nport: 80 .* dynamic.* job.service.consul\n\nHosts:`,
		`^Stays with Consul's DNS:\n(.*\n)*hosts.tags: .* primary.pg-main.service.consul$`))

	var out bytes.Buffer
	exitCode := plugin.Run(t.Context(), append(preview, "-o", "report"), genericiooptions.IOStreams{Out: &out, ErrOut: io.Discard})
	var report struct {
		Decisions, LeftToDNS []struct{ Name, Setting string }
	}
	must(t, json.Unmarshal(out.Bytes(), &report))
	if got := fmt.Sprint(report.Decisions); exitCode != 0 || got != "[{job.service.consul port: 80} {pg_main }]" || len(report.LeftToDNS) != 4 {
		t.Errorf("exit code %d, and the report %s", exitCode, &out)
	}
}

func TestPreviewTakesAClaimAlone(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("pg-main", 1))
	for service, want := range map[string]string{"pg-main": `^pg-main.service.consul +81,8080 `, "pg_main": `a ServiceClaim has the name "pg_main".* nearest is "pg-main"`} {
		for _, sink := range []string{"{name: istio, namespace: consul-mesh}", "{name: own}"} {
			claim := document("sinks.knative.dev/v1alpha1", "ServiceClaim", "db", fmt.Sprintf("sink: %s, service: %s, port: 81", sink, service))
			must(t, run(t, 0, "preview", "--address", agent.HTTPAddress, "-n", "shop", "-f", saved(t, claim)).shows(want, `!Warning`))
		}
	}
}
