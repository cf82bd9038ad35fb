package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/guide"
)

// runPlugin runs the plugin in the fixture's namespace, with none of the developer's variables.
func (f *fixture) runPlugin(args ...string) (output string, exitCode int) {
	f.t.Helper()
	folder, err := guide.PluginFolder()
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
		`IstioSink 'istio' updated`, `Trigger 'consul-to-istio' unchanged`, `"second" did not become Ready in time`))
	f.waitPluginSays("explain till", 1, `ConsulSource second is not Ready`, `Consul can't be read from this machine for ConsulSource second,.*"absent" not found`)

	// The second source rolls the sink out, and its new pod learns of a service's problems with the next event.
	f.must(f.stack.WaitRollout(f.ctx(), f.Namespace, "istiosink-istio"))
	f.holderPod(f.Sink())
	f.register(up)
	f.waitHost("till.service.consul", up.Endpoint(), down.Endpoint())

	f.Consul.Stop()
	f.waitPluginSays("explain till", 1, `Consul can't be read from this machine for ConsulSource consul,.*can't be reached`, `^till +InvalidPort`, `192.0.2.\d +- +till-\w+$`)
	f.must(f.pluginSays("delete consul absent second", 1, `'consul' deleted`, `'second' deleted`, `"absent" not found`, `keeps this source's services in the mesh`))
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

