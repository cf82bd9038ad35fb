package compat

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

// The variables here are written out, not recorded. A release may add cases, but must not change any.

// Consul and the sink ask for every credential, so that an event arrives only if each variable has had its effect.
func TestAdapterVariables(t *testing.T) {
	t.Parallel()
	adapter := program(t, "adapter")
	agent := startConsul(t, consul.Options{ACL: true, TLS: true, VerifyClients: true, ServerName: "consul.example"})
	must(t, agent.Register(step(t), consul.Instance{Service: "web", Address: "192.0.2.1", Port: 8080}))
	token, err := agent.NewToken(step(t), consul.ReadCatalog)
	must(t, err)
	client, ca := agent.CA.Issue("adapter"), writeFile(t, "ca.crt", agent.CA.Cert)
	tokenFile := writeFile(t, "token", []byte(token.Secret))
	secret := filepath.Dir(tokenFile)

	for name, env := range map[string][]string{
		"values":   {"CONSUL_HTTP_TOKEN=" + token.Secret, "CONSUL_CACERT=" + ca, "CONSUL_TLS_SERVER_NAME=consul.example"},
		"files":    {"CONSUL_HTTP_TOKEN_FILE=" + tokenFile, "CONSUL_CAPATH=" + filepath.Dir(ca), "CONSUL_TLS_SERVER_NAME=consul.example"},
		"a Secret": {"SECRETS_DIR=" + filepath.Dir(secret), fmt.Sprintf("CONSUL_SOURCE_SPEC=consul: {token: {name: %q, key: token}}", filepath.Base(secret)), "CONSUL_HTTP_SSL_VERIFY=false"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			received := &recorder.Recorder{}
			sink := httptest.NewTLSServer(received)
			t.Cleanup(sink.Close)
			certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sink.Certificate().Raw})
			trust := "K_CA_CERTS=" + string(certificate)
			if name == "files" {
				trust = "TRUST_BUNDLE_FILE=" + writeFile(t, "bundle.pem", certificate)
			}
			run(t, adapter, append(env, trust, "K_SINK="+sink.URL, "K_SINK_TIMEOUT=30", "NAMESPACE=team", "NAME=east",
				`K_CE_OVERRIDES={"extensions": {"team": "mesh"}}`, "K_AUDIENCE=broker", "OIDC_TOKEN_FILE="+writeFile(t, "oidc", []byte("jwt")),
				"CONSUL_HTTP_ADDR="+agent.HTTPSAddress, "CONSUL_HTTP_SSL=true",
				"CONSUL_CLIENT_CERT="+writeFile(t, "tls.crt", client.Cert), "CONSUL_CLIENT_KEY="+writeFile(t, "tls.key", client.Key))...)
			e, err := received.Wait(step(t), recorder.Is("", "web"))
			must(t, err)
			got := fmt.Sprintf("%s %s %s", e.Source(), e.Extensions()["team"], e.Header.Get("Authorization"))
			if want := "/apis/v1/namespaces/team/consulsources/east mesh Bearer jwt"; got != want {
				t.Errorf("the source, extension and authorization are %q, want %q", got, want)
			}
		})
	}
}

// failingServer stands in for Consul, a sink and the API server, and notes what it is asked for.
type failingServer struct {
	// env points a program at this server alone.
	env []string
	ip  string

	mu    sync.Mutex
	asked []string
}

func startFailingServer(t *testing.T) *failingServer {
	s := &failingServer{ip: loopback.IP()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, r.URL.String())
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(server.Close)
	kubeconfig := fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, server.URL)
	s.env = []string{
		"KUBECONFIG=" + writeFile(t, "kubeconfig", append([]byte("---\n"), kubeconfig...)), "LISTEN_HOST=" + s.ip,
		"K_SINK=" + server.URL, "CONSUL_HTTP_ADDR=" + server.URL,
	}
	return s
}

func (s *failingServer) waitAsked(t *testing.T, part string) {
	t.Helper()
	must(t, poll.Until(step(t), func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !slices.ContainsFunc(s.asked, func(url string) bool { return strings.Contains(url, part) }) {
			return fmt.Errorf("no request has %q among %q", part, s.asked[:min(len(s.asked), 5)])
		}
		return nil
	}))
}

var podEnv = []string{"NAMESPACE=team", "NAME=east", "LEASE_NAME=lease", "POD_NAME=pod", "SOURCE_KEYS_DIRS={}", "INGRESS_SECRET=ingress"}

// Our Consul is too old for namespaces and partitions.
func TestEnterpriseVariables(t *testing.T) {
	t.Parallel()
	server := startFailingServer(t)
	run(t, program(t, "adapter"), append(server.env, "CONSUL_NAMESPACE=team", "CONSUL_PARTITION=east", "CONSUL_SOURCE_SPEC=consul: {datacenter: dc1}")...)
	server.waitAsked(t, "ns=team")
	server.waitAsked(t, "partition=east")
}

func TestPodsWithoutAnAPIServerAreLiveButNotReady(t *testing.T) {
	t.Parallel()
	for name, asksFor := range map[string]string{"adapter": "/namespaces/team/leases/lease", "sink": "/namespaces/team/leases/lease", "controller": "/"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startFailingServer(t)
			run(t, program(t, name), slices.Concat(server.env, podEnv)...)
			server.waitAsked(t, asksFor)
			for route, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable} {
				must(t, poll.Until(step(t), func() error {
					response, err := http.Get("http://" + net.JoinHostPort(server.ip, "8081") + route)
					if err != nil {
						return err
					}
					if err := response.Body.Close(); err != nil || response.StatusCode == want {
						return err
					}
					return fmt.Errorf("%s answers %s, want %d", route, response.Status, want)
				}))
			}
		})
	}
}

func TestBadVariablesAreRefused(t *testing.T) {
	t.Parallel()
	both := []string{"K_LOGGING_CONFIG={", "K_OBSERVABILITY_CONFIG={", "OTEL_RESOURCE_ATTRIBUTES=junk"}
	for name, settings := range map[string][]string{
		"adapter": {"K_SINK=", "K_SINK_TIMEOUT=soon", "K_CE_OVERRIDES={", "K_CA_CERTS=junk", "TRUST_BUNDLE_FILE=missing", "CONSUL_SOURCE_SPEC=keyz: []"},
		"sink":    {"NAMESPACE=", "NAME=", "LEASE_NAME=", "SOURCE_KEYS_DIRS={", "INGRESS_SECRET="},
	} {
		path := program(t, name)
		for _, setting := range slices.Concat(settings, both) {
			variable, _, _ := strings.Cut(setting, "=")
			t.Run(name+" "+variable, func(t *testing.T) {
				p, log := run(t, path, slices.Concat(startFailingServer(t).env, podEnv, []string{setting})...)
				select {
				case <-p.Done():
				case <-step(t).Done():
					t.Fatalf("it runs with %s", setting)
				}
				if p.ExitCode() == 0 || !strings.Contains(process.Tail(log, 10), variable) {
					t.Errorf("with %s it exits with %d, want a failure that names the variable", setting, p.ExitCode())
				}
			})
		}
	}
}
