package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/helm"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestLint(t *testing.T) {
	for _, values := range []string{"{}", everything} {
		_, err := helm.Run(t.Context(), values, "lint", "--strict", chart(t), "--values", "-")
		must(t, err)
	}
}

// Each case names all that its values change in an install that has everything, as merge patches by object.
func TestValuesChangeOnlyWhatTheyName(t *testing.T) {
	const source, sink, trigger = "ConsulSource/consul-mesh/consul", "IstioSink/consul-mesh/istio", "Trigger/consul-mesh/consul-to-istio"
	base := manifest(t, everything)
	for name, c := range map[string]struct {
		values  string
		patches map[string]string
	}{
		"placement": {
			`{controller: {nodeSelector: {pool: system}, tolerations: [{operator: Exists}], priorityClassName: high,
				affinity: {nodeAffinity: {}}, topologySpreadConstraints: [{maxSkew: 1}]}}`,
			map[string]string{controller: `spec: {template: {spec: {nodeSelector: {pool: system}, tolerations: [{operator: Exists}],
				priorityClassName: high, affinity: {nodeAffinity: {}}, topologySpreadConstraints: [{maxSkew: 1}]}}}`},
		},
		"labels but not the selector's": {
			"controller: {podLabels: {team: mesh, app.kubernetes.io/name: other}, podAnnotations: {note: x}}",
			map[string]string{controller: "spec: {template: {metadata: {labels: {team: mesh}, annotations: {note: x}}}}"},
		},
		"pull secrets unless a spec has its own": {
			"{imagePullSecrets: [{name: all}], bridge: {source: {spec: {pods: {replicas: 2}}}, sink: {spec: {pods: {imagePullSecrets: [{name: own}]}}}}}",
			map[string]string{
				controller: "spec: {template: {spec: {imagePullSecrets: [{name: all}]}}}",
				source:     "spec: {pods: {replicas: 2, imagePullSecrets: [{name: all}]}}",
				sink:       "spec: {pods: {imagePullSecrets: [{name: own}]}}",
			},
		},
		"settings as strings": {
			"settings: {logging: {loglevel.sink: debug}, observability: {tracing-sampling-rate: 0.5}, leaderElection: {buckets: 1}}",
			map[string]string{
				"ConfigMap/eventing-consul/config-logging":         "data: {loglevel.sink: debug}",
				"ConfigMap/eventing-consul/config-observability":   "data: {tracing-sampling-rate: '0.5'}",
				"ConfigMap/eventing-consul/config-leader-election": "data: {buckets: '1'}",
			},
		},
		"specs with their false and zero": {
			`{bridge: {source: {spec: {sink: {uri: 'http://other.example'}, services: {enabled: false}}},
				sink: {spec: {endpoints: Inline, sources: [{name: other}], removal: {holdPercent: 0}, entryMetadata: {labels: {a: b}}}}}}`,
			map[string]string{
				source: "spec: {sink: {ref: null, uri: 'http://other.example'}, services: {enabled: false}}",
				sink:   "spec: {endpoints: Inline, sources: [{name: other}], removal: {holdPercent: 0}, entryMetadata: {labels: {a: b}}}",
			},
		},
		"names": {
			`{bridge: {broker: {name: b, annotations: {class: Kafka}, spec: {delivery: {retry: 1}}},
				source: {name: dc1}, sink: {name: mesh}, trigger: {name: t}}}`,
			map[string]string{
				"Broker/consul-mesh/default": "{metadata: {name: b, annotations: {class: Kafka}}, spec: {delivery: {retry: 1}}}",
				source:                       "{metadata: {name: dc1}, spec: {sink: {ref: {name: b}}}}",
				sink:                         "{metadata: {name: mesh}, spec: {sources: [{name: dc1}]}}",
				trigger:                      "{metadata: {name: t}, spec: {broker: b, subscriber: {ref: {name: mesh}}}}",
			},
		},
		"the monitoring's labels": {
			"monitoring: {labels: {release: prometheus}}",
			map[string]string{
				"PodMonitor/eventing-consul/eventing-consul":          "metadata: {labels: {release: prometheus}}",
				"PrometheusRule/eventing-consul/eventing-consul":      "metadata: {labels: {release: prometheus}}",
				"ConfigMap/eventing-consul/eventing-consul-dashboard": "metadata: {labels: {release: prometheus}}",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := parse(t, base)
			for id, patch := range c.patches {
				must(t, kube.Merge(find(t, want, id), patch))
			}
			file := filepath.Join(t.TempDir(), "values.yaml")
			must(t, os.WriteFile(file, []byte(c.values), 0o600))
			checkEqual(t, want, render(t, everything, "--values", file))
		})
	}
}

