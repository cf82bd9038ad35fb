package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	networking "istio.io/api/networking/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

const (
	minimalSource = `{apiVersion: sources.knative.dev/v1alpha1, kind: ConsulSource, metadata: {name: c}, spec: {consul: {address: consul}, sink: {uri: "http://sink"}}}`
	minimalSink   = `{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: s}, spec: {sources: [{name: c}]}}`
	minimalClaim  = `{apiVersion: sinks.knative.dev/v1alpha1, kind: ServiceClaim, metadata: {name: c}, spec: {sink: {name: s}, service: web}}`
	sinkRequired  = "a sink is required"
)

// specCase is a merge patch to an object, and part of the message that refuses the result, or "" if it is valid.
type specCase struct{ base, patch, refusal string }

func (c specCase) manifest(t *testing.T) []byte {
	t.Helper()
	objects, err := kube.Parse(c.base)
	if err == nil {
		err = kube.Merge(objects[0], c.patch)
	}
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := objects[0].MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

func (c specCase) matches(verdict error) bool {
	if verdict == nil {
		return c.refusal == ""
	}
	return c.refusal != "" && strings.Contains(verdict.Error(), c.refusal)
}

var specCases = []specCase{
	{minimalSource, `spec: {consul: {address: " HTTPS://Consul.example:8501/ "}}`, ""},
	{minimalSource, `spec: {consul: {address: "[::1]:8500"}, resyncPeriod: 1m30s}`, ""},
	{minimalSource, `spec: {sink: null}`, sinkRequired},
	{minimalSource, `spec: {sink: {uri: "sink:80"}}`, "sink.uri must be"},
	{minimalSource, `spec: {sink: {uri: "http://sink/%zz"}}`, "sink.uri must be"},
	{minimalSource, `spec: {sink: {uri: null, ref: {kind: Broker, name: b}}}`, "needs an apiVersion"},
	{minimalSource, `spec: {consul: {address: "ftp://consul"}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {address: "consul:85000"}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {address: "not an address"}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {address: "http://consul", tls: {serverName: x}}}`, "tls is set"},
	{minimalSource, `spec: {consul: {address: null, addresses: [" Consul-1", "https://consul-2:8501"], maxWatches: 50, maxWait: 25s}}`, ""},
	{minimalSource, `spec: {consul: {address: null}}`, "address or addresses is required"},
	{minimalSource, `spec: {consul: {addresses: ["ftp://consul"]}}`, "host[:port]"},
	{minimalSource, `spec: {consul: {addresses: ["http://consul"], tls: {serverName: x}}}`, "tls is set"},
	{minimalSource, `spec: {consul: {maxWait: 1s}}`, "5s or more"},
	{minimalSource, `spec: {consul: {login: {authMethod: k8s}, token: {name: t, key: t}}}`, "either token or login"},
	{minimalSource, `spec: {consul: {peer: east}, nodes: {}}`, "only services"},
	{minimalSource, `spec: {resyncPeriod: "60"}`, "must be a duration"},
	{minimalSource, `spec: {resyncPeriod: 10ms}`, "must be a duration"},
	{minimalSource, `spec: {ceOverrides: {extensions: {sequence: "1"}}}`, "can't replace"},
	{minimalSource, `spec: {services: {enabled: false}}`, "nothing to watch"},
	{minimalSource, `spec: {queries: {}, services: {exclude: ["*"]}}`, ""},
	{minimalSource, `spec: {queries: {}, nodes: {}, services: {enabled: false}}`, "queries are sent as services"},
	{minimalSource, `spec: {queries: {}, consul: {peer: east}}`, "a peer exports no prepared queries"},
	{minimalSource, `spec: {keys: [{key: a, prefix: b}]}`, "either key or prefix"},
	{minimalSink, `spec: {protocol: " http", hosts: {suffix: .Corp.Example.}, virtualIPRange: "fd00::/64", deletionPolicy: delete}`, ""},
	{minimalSink, `spec: {sources: []}`, "at least 1"},
	{minimalSink, `spec: {virtualIPRange: 241.0.0.0/33}`, "must be a CIDR"},
	{minimalSink, `spec: {removal: {gracePeriod: soon}}`, "must be a duration"},
	{minimalSink, `spec: {removal: {holdMinServices: 2147483647}, pods: {replicas: 2147483647}}`, ""},
	{minimalSink, `spec: {removal: {holdMinServices: 3000000000}}`, "holdMinServices"},
	{minimalSink, `spec: {pods: {replicas: 3000000000}}`, "replicas"},
	{minimalSource, `spec: {pods: {replicas: 3000000000}}`, "replicas"},
	{minimalSink, `spec: {pods: {topologySpreadConstraints: [{maxSkew: 3000000000, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]}}`, "maxSkew"},
	{minimalSink, `spec: {pods: {topologySpreadConstraints: [{maxSkew: 1, minDomains: -3000000000, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}}`, "minDomains"},
	{minimalSink, `spec: {pods: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3000000000, preference: {}}]}}}}`, "weight"},
	{minimalSink, `spec: {pods: {affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3000000000, podAffinityTerm: {topologyKey: zone}}]}}}}`, "weight"},
	{minimalSink, `spec: {pods: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3000000000, podAffinityTerm: {topologyKey: zone}}]}}}}`, "weight"},
	{minimalSink, `spec: {entryMetadata: {labels: {istio.io/use-waypoint: egress, empty: ""}, annotations: {example.com/Note: "any text"}}}`, ""},
	{minimalSink, `spec: {entryMetadata: {labels: {consul.knative.dev/sink: other}}}`, "reserved"},
	{minimalSink, `spec: {services: [{name: web, entryMetadata: {annotations: {tag.consul.knative.dev/a: b}}}]}`, "reserved"},
	{minimalSink, `spec: {entryMetadata: {annotations: {"a,b": c}}}`, "each key must be"},
	{minimalSink, `spec: {entryMetadata: {labels: {team: "a b"}}}`, "entryMetadata.labels[team]"},
	{minimalSink, `spec: {endpoints: " auto", output: "mcp ", retiredOutput: kubernetes, mcp: {tls: STRICT}}`, ""},
	{minimalSink, `spec: {output: xds}`, "must be Kubernetes or MCP"},
	{minimalSink, `spec: {retiredOutput: Kubernetes}`, "can't be the output in use"},
	{minimalSink, `spec: {mcp: {tls: "true"}}`, "must be Disabled, Permissive or Strict"},
	{minimalSink, `spec: {protocol: carrier}`, "must be HTTP"},
	{minimalSink, `spec: {services: [{name: "web*", virtualIP: 241.0.0.1}]}`, "can't be a glob"},
}

func TestBadSpecsAreRefusedAtApply(t *testing.T) {
	t.Parallel()
	for _, test := range specCases {
		file := filepath.Join(t.TempDir(), "spec.json")
		if err := os.WriteFile(file, test.manifest(t), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := shared.Kubectl(t.Context(), "apply", "--dry-run=server", "-f", file); !test.matches(err) {
			t.Errorf("%s: got %q, %v; want the refusal %q", test.patch, output, err, test.refusal)
		}
	}
}

func TestSpecsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true}})
	f.Token += "\n"
	f.SourcePatches = append(f.SourcePatches, fmt.Sprintf(`spec: {consul: {address: "%s/"}}`, f.Consul.HTTPAddress))
	f.SinkPatches = append(f.SinkPatches, fmt.Sprintf(`
spec:
  hosts: {suffix: ".%s."}
  location: mesh_external
  resolution: " Static "
  services: [{name: " Web ", protocol: http}, {name: API, protocol: HTTP, hosts: {tags: [Blue]}}]
`, strings.ToUpper(f.suffix())))
	web, api := instance("web", 1), taggedInstance("api", 2, 8080, "BLUE")
	f.register(web, api)
	f.applyBridge()

	f.waitEndpoints("web", web)
	f.waitEndpoints("blue.api", api)
	for _, service := range []string{"web", "blue.api"} {
		spec := &f.serviceEntryOf(f.host(service)).Spec
		if spec.Ports[0].Protocol != "HTTP" || spec.Location != networking.ServiceEntry_MESH_EXTERNAL {
			t.Errorf("%s has %v, want HTTP and MESH_EXTERNAL", service, spec)
		}
	}
}