// fileCases add to specCases. A refusal is what the plugin and the API server must both say.
var fileCases = []specCase{
	{minimalSink, `spec: {protocol: " http2"}`, ""},
	{minimalSink, `spec: {protocol: htp}`, "spec.protocol"},
	{minimalSink, `spec: {defaultProtocol: udp}`, "spec.defaultProtocol"},
	{minimalSink, `spec: {port: 70000}`, "spec.port"},
	{minimalSink, `spec: {port: 0}`, "spec.port"},
	{minimalSink, `spec: {podPort: -1}`, "spec.podPort"},
	{minimalSink, `spec: {location: mesh_external}`, ""},
	{minimalSink, `spec: {location: outside}`, "spec.location"},
	{minimalSink, `spec: {resolution: dns}`, ""},
	{minimalSink, `spec: {resolution: dynamic}`, "spec.resolution"},
	{minimalSink, `spec: {resolution: ""}`, "spec.resolution"},
	{minimalSink, `spec: {endpoints: " inline"}`, ""},
	{minimalSink, `spec: {endpoints: Inlined}`, "must be WorkloadEntries, Inline or Auto"},
	{minimalSink, `spec: {services: [{name: a, endpoints: Inlined}]}`, "spec.services[0].endpoints"},
	{minimalSink, `spec: {hosts: {suffix: .Example.}}`, ""},
	{minimalSink, `spec: {hosts: {suffix: a b}}`, "spec.hosts.suffix"},
	{minimalSink, `spec: {hosts: {suffix: corp.1}}`, "spec.hosts.suffix"},
	{minimalSink, `spec: {hosts: {tags: [a_b]}}`, "spec.hosts.tags[0]"},
	{minimalSink, `spec: {hosts: {aliases: ["{name}.{dc}.x"]}}`, ""},
	{minimalSink, `spec: {hosts: {aliases: ["{service}"]}}`, "the placeholders {name} and {dc}"},
	{minimalSink, `spec: {hosts: {sufix: x}}`, `unknown field "spec.hosts.sufix"`},
	{minimalSink, `spec: {Protocol: http}`, `unknown field "spec.Protocol"`},
	{minimalSink, `spec: {ports: [{name: Admin_2}]}`, ""},
	{minimalSink, `spec: {ports: [{name: a/b}]}`, "spec.ports[0].name"},
	{minimalSink, `spec: {ports: [{port: 80}]}`, "spec.ports[0].name: Required value"},
	{minimalSink, `spec: {ports: [{name: a}, {name: a}]}`, "spec.ports[1]: Duplicate value"},
	{minimalSink, `spec: {splitByTag: [{tag: a, protocol: x}]}`, "spec.splitByTag[0].protocol"},
	{minimalSink, `spec: {splitByTag: [{tag: a}, {tag: a}]}`, "spec.splitByTag[1]: Duplicate value"},
	{minimalSink, `spec: {exportTo: [., Shop]}`, ""},
	{minimalSink, `spec: {exportTo: [shop_1]}`, "or . for this namespace"},
	{minimalSink, `spec: {exportTo: ["*", shop]}`, "can't be combined with other items"},
	{minimalSink, `spec: {serviceAccount: A}`, "spec.serviceAccount"},
	{minimalSink, `spec: {deletionPolicy: keep}`, "must be Retain or Delete"},
	{minimalSink, `spec: {virtualIP: 241.0.0.1}`, "belong to one service"},
	{minimalSink, `spec: {services: [{name: a, virtualIP: 241.0.0.1}]}`, ""},
	{minimalSink, `spec: {services: [{name: a, virtualIP: 0.0.0.0}]}`, "must be an IP address"},
	{minimalSink, `spec: {services: [{name: "a*", podSelector: {a: b}}]}`, "can't be a glob"},
	{minimalSink, `spec: {services: [{name: a, podSelector: {}}]}`, "at least 1"},
	{minimalSink, `spec: {services: [{match: {tags: [a], meta: {b: c}}, port: 80}]}`, ""},
	{minimalSink, `spec: {services: [{port: 80}]}`, "needs name or match"},
	{minimalSink, `spec: {services: [{match: {}}]}`, "needs tags or meta"},
	{minimalSink, `spec: {services: [{name: a, match: {tags: [a]}, podSelector: {a: b}}]}`, "can't have match"},
	{minimalSink, `spec: {paused: true, delegations: [{namespace: shop, services: ["*"]}]}`, ""},
	{minimalSink, `spec: {delegations: [{namespace: "*", services: [a]}]}`, "must be the name of one namespace"},
	{minimalClaim, `spec: {service: " Web", protocol: http, podSelector: {app.kubernetes.io/name: web}, exportTo: [.]}`, ""},
	{minimalClaim, `spec: {service: " "}`, "must name a service"},
	{minimalClaim, `spec: {virtualIP: 241.0.0.1}`, `unknown field "spec.virtualIP"`},
	{minimalClaim, `spec: {hosts: {aliases: [bank]}}`, `unknown field "spec.hosts"`},
	{minimalClaim, `spec: {resolution: NONE}`, `unknown field "spec.resolution"`},
	{minimalClaim, `spec: {podSelector: {consul.knative.dev/backend: db}}`, "reserved"},
	{minimalClaim, `spec: {podSelector: {a b: c}}`, "each key must be"},
	{minimalSink, `spec: {removal: {holdPercent: 101}}`, "spec.removal.holdPercent"},
	{minimalSink, `spec: {removal: {holdPercent: 0}}`, "spec.removal.holdPercent"},
	{minimalSink, `spec: {removal: {holdMinServices: 0}}`, "spec.removal.holdMinServices"},
	{minimalSink, `spec: {removal: {gracePeriod: 0s}}`, ""},
	{minimalSink, `spec: {sources: [{name: c, namespace: A}]}`, "spec.sources[0].namespace"},
	{minimalSink, `spec: {pods: {replicas: 0, resources: {limits: {cpu: 1, memory: 1Gi}}}}`, ""},
	{minimalSink, `spec: {pods: {resources: {limits: {memory: lots}}}}`, "spec.pods.resources.limits.memory"},
	{minimalSink, `spec: {pods: {resources: {limits: {cpu: true}}}}`, "spec.pods.resources.limits.cpu"},
	{minimalSink, `spec: {port: "5433"}`, "must be of type integer"},
	{minimalSink, `spec: {port: 1.5}`, "spec.port"},
	{minimalSink, `spec: {exclude: "true"}`, "must be of type boolean"},
	{minimalSink, `spec: {exportTo: shop}`, "must be of type array"},
	{minimalSink, `spec: {hosts: corp}`, "must be of type object"},
	{minimalSink, `spec: {services: [{name: 7}]}`, "must be of type string"},
	{minimalSink, `spec: {removal: {gracePeriod: 300}}`, "must be of type string"},

	{minimalSource, `spec: {consul: null}`, "spec.consul: Required value"},
	{minimalSource, `spec: {consul: {address: ""}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {address: "https://user:password@consul"}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {address: 8500}}`, "must be of type string"},
	{minimalSource, `spec: {consul: {namespace: "*"}}`, "one namespace"},
	{minimalSource, `spec: {consul: {maxConnections: 0}}`, "spec.consul.maxConnections"},
	{minimalSource, `spec: {consul: {token: text}}`, "must be of type object"},
	{minimalSource, `spec: {consul: {token: {name: t}}}`, "spec.consul.token.key: Required value"},
	{minimalSource, `spec: {consul: {token: {name: t, key: a/b}}}`, "spec.consul.token.key"},
	{minimalSource, `spec: {resyncPeriod: 25h}`, "must be a duration"},
	{minimalSource, `spec: {resyncPeriod: 60}`, "must be of type string"},
	{minimalSource, `spec: {services: {enabled: false}, nodes: {}}`, ""},
	{minimalSource, `spec: {services: {include: [""]}}`, "spec.services.include[0]"},
	{minimalSource, `spec: {nodes: true}`, "must be of type object"},
	{minimalSource, `spec: {keys: [{}]}`, "either key or prefix"},
	{minimalSource, `spec: {sink: {uri: /path, ref: {apiVersion: v1, kind: Service, name: s}}}`, ""},
	{minimalSource, `spec: {sink: {uri: null}}`, sinkRequired},
	{minimalSource, `spec: {sink: text}`, "must be of type object"},

	{minimalSink, `spec: null`, "spec: Required value"},
	{minimalSink, `spec: text`, "must be of type object"},
	{minimalSink, `spec: {network: ` + strings.Repeat("n", 64) + `}`, "spec.network"},
	{minimalSink, `spec: {subjectAltNames: [` + strings.Repeat("a, ", 33) + `]}`, "at most 32"},
	{minimalSink, `status: {services: 3}`, ""},
	{minimalSink, `metadata: {name: null}`, "metadata.name: Required value"},
	{minimalSink, `metadata: {name: null, generateName: s-}`, ""},
	{minimalSink, `metadata: {name: Istio}`, "metadata.name"},
	{minimalSink, `metadata: {name: ` + strings.Repeat("n", 64) + `}`, "at most 63 characters"},
	{minimalSource, `metadata: {name: ` + strings.Repeat("n", 64) + `}`, ""},
	{minimalSink, `metadata: {label: {a: b}}`, `unknown field "metadata.label"`},
	{minimalSink, `metadata: {labels: {a: b c}}`, "metadata.labels"},
	{minimalSink, `metadata: {labels: {a: 1}}`, "of type string"},
	{minimalSink, `metadata: {annotations: {a b: c}}`, "metadata.annotations"},
	{minimalSink, `metadata: {generation: -1, creationTimestamp: "2020-01-01T00:00:00Z", managedFields: [{manager: m}]}`, ""},

	// A null in a patch deletes, so these are in the base.
	{strings.Replace(minimalSink, "spec: {", "spec: {port: null, removal: null, hosts: {suffix: null}, ", 1), "", ""},
	{strings.Replace(minimalSink, "spec: {", "spec: {exportTo: [null], ", 1), "", "spec.exportTo[0]"},
	{strings.Replace(minimalSink, "spec: {", "spec: {prot: null, ", 1), "", `unknown field "spec.prot"`},
	{strings.Replace(minimalSink, "[{name: c}]", "null", 1), "", "spec.sources: Required value"},
	{strings.Replace(minimalSource, "spec: {", "spec: {services: {enabled: null}, resyncPeriod: null, ", 1), "", ""},
	{strings.Replace(minimalSource, "spec: {", "spec: {services: {enabled: false}, nodes: null, ", 1), "", "nothing to watch"},
}

