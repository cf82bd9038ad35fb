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
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	for name, file := range map[string]string{
		"documents":       both,
		"empty documents": "# bridge\n---\n" + both + "--- # end\n\n---\n",
		"other kinds":     both + "---\n{apiVersion: eventing.knative.dev/v1, kind: Trigger, spec: {broker: b}}",
		"Windows":         "\ufeff" + strings.ReplaceAll(both, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(both, "\n", "\r"),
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
		both + "  hosts: {sufix: x}":                            `document 2: IstioSink "s": unknown field "spec.hosts.sufix"`,
		sinkYAML + "  Protocol: http":                           `unknown field "spec.Protocol"`,
		sinkYAML + "  protocol: htp":                            `spec.protocol: Unsupported value: "htp"`,
		sinkYAML + "  podPort: http":                            `podPort`,
		sinkYAML + "  services: [{name: a, port: 70000}]":       `spec.services[0].port: Invalid value: "70000"`,
		sourceYAML + "  resyncPeriod: 1ms":                      `resyncPeriod must be 1s or more`,
		sourceYAML + "  resyncPeriod: soon":                     `invalid duration "soon"`,
		sourceYAML + sinkYAML:                                   `key "kind" already set`,
		strings.Replace(sinkYAML, "[{name: c}]", "[]", 1):       `must list a source`,
		strings.Replace(sinkYAML, "v1alpha1", "v1", 1):          `apiVersion sinks.knative.dev/v1alpha1`,
		strings.Replace(both, "ConsulSource", "ConsulSorce", 1): `must be kind ConsulSource`,
		strings.Replace(both, "IstioSink", "IstoSink", 1):       `must be kind IstioSink`,
		"just text": `no Kubernetes object`,
	} {
		if err := new(Set).Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
