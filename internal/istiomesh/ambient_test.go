package istiomesh

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestModeOf(t *testing.T) {
	const on = `env: [{name: PILOT_ENABLE_AMBIENT, value: "true"}]`
	for _, test := range []struct {
		name    string
		istiods []string
		cni     string
		want    Mode
	}{
		{"nothing to see", nil, "", Unknown},
		{"a plain istiod", []string{`env: []`}, "", SidecarsOnly},
		{"turned off", []string{`env: [{name: PILOT_ENABLE_AMBIENT, value: "false"}]`}, "false", SidecarsOnly},
		{"one revision of two", []string{on, `env: []`}, "false", Ambient},
		{"variables from elsewhere", []string{`envFrom: [{configMapRef: {name: a}}]`}, "", Unknown},
		{"a value from elsewhere", []string{`env: [{name: PILOT_ENABLE_AMBIENT, valueFrom: {}}]`}, "", Unknown},
		{"a control plane elsewhere", nil, "true", Ambient},
	} {
		var deployments []*appsv1.Deployment
		for _, container := range test.istiods {
			deployments = append(deployments, parse[appsv1.Deployment](t, "spec: {template: {spec: {containers: [{name: discovery, "+container+"}]}}}"))
		}
		got, evidence := ModeOf(deployments, []*corev1.ConfigMap{{Data: map[string]string{"AMBIENT_ENABLED": test.cni}}})
		if got != test.want || (evidence != "") != (got == Ambient) {
			t.Errorf("%s: got %v by %q, want %v", test.name, got, evidence, test.want)
		}
	}
}

func TestReliesOnExportTo(t *testing.T) {
	for spec, want := range map[string]bool{
		``:                 false,
		`exportTo: [" *"]`: false,
		`exportTo: ["."]`:  true,
		`services: [{name: web, exportTo: ["~"]}]`:                  true,
		`exportTo: [a], services: [{name: web, exportTo: ["*"]}]`:   true,
		`exportTo: [a], services: [{name: "*", exportTo: ["*"]}]`:   false,
		`exportTo: [a], services: [{name: "*", endpoints: Inline}]`: true,
	} {
		if got := ReliesOnExportTo(*parse[sinks.IstioSinkSpec](t, spec)); got != want {
			t.Errorf("{%s}: got %t", spec, got)
		}
	}
}
