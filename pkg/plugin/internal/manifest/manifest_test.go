package manifest

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	sourceYAML = "apiVersion: sources.knative.dev/v1alpha1\nkind: ConsulSource\nmetadata: {name: c}\nspec:\n  consul: {address: consul.example}\n"
	sinkYAML   = "apiVersion: sinks.knative.dev/v1alpha1\nkind: IstioSink\nmetadata: {name: s}\nspec:\n  sources: [{name: c}]\n  port: 80\n"
	sourceJSON = `{"apiVersion": "sources.knative.dev/v1alpha1", "kind": "ConsulSource", "metadata": {"name": "c"}, "spec": {"consul": {"address": "consul.example"}}}`
	sinkJSON   = `{"apiVersion": "sinks.knative.dev/v1alpha1", "kind": "IstioSink", "metadata": {"name": "s"}, "spec": {"sources": [{"name": "c"}], "port": 80}}`
	both       = sourceYAML + "---\n" + sinkYAML
)

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"documents":       both,
		"empty documents": "# bridge\n---\n" + both + "--- # end\n\n---\n",
		"other kinds":     both + "---\n{apiVersion: eventing.knative.dev/v1, kind: Trigger, spec: {broker: b}}",
		"Windows":         "\ufeff" + strings.ReplaceAll(both, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(both, "\n", "\r"),
		"status":          both + "status: {services: many, fromALaterRelease: true}",
		"nulls":           sourceYAML + "  sink:\n  services:\n---\n" + sinkYAML + "  hosts:\n  removal:\n",
		"empty sink":      sourceYAML + "  sink: {}\n---\n" + sinkYAML,
		"UTF-16":          utf16,
		"JSON values":     "\ufeff" + sourceJSON + "\r\n" + sinkJSON,
		"JSON documents":  sourceJSON + "\n---\n" + sinkJSON,
		"List":            `{"apiVersion": "v1", "kind": "List", "items": [` + sourceJSON + "," + sinkJSON + "]}",
	} {
		var set Set
		err := set.Read(strings.NewReader(file))
		if err != nil || len(set.Sources) != 1 || len(set.Sinks) != 1 || set.Sources[0].Spec.Consul.Address != "consul.example" || set.Sinks[0].Spec.Port != 80 {
			t.Errorf("%s: got %+v, %v", name, set, err)
		}
	}
}

func TestNamesWhatIsWrong(t *testing.T) {
	for file, want := range map[string]string{
		both + "  hosts: {sufix: x}":                                         `document 2: IstioSink "s": unknown field "spec.hosts.sufix"`,
		sinkYAML + "  Protocol: http":                                        `unknown field "spec.Protocol"`,
		sinkYAML + "  protocol: htp":                                         `spec.protocol: must be HTTP, HTTPS`,
		sinkYAML + "  podPort: http":                                         `spec.podPort: must be of type integer, not string`,
		sinkYAML + `  services: [{name: a, port: "5433"}]`:                   `spec.services[0].port: must be of type integer, not string`,
		sinkYAML + "  removal: {holdMinServices: 3000000000}":                `int32 in spec.removal.holdMinServices`,
		sinkYAML + "  endpoints: Inlined":                                    `spec.endpoints: must be WorkloadEntries, Inline or Auto`,
		sinkYAML + "  ports: [{name: a}, {name: a}]":                         `spec.ports[1]: Duplicate value: {"name":"a"}`,
		sourceYAML + "  sink: {uri: nowhere}":                                `sink.uri must be an http or https URL`,
		strings.Replace(sinkYAML, "{name: s}", "{name: 7}", 1):               `metadata.name: must be of type string, not number`,
		strings.Replace(sinkYAML, "{name: s}", "s", 1):                       `metadata: must be of type object, not string`,
		strings.Replace(sinkYAML, "{name: s}", "{name: s, namespace: A}", 1): `metadata.namespace: Invalid value: "A"`,
		strings.Replace(sinkJSON, `"port": 80`, `"port": 80, "port": 81`, 1): `duplicate field "spec.port"`,
		sinkYAML + "  services: [{name: a, port: 70000}]":                    `spec.services[0].port: should be less than or equal to 65535`,
		sourceYAML + "  resyncPeriod: 1ms":                                   `spec.resyncPeriod: must be a duration from 1s`,
		sourceYAML + "  resyncPeriod: soon":                                  `spec.resyncPeriod: must be a duration from 1s`,
		sourceYAML + sinkYAML:                                                `key "kind" already set`,
		strings.Replace(sinkYAML, "[{name: c}]", "[]", 1):                    `spec.sources: should have at least 1 items`,
		strings.Replace(sinkYAML, "v1alpha1", "v1", 1):                       `apiVersion sinks.knative.dev/v1alpha1`,
		strings.Replace(both, "ConsulSource", "ConsulSorce", 1):              `must be kind ConsulSource`,
		strings.Replace(both, "IstioSink", "IstoSink", 1):                    `must be kind IstioSink`,
		"just text": `isn't a Kubernetes object`,
	} {
		if err := new(Set).Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAddsDefaultsButNoStandIns(t *testing.T) {
	var set Set
	if err := set.Read(strings.NewReader(sourceYAML)); err != nil {
		t.Fatal(err)
	}
	if source := set.Sources[0]; source.Spec.Consul.MaxConnections != 96 || source.Namespace != "" || source.Spec.Sink.URI != nil {
		t.Errorf("got %+v, want 96 connections, no namespace and no sink", source)
	}
}

func TestRepeatsNoSecret(t *testing.T) {
	const secret = "hunter2"
	for spec, want := range map[string]string{
		`consul: {address: "https://me:hunter2@consul"}`:                     "spec.consul.address: must be",
		`consul: {address: "http://me:hunter2@consul", tls: {}}`:             "tls is set",
		`consul: {address: c, token: hunter2}`:                               "spec.consul.token: must be of type object",
		`consul: {address: c, token: {name: hunter2=, key: hunter2=}}`:       "spec.consul.token.key",
		`consul: {address: c}, sink: {uri: "ftp://me:hunter2@sink"}`:         "sink.uri must be",
		`consul: {address: c}, sink: {uri: "http://me:hunter2@sink/?a#%zz"}`: "sink.uri must be",
	} {
		file := "apiVersion: sources.knative.dev/v1alpha1\nkind: ConsulSource\nmetadata: {name: c}\nspec: {" + spec + "}"
		if err := new(Set).Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v, want %s without the secret", spec, err, want)
		}
	}
}

func TestNamesAWrongTypeOnce(t *testing.T) {
	for setting, want := range map[string]string{
		`podPort: "5433"`: "spec.podPort: must be of type integer, not string",
		`podPort: 1.5`:    "spec.podPort: must be of type integer, not number",
		`pods: {resources: {limits: {cpu: 0.5}}}`: "spec.pods.resources.limits.cpu: must be of type integer or string, not number",
	} {
		if err := new(Set).Read(strings.NewReader(sinkYAML + "  " + setting)); err == nil || err.Error() != `document 1: IstioSink "s": `+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
