package chart

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/helm"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const bridgeNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: consul-mesh}}"

func TestChartEqualsReleaseYAML(t *testing.T) {
	version := metadata(t, chart(t)).AppVersion
	want := releaseYAML(t, func(program string) string { return "registry.example/bridge/" + program + ":" + version })
	checkEqual(t, parse(t, want), render(t, repository))
}

func TestBridgeEqualsQuickstart(t *testing.T) {
	quickstart, err := kube.ParseFile(filepath.Join(tools.Root(), "config", "samples", "quickstart.yaml"))
	must(t, err)
	checkEqual(t, quickstart, added(t, withBridge))
}

func TestMonitoringEqualsConfig(t *testing.T) {
	checkEqual(t, parse(t, kustomize(t, "config/monitoring")), added(t, repository+"monitoring: {enabled: true}"))
}

func TestNetworkPoliciesEqualConfig(t *testing.T) {
	want := slices.Concat(parse(t, bridgeNamespace), sample(t, "network-policies/controller.yaml", "eventing-consul"),
		sample(t, "network-policies/adapter.yaml", "consul-mesh"), sample(t, "network-policies/sink.yaml", "consul-mesh"),
		sample(t, "network-policies/registrar.yaml", "consul-mesh"))
	checkEqual(t, want, added(t, repository+"networkPolicies: {enabled: true}"))
}

func TestAdministratorsOnlyEqualsSample(t *testing.T) {
	checkEqual(t, sample(t, "samples/administrators-only.yaml", ""), added(t, repository+"administratorsOnly: {enabled: true}"))
}

// Without these marks, Helm refuses to let the templates adopt the CRDs that it has just installed.
func TestCRDsNameTheRelease(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(chart(t), "crds", "*"))
	must(t, err)
	var got []*kube.Object
	for _, file := range files {
		crds, err := kube.ParseFile(file)
		must(t, err)
		got = append(got, crds...)
	}
	want := slices.DeleteFunc(parse(t, kustomize(t, "config")), func(o *kube.Object) bool { return o.GetKind() != "CustomResourceDefinition" })
	for _, crd := range want {
		must(t, kube.Merge(crd, `
metadata:
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: eventing-consul, meta.helm.sh/release-namespace: eventing-consul}`))
	}
	checkEqual(t, want, got)
	if unkept := slices.DeleteFunc(got, isKept); len(unkept) > 0 {
		t.Errorf("%v lack the annotations that keep them", ids(unkept))
	}
}

func TestDiffSeesDrift(t *testing.T) {
	rendered := render(t, repository)
	version := metadata(t, chart(t)).AppVersion
	release := releaseYAML(t, func(program string) string { return "registry.example/bridge/" + program + ":" + version })
	for name, drifted := range map[string]string{
		"a verb":        strings.Replace(release, "- deletecollection\n", "- escalate\n", 1),
		"a CRD's field": strings.Replace(release, "default: Retain", "default: Delete", 1),
		"an annotation": strings.Replace(release, "  annotations:\n", "  annotations:\n    another: one\n", 1),
		"an object":     release + "---\n" + bridgeNamespace,
	} {
		if helm.Diff(parse(t, drifted), rendered) == "" {
			t.Errorf("a change of %s went unnoticed", name)
		}
	}
}
