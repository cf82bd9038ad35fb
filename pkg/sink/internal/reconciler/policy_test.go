package reconciler

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

const (
	sinkKind = "apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink"
	resolved = `{observedGeneration: 2, from: [sender], conditions: [{type: Ready, status: "True"}]}`
)

func newPolicy(t *testing.T, name, spec, status string) (policy unstructured.Unstructured) {
	text := fmt.Sprintf("{apiVersion: eventing.knative.dev/v1alpha1, kind: EventPolicy, metadata: {name: %s, generation: 2}, spec: %s, status: %s}", name, spec, status)
	if err := yaml.Unmarshal([]byte(text), &policy); err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestWhichPoliciesCount(t *testing.T) {
	sink := &sinks.IstioSink{ObjectMeta: metav1.ObjectMeta{Namespace: "mesh", Name: "istio", Labels: map[string]string{"team": "mesh"}}}
	const applies, byDefault, shut = "[{[sender] []}] 1 true ", "[{[system:serviceaccount:mesh:*] []}] 0 true DefaultAuthorizationMode", "[] 0 false EventPoliciesNotReady"
	for _, test := range []struct{ spec, status, want, cause string }{
		{spec: `{}`, want: applies},
		{spec: `{to: [{ref: {` + sinkKind + `, name: other}}, {ref: {` + sinkKind + `, name: istio}}]}`, want: applies},
		{spec: `{to: [{ref: {apiVersion: sinks.knative.dev/v9, kind: istiosink, name: Istio}}]}`, want: applies},
		{spec: `{to: [{selector: {` + sinkKind + `, matchLabels: {team: mesh}}}]}`, want: applies},
		{spec: `{to: [{selector: {` + sinkKind + `, matchExpressions: [{key: team, operator: Exists}]}}]}`, want: applies},
		{spec: `{to: [{selector: {` + sinkKind + `, matchLabels: {}}}]}`, want: applies},

		{spec: `{to: [{ref: {` + sinkKind + `, name: other}}]}`, want: byDefault},
		{spec: `{to: [{ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: JobSink, name: istio}}]}`, want: byDefault},
		{spec: `{to: [{ref: {apiVersion: example.com/v1, kind: IstioSink, name: istio}}]}`, want: byDefault},
		{spec: `{to: [{selector: {` + sinkKind + `, matchLabels: {team: other}}}]}`, want: byDefault},
		{spec: `{to: [{selector: {` + sinkKind + `}}]}`, want: byDefault},
		{spec: `{to: [{selector: {apiVersion: eventing.knative.dev/v1, kind: Broker, matchLabels: {team: mesh}}}]}`, want: byDefault},
		{spec: `{to: [{ref: {` + sinkKind + `, name: other}}], filters: [{regex: x}]}`, status: `{}`, want: byDefault},

		{spec: `{}`, status: `{}`, want: shut, cause: "not been resolved"},
		{spec: `{}`, status: strings.Replace(resolved, "2", "1", 1), want: shut, cause: "not been resolved"},
		{spec: `{}`, status: strings.Replace(resolved, `"True"`, `"False", reason: SubjectsNotResolved`, 1), want: shut, cause: "SubjectsNotResolved"},
		{spec: `{filters: [{not: {regex: x}}]}`, want: shut, cause: "regex"},
		{spec: `{filters: [{}]}`, want: shut, cause: "exactly one"},
		{spec: `{until: tomorrow}`, want: shut, cause: "until"},
		{spec: `{to: [{}]}`, want: shut, cause: "neither ref nor selector"},
		{spec: `{to: [{selector: {` + sinkKind + `, matchExpressions: [{key: team, operator: Like}]}}]}`, want: shut, cause: "Like"},
		{spec: `{to: [{selector: {` + sinkKind + `, matchLabels: {team: 1}}}]}`, want: shut, cause: "number"},
	} {
		if test.status == "" {
			test.status = resolved
		}
		g := authorizationOf(sink, []unstructured.Unstructured{newPolicy(t, "one", test.spec, test.status)}, allowSameNamespace)
		if got := fmt.Sprintf("%v %d %t %s", g.rules, len(g.policies), g.ready, g.reason); got != test.want || !strings.Contains(g.message, test.cause) {
			t.Errorf("%s with %s: got %s (%s), want %s (%s)", test.spec, test.status, got, g.message, test.want, test.cause)
		}
	}

	g := authorizationOf(sink, []unstructured.Unstructured{newPolicy(t, "broken", `{}`, `{}`), newPolicy(t, "good", `{}`, resolved)}, allowAll)
	if len(g.rules) != 1 || len(g.policies) != 1 || g.policies[0].Name != "good" || g.ready || !strings.Contains(g.message, "broken") {
		t.Errorf("a good policy beside a broken one: %+v", g)
	}
}

func TestFeatureFlags(t *testing.T) {
	for flags, want := range map[string]string{
		`{}`:                             "disabled false [] ",
		`{transport-encryption: Strict}`: "strict false [] ",
		`{transport-encryption: permissive, authentication-oidc: enabled}`:       "permissive true [{[system:serviceaccount:mesh:*] []}] ",
		`{authentication-oidc: Enabled, default-authorization-mode: Allow-All}`:  "disabled true [{[*] []}] ",
		`{authentication-oidc: enabled, default-authorization-mode: deny-all}`:   "disabled true [] ",
		`{authentication-oidc: enabled, default-authorization-mode: allow-some}`: "disabled true [] InvalidFeatureFlag",
		`{authentication-oidc: "true"}`:                                          "disabled false [] InvalidFeatureFlag",
		`{transport-encryption: "strict "}`:                                      "disabled false [] InvalidFeatureFlag",
	} {
		var data map[string]string
		if err := yaml.Unmarshal([]byte(flags), &data); err != nil {
			t.Fatal(err)
		}
		f := parseFeatures(data)
		if got := fmt.Sprintf("%s %t %v %s", f.encryption, f.oidc, defaultRules("mesh", f.defaultMode), f.invalid.Reason); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}
