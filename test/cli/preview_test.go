package cli_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestPreview(t *testing.T) {
	noPort, hostname := instance("web", 4), instance("db", 5)
	noPort.Port, hostname.Address = 0, "db.example"
	hostile := instance("odd name", 6).WithStatus("critical")
	hostile.ID = "id\nforged\x1b[2J\u009b"
	agent := startConsul(t, consul.Options{}, instance("web", 1, "protocol=http", "blue"), instance("Web", 2, "protocol=http"),
		instance("web", 3).WithStatus("critical"), noPort, hostname, hostile, instance("a//b", 7))
	t.Setenv(api.HTTPAddrEnvName, agent.HTTPAddress)

	must(t, run(t, 0, "preview").shows(
		`^web.service.consul +8080 +HTTP +STATIC +192.0.2.1:8080, 192.0.2.2:8080$`, `^db.service.consul +8080 +TCP +DNS +db.example:8080$`,
		`^web +n3 +i3 +Unhealthy`, `^web +n4 +i4 +InvalidPort`, `^consul .* Excluded`, `^a//b +Unreadable`,
		`^odd name +n6 +id\\nforged\\x1b\[2J\\u009b +Unhealthy`, `NameRewritten`))
	must(t, run(t, 0, "preview", "--tag", "BLUE").shows(`STATIC +192.0.2.1:8080$`, `!^db\.service`))
	must(t, run(t, 0, "preview", "--filter", `Node.Node == "n2"`).shows(`STATIC +192.0.2.2:8080$`, `!^db\.service`, `!Hidden`))
	must(t, run(t, 1, "preview", "--filter", `Node ===`).shows(`can't use the filter`))
	must(t, run(t, 0, "preview", "-o", "yaml").shows(`^kind: ServiceEntry$`, `^kind: WorkloadEntry$`, `!^  namespace:`, `!^status:`))
	must(t, run(t, 0, "preview", "-o", "yaml", "-n", "mesh").shows(`^  namespace: mesh$`))
	must(t, run(t, 0, "preview", "-o", "json", "--include", "none").shows(`"items": \[\]`))

	sink := "apiVersion: sinks.knative.dev/v1alpha1\nkind: IstioSink\nmetadata: {name: s}\nspec: {sources: [{name: east}, {name: west}], hosts: {suffix: corp}, port: 80}\n"
	must(t, run(t, 0, "preview", "-f", saved(t, sink)).shows(`^web.corp +80,8080 +HTTP`, `leaving out the source default/west, which the IstioSink lists`))

	west := startConsul(t, consul.Options{Datacenter: "dc2"}, instance("web", 9))
	source := "---\napiVersion: sources.knative.dev/v1alpha1\nkind: ConsulSource\nmetadata: {name: %s}\nspec: {consul: {address: %q}}\n"
	both := saved(t, fmt.Sprintf(source+source, "west", west.URL(), "east", agent.URL()))
	must(t, run(t, 0, "preview", "-f", both, "-f", saved(t, sink)).shows(`^web.corp .*192.0.2.1:8080`, `^web.dc2.corp .* 192.0.2.9:8080$`))

	agent.Stop()
	must(t, run(t, 1, "preview").shows(`can't be reached`))
	must(t, run(t, 1, "watch").shows(`can't be reached`))
}

func TestPreviewOutlastsAnUnprintableName(t *testing.T) {
	agent := startConsul(t, consul.Options{}, instance("web", 1), instance("evil\x1b[2J\u202e", 2))
	must(t, run(t, 0, "preview", "--address", agent.HTTPAddress).shows(`^web.service.consul `, `^evil\\x1b\[2j\\u202e +Unreadable`))
}

func TestPreviewWithCredentials(t *testing.T) {
	agent := startConsul(t, consul.Options{ACL: true, TLS: true, VerifyClients: true}, instance("web", 1))
	full, err := agent.NewToken(t.Context(), consul.ReadCatalog)
	must(t, err)
	blind, err := agent.NewToken(t.Context(), consul.ReadServices)
	must(t, err)
	client := agent.CA.Issue("client")
	ca, cert, key := saved(t, string(agent.CA.Cert)), saved(t, string(client.Cert)), saved(t, string(client.Key))
	file := saved(t, fmt.Sprintf(`{"apiVersion": "sources.knative.dev/v1alpha1", "kind": "ConsulSource", "metadata": {"name": "c"}, "spec": {"consul": {"address": %q,
		"token": {"name": "t", "key": "token"}, "tls": {"caCert": {"name": "ca", "key": "ca.crt"}, "clientCertSecret": "client"}}}}`, agent.HTTPSAddress))
	const routed = `^web.service.consul .* 192.0.2.1:8080$`

	must(t, run(t, 1, "preview", "-f", file).shows(`continuing without the key "ca.crt" of the Secret "ca"`, `is not trusted`))
	must(t, run(t, 0, "preview", "-f", file, "--ca-file", ca, "--client-cert", cert, "--client-key", key, "--token-file", saved(t, full.Secret+"\r\n")).shows(routed, `!Warning`))

	t.Setenv(api.HTTPCAFile, ca)
	t.Setenv(api.HTTPClientCert, cert)
	t.Setenv(api.HTTPClientKey, key)
	must(t, run(t, 1, "preview", "-f", file).shows(`the token is missing`))
	t.Setenv(api.HTTPTokenEnvName, full.Secret)
	must(t, run(t, 0, "preview", "-f", file).shows(routed, `!Warning`))
	must(t, run(t, 1, "preview", "-f", file, "--token", blind.Secret).shows(`^web +InstancesHidden`, `incomplete`, "!"+blind.Secret))
}
