package access

import (
	"strings"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"sigs.k8s.io/yaml"
)

func policyOf(t *testing.T, rules string) (Policy, error) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("rules: " + rules))
	if err != nil {
		t.Fatal(err)
	}
	settings, err := ParseSettings(encoded)
	if err != nil {
		return Policy{}, err
	}
	return NewPolicy(settings.Rules...)
}

func testEvent() *event.Event {
	e := event.New()
	e.SetID("1")
	e.SetType("dev.knative.consul.service.synced")
	e.SetSource("/mesh/consul")
	e.SetSubject("web")
	e.SetExtension("datacenter", "dc1")
	e.SetExtension("healthy", 2)
	return &e
}

func TestSubjects(t *testing.T) {
	const subject = "system:serviceaccount:mesh:trigger"
	for rules, want := range map[string]bool{
		`[]`:                  false,
		`[{subjects: []}]`:    false,
		`[{subjects: [""]}]`:  false,
		`[{subjects: ["*"]}]`: true,
		`[{subjects: [other, "system:serviceaccount:mesh:trigger"]}]`: true,
		`[{subjects: ["system:serviceaccount:MESH:trigger"]}]`:        true,
		`[{subjects: ["system:serviceaccount:mesh:*"]}]`:              true,
		`[{subjects: ["system:serviceaccount:mesh:"]}]`:               false,
		`[{subjects: ["system:serviceaccount:me:*"]}]`:                false,
		`[{subjects: ["system:serviceaccount:*:trigger"]}]`:           false,
		// Rules add up, but one rule's subjects don't get another's filters.
		`[{subjects: ["*"], filters: [{exact: {subject: db}}]}, {subjects: ["*"]}]`:   true,
		`[{subjects: ["*"], filters: [{exact: {subject: db}}]}, {subjects: [other]}]`: false,
	} {
		if policy, err := policyOf(t, rules); err != nil || policy.Allows(subject, testEvent()) != want {
			t.Errorf("%s: want %t, and no error: %v", rules, want, err)
		}
	}
}

func TestFilters(t *testing.T) {
	for filters, want := range map[string]bool{
		`{exact: {subject: web, datacenter: dc1, healthy: "2"}}`:          true,
		`{exact: {subject: web, datacenter: dc2}}`:                        false,
		`{exact: {subject: we}}`:                                          false,
		`{exact: {absent: x}}`:                                            false,
		`{prefix: {type: dev.knative.consul.}}`:                           true,
		`{prefix: {type: synced}}`:                                        false,
		`{suffix: {source: /consul}}`:                                     true,
		`{suffix: {source: /mesh}}`:                                       false,
		`{exact: {subject: web}}, {exact: {id: "2"}}`:                     false,
		`{all: [{exact: {subject: web}}, {exact: {id: "1"}}]}`:            true,
		`{all: [{exact: {subject: web}}, {exact: {id: "2"}}]}`:            false,
		`{any: [{exact: {subject: db}}, {exact: {id: "1"}}]}`:             true,
		`{any: [{exact: {subject: db}}, {exact: {id: "2"}}]}`:             false,
		`{not: {exact: {subject: web}}}`:                                  false,
		`{not: {exact: {absent: x}}}`:                                     true,
		`{cesql: "subject IN ('web', 'db') AND type LIKE '%.service.%'"}`: true,
		`{cesql: "healthy > 2"}`:                                          false,
		`{cesql: "absent = 'x'"}`:                                         false,
		`{cesql: "subject"}`:                                              false,
	} {
		if policy, err := policyOf(t, `[{subjects: ["*"], filters: [`+filters+`]}]`); err != nil || policy.Allows("anyone", testEvent()) != want {
			t.Errorf("%s: want %t, and no error: %v", filters, want, err)
		}
	}
}

func TestFilterThatCannotBeUnderstoodAllowsNothing(t *testing.T) {
	for filter, cause := range map[string]string{
		`{}`:                                      "exactly one",
		`{not: {}}`:                               "exactly one",
		`{any: [{exact: {id: "1"}}, {}]}`:         "exactly one",
		`{exact: {id: "1"}, prefix: {id: "1"}}`:   "exactly one",
		`{all: [{regex: {subject: web}}]}`:        "regex",
		`{prefix: {subject: ""}}`:                 "empty",
		`{exact: {healthy: 2}}`:                   "number",
		`{cesql: "subject = "}`:                   "malformed",
		`{cesql: "subject LIKE"}`:                 "malformed",
		`{not: {cesql: "subject = 'web' AND ("}}`: "malformed",
	} {
		policy, err := policyOf(t, `[{subjects: ["*"], filters: [`+filter+`]}]`)
		if err == nil || !strings.Contains(err.Error(), cause) || policy.Allows("anyone", testEvent()) {
			t.Errorf("%s: got the error %v, want one with %q and nothing allowed", filter, err, cause)
		}
	}
}
