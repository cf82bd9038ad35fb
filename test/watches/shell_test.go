package watches

import (
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func TestAdapterRunsFromAShell(t *testing.T) {
	t.Parallel()
	dir, err := tools.Build(t.Context(), "adapter")
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(dir, "adapter")
	r := newRig(t, consul.ReadCatalog)
	received := &recorder.Recorder{}
	sink := httptest.NewServer(received)
	defer sink.Close()
	env := []string{"K_SINK=" + sink.URL, "CONSUL_HTTP_ADDR=" + r.HTTPAddress, "CONSUL_HTTP_TOKEN=" + r.Token.Secret}

	log := filepath.Join(t.TempDir(), "adapter.log")
	adapter, err := process.Start(process.Spec{Path: program, Env: env, Log: log})
	r.Must(err)
	defer adapter.Kill()
	_, err = received.Wait(r.Ctx(), recorder.Is("catalog.listed", ""))
	r.Must(err)
	r.Must(r.Register(r.Ctx(), web))
	registered, err := received.Wait(r.Ctx(), recorder.Is("service.registered", "web"))
	r.Must(err)
	if source := registered.Source(); source != "/apis/v1/namespaces/default/consulsources/consul" {
		t.Errorf("the source is %s", source)
	}
	adapter.Terminate(r.Ctx(), adapterrig.Patience)
	if logs := process.Tail(log, 100); adapter.ExitCode() != 0 || !strings.Contains(logs, "Starting") || strings.Contains(logs, r.Token.Secret) {
		t.Errorf("want exit code 0 and a log with no token in it, got %d and:\n%s", adapter.ExitCode(), logs)
	}

	for setting, complaint := range map[string]string{
		"K_SINK=":                                    "K_SINK must be",
		"K_SINK_TIMEOUT=soon":                        "a number of seconds",
		"K_CA_CERTS=junk":                            "no PEM certificate",
		"K_OBSERVABILITY_CONFIG={":                   "K_OBSERVABILITY_CONFIG",
		"CONSUL_SOURCE_SPEC=keyz: []":                "keyz",
		"CONSUL_SOURCE_SPEC=keys: [{}]":              "either key or prefix",
		`K_CE_OVERRIDES={"extensions": {"ID": "1"}}`: "the source sets it itself",
	} {
		command := exec.CommandContext(r.Ctx(), program)
		command.Env = slices.Concat(env, []string{setting})
		if out, err := command.CombinedOutput(); err == nil || !strings.Contains(string(out), complaint) {
			t.Errorf("with %s: %v, and no %q in:\n%s", setting, err, complaint, out)
		}
	}
}
