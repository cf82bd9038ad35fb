package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func startWithQuery(t *testing.T, options consul.Options) *consul.Agent {
	t.Helper()
	agent := startConsul(t, options, instance("db", 1, "primary"), instance("db", 2))
	// As text, since older servers refuse the newer fields that the client would add.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, agent.URL()+"/v1/query",
		strings.NewReader(`{"Name": "Writer", "Service": {"Service": "db", "Tags": ["primary"]}}`))
	must(t, err)
	request.Header.Set("X-Consul-Token", agent.ManagementToken)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("creating the query: %s", response.Status)
	}
	return agent
}

func TestPreparedQueries(t *testing.T) {
	agent := startWithQuery(t, consul.Options{})
	must(t, run(t, 0, "preview", "--address", agent.HTTPAddress).shows(`^queries: \{\} .* writer.query.consul$`, `!^writer`, `!^Note`))
	must(t, run(t, 0, "preview", "--address", agent.HTTPAddress, "--queries").shows(
		`^writer.query.consul +8080 .* 192.0.2.1:8080$`, `^hosts.datacenters: true .* writer.query.dc1.consul$`, `!^queries`))

	bridged := func(settings string) *namespace {
		n, documents := newNamespace(t, "mesh"), []string{sourceYAML("consul", agent, settings+straightTo("istio")), sinkYAML("istio", "sources: [{name: consul}]")}
		n.applyReady(documents...)
		n.applyPreview(documents...)
		return n
	}
	const explain = "explain writer.query.consul:8080"
	bridged("").says(explain, 1, `has no host writer.query.consul: .* use queries: \{\} in the ConsulSource$`)
	bridged("queries: {}, ").says(explain, 0, `^192.0.2.1 +port 8080 +port 8080$`, `!192.0.2.2`, `!^Notes`)
}

func TestPreviewGoesOnWhereTheTokenMayNotReadQueries(t *testing.T) {
	agent := startWithQuery(t, consul.Options{ACL: true})
	token, err := agent.NewToken(t.Context(), consul.ReadCatalog)
	must(t, err)
	must(t, run(t, 0, "preview", "--address", agent.HTTPAddress, "--token", token.Secret).shows(
		`^db.service.consul `, `^Note: the prepared queries of dc1 are not all checked: .*query:read`, `!writer`))
}
