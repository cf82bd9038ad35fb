package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/cli/manifest"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

var pluginFolder = sync.OnceValues(func() (string, error) { return tools.Build(context.Background(), "kn-source-consul") })

// runPlugin runs the plugin in the fixture's namespace, with none of the developer's variables.
func (f *fixture) runPlugin(args ...string) (output string, exitCode int) {
	f.t.Helper()
	folder, err := pluginFolder()
	f.must(err)
	cmd := exec.CommandContext(f.t.Context(), filepath.Join(folder, "kn-source-consul"), slices.Insert(args, 1, "-n", f.Namespace)...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + f.stack.Kubeconfig}, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		f.t.Fatal(err)
	} else if err != nil {
		stdout.Write(stderr.Bytes())
	}
	return stdout.String(), cmd.ProcessState.ExitCode()
}

// pluginSays runs a command line, and checks its exit code and that each pattern matches.
func (f *fixture) pluginSays(line string, exitCode int, patterns ...string) error {
	f.t.Helper()
	output, got := f.runPlugin(strings.Fields(line)...)
	if got != exitCode {
		return fmt.Errorf("%s: exit code %d, want %d:\n%s", line, got, exitCode, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(output) {
			return fmt.Errorf("%s: nothing matches %s:\n%s", line, pattern, output)
		}
	}
	return nil
}

func (f *fixture) waitPluginSays(line string, exitCode int, patterns ...string) {
	f.t.Helper()
	f.eventually(func(context.Context) error { return f.pluginSays(line, exitCode, patterns...) })
}

func TestPluginManagesAndExplains(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true, TLS: true}})
	f.setSecretEntries("access", map[string]string{"token": f.Token, "ca.crt": string(f.Consul.CA.Cert)})
	// The sink has default hosts, so the service's name is what keeps it apart in the shared mesh.
	up, down := instance("till", 1), instance("till", 2).WithStatus("critical")
	portless := instance("till", 4)
	portless.Port = 0
	f.register(up, down, portless)
	reach := " --address " + f.Consul.URL() + " --token-secret access --ca-secret access"

	f.must(f.pluginSays("create consul --istio --ce-override team=a --exclude a,b --wait-timeout 90"+reach, 0,
		`ConsulSource 'consul' waits: `, `ConsulSource 'consul' is Ready`, `IstioSink 'istio' is Ready`, `Trigger 'consul-to-istio' is Ready`))
	f.waitHost("till.service.consul", up.Endpoint())
	f.must(f.pluginSays("create consul"+reach, 1, `already exists`))
	f.waitPluginSays("list", 0, `^consul +https://\S+ +broker:default +2 +4 +\S+ +True`)
	f.must(f.pluginSays("list -A", 0, `^`+f.Namespace+` +consul `))
	f.must(f.pluginSays("describe consul", 0, `^Token Secret: +access:token$`, `^Exclude: +a, b$`, `^Watching +True`))
	f.must(f.pluginSays("describe other", 1, `"other" not found in namespace`))
	f.must(f.pluginSays("__complete describe c", 0, `^consul$`))

	f.waitPluginSays("explain till.service.consul", 0, `^ConsulSource +consul +True`, `^Broker +default +True`, `^Trigger +consul-to-istio +True`,
		`^IstioSink +istio +True`, `192.0.2.1:8080 +passing +till-\w+$`, `192.0.2.2:8080 +critical +none \(Unhealthy\)`)
	f.must(f.pluginSays("explain nothing", 1, `Consul lists no service "nothing"`))
	blind, err := f.Consul.NewToken(f.ctx(), consul.ReadServices)
	f.must(err)
	f.must(f.pluginSays("explain till --token "+blind.Secret, 1, `lacks node:read`, `192.0.2.1 +- +till-\w+$`))

	// Only a service whose instances all pass gets through this, so the sink never learns of the swap.
	f.patch(f.Trigger(), "spec: {filters: [{exact: {health: passing}}]}")
	after := f.recordAfterTriggerChange()
	f.register(instance("till-probe", 9))
	f.waitEventAt(after)
	f.register(up.WithStatus("critical"))
	f.register(down.WithStatus("passing"))
	f.waitPluginSays("explain Till", 1, `depends on health`, `blocks catalog.listed`, `192.0.2.2:8080 +passing +\S+ \(missing\)`, `192.0.2.1 +- +\S+ \(stale\)`)
	f.patch(f.Trigger(), "spec: {filters: [{prefix: {type: dev.knative.consul.}}]}")

	f.must(f.pluginSays("update consul --ce-override team- --exclude= --nodes", 0, `updated`, `is Ready`))
	f.must(f.pluginSays("describe consul -o jsonpath={.spec.ceOverrides}|{.spec.services.exclude}|{.spec.nodes}|{.spec.consul.token.name}", 0, `^\|\|\{\}\|access$`))
	f.must(f.pluginSays("update consul --resync-period 1ms", 1, `must be a duration from 1s`))

	f.must(f.pluginSays("create second --istio --token-secret absent --wait-timeout 2 --address "+f.Consul.URL(), 1,
		`IstioSink 'istio' updated`, `Trigger 'consul-to-istio' unchanged`, `"second" is not Ready in time`))
	f.waitPluginSays("explain till", 1, `ConsulSource second is not Ready`, `Consul of second can't be read from here.*"absent" not found`)

	f.Consul.Stop()
	f.waitPluginSays("explain till", 1, `Consul of consul can't be read from here.*can't be reached`, `^till +InvalidPort`, `192.0.2.\d +- +till-\w+$`)
	f.must(f.pluginSays("delete consul absent second", 1, `'consul' deleted`, `'second' deleted`, `"absent" not found`, `keeps its entries`))
	f.must(f.pluginSays("list -o name", 0, `\A\z`))
}

