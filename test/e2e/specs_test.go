package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	networking "istio.io/api/networking/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestBadSpecsAreRefusedAtApply(t *testing.T) {
	t.Parallel()
	const (
		source = `{apiVersion: sources.knative.dev/v1alpha1, kind: ConsulSource, metadata: {name: c}, spec: {consul: {address: consul}, sink: {uri: "http://sink"}}}`
		sink   = `{apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, metadata: {name: s}, spec: {sources: [{name: c}]}}`
	)
	for _, test := range []struct{ base, patch, refusal string }{
		{source, `spec: {consul: {address: " HTTPS://Consul.example:8501/ "}}`, ""},
		{source, `spec: {consul: {address: "[::1]:8500"}, resyncPeriod: 1m30s}`, ""},
		{source, `spec: {sink: null}`, "a sink is required"},
		{source, `spec: {sink: {uri: "sink:80"}}`, "sink.uri must be"},
		{source, `spec: {sink: {uri: "http://sink/%zz"}}`, "sink.uri must be"},
		{source, `spec: {sink: {uri: null, ref: {kind: Broker, name: b}}}`, "needs an apiVersion"},
		{source, `spec: {consul: {address: "ftp://consul"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "consul:85000"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "not an address"}}`, "host[:port]"},
		{source, `spec: {consul: {address: "http://consul", tls: {serverName: x}}}`, "tls is set"},
		{source, `spec: {resyncPeriod: "60"}`, "must be a duration"},
		{source, `spec: {resyncPeriod: 10ms}`, "must be a duration"},
		{source, `spec: {ceOverrides: {extensions: {sequence: "1"}}}`, "can't replace"},
		{source, `spec: {services: {enabled: false}}`, "nothing to watch"},
		{source, `spec: {keys: [{key: a, prefix: b}]}`, "either key or prefix"},
		{sink, `spec: {protocol: " http", hosts: {suffix: .Corp.Example.}, virtualIPRange: "fd00::/64", deletionPolicy: delete}`, ""},
		{sink, `spec: {sources: []}`, "at least 1"},
		{sink, `spec: {virtualIPRange: 241.0.0.0/33}`, "must be a CIDR"},
		{sink, `spec: {removal: {gracePeriod: soon}}`, "must be a duration"},
		{sink, `spec: {protocol: carrier}`, "must be HTTP"},
		{sink, `spec: {services: [{name: "web*", virtualIP: 241.0.0.1}]}`, "can't be a glob"},
	} {
		objects, err := kube.Parse(test.base)
		if err == nil {
			err = kube.Merge(objects[0], test.patch)
		}
		if err != nil {
			t.Fatal(err)
		}
		manifest, err := objects[0].MarshalJSON()
		file := filepath.Join(t.TempDir(), "spec.json")
		if err := errors.Join(err, os.WriteFile(file, manifest, 0o600)); err != nil {
			t.Fatal(err)
		}
		output, err := shared.Kubectl(t.Context(), "apply", "--dry-run=server", "-f", file)
		if (err != nil) != (test.refusal != "") || !strings.Contains(fmt.Sprint(output, err), test.refusal) {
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