// Each case names all that its flags change in the text of an install that has everything, as pairs of old and new.
func TestValuesReplaceEveryMention(t *testing.T) {
	tag, digest := ":"+metadata(t, chart(t)).AppVersion, "sha256:"+strings.Repeat("a", 64)
	base := manifest(t, everything)
	for flags, pairs := range map[string][]string{
		"--namespace other":                                {"namespace: eventing-consul", "namespace: other", `namespace: "eventing-consul"`, "namespace: other"},
		"--set bridge.namespace=other":                     {"consul-mesh", "other"},
		"--set knativeNamespace=other":                     {"name: knative-eventing", "name: other", `value: "knative-eventing"`, "value: other"},
		"--set istioNamespace=other":                       {`value: "istio-system"`, "value: other"},
		"--set networkPolicies.brokerNamespace=monitoring": {"name: knative-eventing", "name: monitoring"},
		"--set networkPolicies.istiodNamespace=other":      {"name: istio-system", "name: other"},
		"--set networkPolicies.prometheusNamespace=other":  {"name: monitoring", "name: other"},
		"--set controller.resources.requests.cpu=500m":     {"cpu: 20m", "cpu: 500m"},
		"--set image.repository=other.example:5000/":       {"registry.example/bridge", "other.example:5000"},
		"--set image.tag=fix":                              {tag, ":fix"},
		"--set image.digests.sink=" + digest:               {"/sink" + tag, "/sink" + tag + "@" + digest},
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			want := strings.NewReplacer(pairs...).Replace(base)
			if want == base {
				t.Fatalf("the chart has none of %q", pairs)
			}
			checkEqual(t, parse(t, want), render(t, everything, strings.Fields(flags)...))
		})
	}
}

func TestValuesLeaveObjectsOut(t *testing.T) {
	for setting, kind := range map[string]string{
		"bridge.broker.create=false":   "Broker",
		"bridge.createNamespace=false": "Namespace",
		// Helm makes that one itself.
		"bridge.namespace=eventing-consul": "Namespace",
	} {
		if slices.ContainsFunc(render(t, everything, "--set", setting), func(o *kube.Object) bool { return o.GetKind() == kind }) {
			t.Errorf("with %s, there is still a %s", setting, kind)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for setting, want := range map[string]string{
		"image.repository=":                          "Set image.repository",
		"image.repository=registry.example/b:v1":     "/image/repository",
		"image.digests.sink=abc":                     "/image/digests/sink",
		"brigde.enabled=true":                        "'brigde' not allowed",
		"bridge.enable=true":                         "'enable' not allowed",
		"bridge.sink.exportTo={staging}":             "'exportTo' not allowed",
		"controller.resources.request.cpu=1":         "'request' not allowed",
		"monitoring.enabled=yes":                     "/monitoring/enabled",
		"bridge.namespace=Consul_Mesh":               "/bridge/namespace",
		"bridge.source.spec.consul=null":             "Set bridge.source.spec.consul.address",
		"bridge.source.spec.consul.tls.cacert.a=b":   "bridge.source.spec.consul.tls.cacert is not a field",
		"bridge.sink.spec.exportto={staging}":        "bridge.sink.spec.exportto is not a field",
		"bridge.sink.spec.services[0].protocols=TCP": "bridge.sink.spec.services[0].protocols is not a field",
	} {
		if _, err := helm.Render(t.Context(), chart(t), withBridge, "--set", setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a failure that says %q", setting, err, want)
		}
	}
}

func TestTheRegistrarServesTheSinkWithItsOwnToken(t *testing.T) {
	const values = `{image: {repository: registry.example/bridge}, imagePullSecrets: [{name: all}],
		bridge: {enabled: true, sink: {name: mesh}, source: {spec: {consul: {address: consul.example}}},
		registrar: {enabled: true, spec: {cluster: k8s-east, consul: {address: consul.example, token: {name: writer, key: token}}}}}}`
	objects := render(t, values)
	at := slices.IndexFunc(objects, func(object *kube.Object) bool { return object.GetKind() == "ConsulRegistrar" })
	if at < 0 {
		t.Fatal("there is no registrar")
	}
	registrar := objects[at]
	const want = "map[cluster:k8s-east consul:map[address:consul.example token:map[key:token name:writer]] pods:map[imagePullSecrets:[map[name:all]]] sink:map[name:mesh]]"
	if got := fmt.Sprint(registrar.Object["spec"]); got != want || registrar.GetAnnotations()["helm.sh/resource-policy"] != "keep" {
		t.Errorf("the registrar is %v", registrar)
	}
}

func TestASourceThatSendsStraightToItsSinkGetsNoBroker(t *testing.T) {
	direct := `bridge.source.spec.sink={"ref": {"apiVersion": "sinks.knative.dev/v1alpha1", "kind": "IstioSink", "name": "istio"}}`
	objects := render(t, everything, "--set-json", direct)
	for kind, want := range map[string]bool{"Broker": false, "Trigger": false, "ConsulSource": true, "IstioSink": true} {
		if got := slices.ContainsFunc(objects, func(o *kube.Object) bool { return o.GetKind() == kind }); got != want {
			t.Errorf("a %s is there: %t, want %t", kind, got, want)
		}
	}
}