func TestPluginChecksFilesAsTheAPIServerDoes(t *testing.T) {
	t.Parallel()
	for _, test := range slices.Concat(specCases, fileCases) {
		document := test.manifest(t)
		collection := "/apis/sinks.knative.dev/v1alpha1/namespaces/default/istiosinks"
		if strings.Contains(test.base, "kind: ConsulSource") {
			collection = "/apis/sources.knative.dev/v1alpha1/namespaces/default/consulsources"
		} else if test.base == minimalClaim {
			collection = "/apis/sinks.knative.dev/v1alpha1/namespaces/default/serviceclaims"
		}
		// Not through kubectl, which has checks of its own, and drops some nulls.
		server := shared.Client.CoreV1().RESTClient().Post().AbsPath(collection).Param("dryRun", "All").Param("fieldValidation", "Strict").
			SetHeader("Content-Type", "application/json").Body(document).Do(t.Context()).Error()
		if !test.matches(server) {
			t.Errorf("%s: the API server says %v, want the refusal %q", document, server, test.refusal)
		}
		if test.refusal == sinkRequired {
			test.refusal = "" // The plugin sends no events.
		}
		if verdict := pluginVerdict(t, document); !test.matches(verdict) {
			t.Errorf("%s: the plugin says %v, want the refusal %q", document, verdict, test.refusal)
		}
	}
}

// pluginVerdict gives why the plugin refuses a file. One that it accepts takes it on to a missing file, so it never reads Consul.
func pluginVerdict(t *testing.T, document []byte) error {
	missing := filepath.Join(t.TempDir(), "missing")
	var said bytes.Buffer
	streams := genericiooptions.IOStreams{In: bytes.NewReader(document), Out: &said, ErrOut: &said}
	if plugin.Run(t.Context(), []string{"preview", "-f", "-", "-f", missing}, streams) == 0 {
		t.Fatalf("the plugin has read a missing file: %s", &said)
	}
	if strings.Contains(said.String(), missing) {
		return nil
	}
	return errors.New(said.String())
}
