// Package cli_test tests the plugin's commands that need no cluster, against a real Consul.
package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/hashicorp/consul/api"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/internal/cli"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CONSUL_HTTP_") || strings.HasPrefix(name, "CONSUL_C") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startConsul(t *testing.T, options consul.Options, instances ...consul.Instance) *consul.Agent {
	t.Helper()
	agent, err := consul.Start(t.Context(), t.TempDir(), options)
	must(t, err)
	t.Cleanup(agent.Stop)
	must(t, agent.Register(t.Context(), instances...))
	return agent
}

func instance(service string, n int, tags ...string) consul.Instance {
	return consul.Instance{Service: service, ID: fmt.Sprint("i", n), Node: fmt.Sprint("n", n), Address: fmt.Sprint("192.0.2.", n), Port: 8080, Tags: tags}
}

func saved(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// screen is what a command has printed so far.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// shows wants each pattern to match, except those that start with "!".
func (s *screen) shows(patterns ...string) error {
	text := s.String()
	for _, pattern := range append(patterns, `![\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`) {
		expression, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+expression).MatchString(text) == absent {
			return fmt.Errorf("want %s in:\n%s", pattern, text)
		}
	}
	return nil
}

func (s *screen) await(t *testing.T, patterns ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, poll.Until(ctx, func() error { return s.shows(patterns...) }))
}

func run(t *testing.T, exitCode int, args ...string) *screen {
	t.Helper()
	out := &screen{}
	if got := cli.Run(t.Context(), args, genericiooptions.IOStreams{Out: out, ErrOut: out}); got != exitCode {
		t.Fatalf("%q: exit code %d, want %d:\n%s", args, got, exitCode, out)
	}
	return out
}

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
	must(t, run(t, 0, "preview", "--tag", "BLUE").shows(`STATIC +192.0.2.1:8080$`, `!db\.service`))
	must(t, run(t, 0, "preview", "--filter", `Node.Node == "n2"`).shows(`STATIC +192.0.2.2:8080$`, `!db\.service`, `!Hidden`))
	must(t, run(t, 1, "preview", "--filter", `Node ===`).shows(`can't use the filter`))
	must(t, run(t, 0, "preview", "-o", "yaml").shows(`^kind: ServiceEntry$`, `^kind: WorkloadEntry$`, `!^  namespace:`, `!^status:`))
	must(t, run(t, 0, "preview", "-o", "yaml", "-n", "mesh").shows(`^  namespace: mesh$`))
	must(t, run(t, 0, "preview", "-o", "json", "--include", "none").shows(`"items": \[\]`))

	sink := "apiVersion: sinks.knative.dev/v1alpha1\nkind: IstioSink\nmetadata: {name: s}\nspec: {sources: [{name: east}, {name: west}], hosts: {suffix: corp}, port: 80}\n"
	must(t, run(t, 0, "preview", "-f", saved(t, sink)).shows(`^web.corp +80 +HTTP`, `leaving out the listed source default/west`))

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

	must(t, run(t, 1, "preview", "-f", file).shows(`going without "ca.crt" of the Secret "ca"`, `is not trusted`))
	must(t, run(t, 0, "preview", "-f", file, "--ca-file", ca, "--client-cert", cert, "--client-key", key, "--token-file", saved(t, full.Secret+"\r\n")).shows(routed, `!Warning`))

	t.Setenv(api.HTTPCAFile, ca)
	t.Setenv(api.HTTPClientCert, cert)
	t.Setenv(api.HTTPClientKey, key)
	must(t, run(t, 1, "preview", "-f", file).shows(`the token is missing`))
	t.Setenv(api.HTTPTokenEnvName, full.Secret)
	must(t, run(t, 0, "preview", "-f", file).shows(routed, `!Warning`))
	must(t, run(t, 1, "preview", "-f", file, "--token", blind.Secret).shows(`^web +InstancesHidden`, `incomplete`, "!"+blind.Secret))
}

func watch(t *testing.T, args ...string) (out, remarks *screen) {
	t.Helper()
	out, remarks = &screen{}, &screen{}
	done := make(chan int)
	go func() {
		done <- cli.Run(t.Context(), append([]string{"watch"}, args...), genericiooptions.IOStreams{Out: out, ErrOut: remarks})
	}()
	t.Cleanup(func() {
		if exitCode := <-done; exitCode != 0 {
			t.Errorf("an interrupted watch exits with %d:\n%s", exitCode, remarks)
		}
	})
	return out, remarks
}

func TestWatch(t *testing.T) {
	ctx, web := t.Context(), instance("web", 1)
	agent := startConsul(t, consul.Options{}, web)
	lines, remarks := watch(t, "--address", agent.HTTPAddress, "--key-prefix", "app/", "--resync-period", "1s")
	whole, _ := watch(t, "--address", agent.HTTPAddress, "--include", "web", "--resync-period", "1s", "--repeats", "-o", "json")
	lines.await(t, `service.synced +web +health=passing instances=1$`, `catalog.listed +services=2$`)
	whole.await(t, `(?s)(service\.synced.*){3}`)

	must(t, agent.Register(ctx, web.WithStatus("critical")))
	lines.await(t, `service.updated +web +health=critical instances=1; i1 on n1: passing -> critical$`)
	hostile := instance("new one", 2)
	hostile.ID = "id\r\u202e"
	must(t, agent.Register(ctx, hostile))
	lines.await(t, `service.registered +new%20one .* id\\r\\u202e on n2: added$`)
	_, err := agent.Client.KV().Put(&api.KVPair{Key: "app/colour", Value: []byte("red")}, nil)
	must(t, err)
	lines.await(t, `key.put +app/colour`)
	must(t, agent.Deregister(ctx, web))
	lines.await(t, `service.deregistered +web `)
	must(t, lines.shows(`!(?s)synced +web .*synced +web `))

	first, _, _ := strings.Cut(whole.String(), "\n")
	var e event.Event
	must(t, json.Unmarshal([]byte(first), &e))
	if _, err := events.Decode(&e); err != nil || e.Source() != events.Source("default", "consul") {
		t.Errorf("%s is not an event that a sink reads: %v", first, err)
	}

	agent.Stop()
	remarks.await(t, `^In doubt \(ConsulUnreachable\)`)
	must(t, agent.Restart(ctx))
	remarks.await(t, `^No longer in doubt`)
}