func TestPluginPreviewIsAppliable(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	plain, odd := instance("kiosk", 1), instance("Odd name", 2)
	plain.ID, odd.ID = "plain", "odd \u202e\u009b\x1b id"
	f.register(plain, odd)
	for _, format := range []string{"yaml", "json"} {
		objects, exitCode := f.runPlugin("preview", "--address", f.Consul.URL(), "-o", format)
		if exitCode != 0 || strings.ContainsAny(objects, "\u202e\u009b\x1b") {
			t.Fatalf("exit code %d, output %q", exitCode, objects)
		}
		file := filepath.Join(t.TempDir(), "objects")
		f.must(os.WriteFile(file, []byte(objects), 0o600))
		_, err := f.stack.Kubectl(f.ctx(), "apply", "-f", file)
		f.must(err)
		ids, err := f.stack.Kubectl(f.ctx(), "get", "-n", f.Namespace, "workloadentries", "-o", `jsonpath={.items[*].metadata.annotations.consul\.knative\.dev/instance}`)
		if want := plain.ID + " " + odd.ID; err != nil || ids != want {
			t.Errorf("%s: the entries are for %q (%v), want %q", format, ids, err, want)
		}
	}
	f.waitHost("kiosk.service.consul", plain.Endpoint())
}

func TestPluginChecksFilesAsTheAPIServerDoes(t *testing.T) {
	t.Parallel()
	for settings, valid := range map[string]bool{
		`protocol: " http2"`: true, `protocol: htp`: false, `defaultProtocol: udp`: false, `port: 70000`: false, `podPort: -1`: false,
		`location: mesh_external`: true, `location: outside`: false, `resolution: dns`: true, `resolution: dynamic`: false,
		`hosts: {suffix: .Example.}`: true, `hosts: {suffix: a b}`: false, `hosts: {tags: [a.b]}`: false,
		`hosts: {aliases: ["{name}.{dc}.x"]}`: true, `hosts: {aliases: ["{service}"]}`: false,
		`ports: [{name: Admin_2}]`: true, `ports: [{name: a/b}]`: false, `splitByTag: [{tag: a, protocol: x}]`: false,
		`exportTo: [., Shop]`: true, `exportTo: ["*", shop]`: false, `serviceAccount: A`: false, `deletionPolicy: keep`: false,
		`virtualIP: 241.0.0.1`: false, `services: [{name: a, virtualIP: 241.0.0.1}]`: true, `services: [{name: "a*", podSelector: {a: b}}]`: false,
		`removal: {holdPercent: 101}`: false,
	} {
		document := fmt.Sprintf("apiVersion: sinks.knative.dev/v1alpha1\nkind: IstioSink\nmetadata: {name: checked}\nspec: {sources: [{name: consul}], %s}\n", settings)
		file := filepath.Join(t.TempDir(), "sink.yaml")
		if err := os.WriteFile(file, []byte(document), 0o600); err != nil {
			t.Fatal(err)
		}
		_, server := shared.Kubectl(t.Context(), "create", "-n", "default", "--dry-run=server", "--validate=false", "-f", file)
		if plugin := new(manifest.Set).Read(strings.NewReader(document)); (server == nil) != valid || (plugin == nil) != valid {
			t.Errorf("%s: want valid=%t\nAPI server: %v\nplugin: %v", settings, valid, server, plugin)
		}
	}
}
