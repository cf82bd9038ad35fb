package eventfilter

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) (f Filter) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAnExpressionLeavesOpenOnlyWhatDependsOnIt(t *testing.T) {
	web := Event{Attribute: func(name string) string { return map[string]string{"subject": "web"}[name] }}
	for text, want := range map[string]Outcome{
		`{}`:                     Passed,
		`{prefix: {absent: ""}}`: Blocked,
		`{cesql: x}`:             Unknown,
		`{not: {cesql: x}}`:      Unknown,
		`{all: [{cesql: x}, {exact: {subject: web}}]}`: Unknown,
		`{all: [{cesql: x}, {exact: {subject: db}}]}`:  Blocked,
		`{any: [{cesql: x}, {suffix: {subject: b}}]}`:  Passed,
		`{any: [{cesql: x}, {prefix: {subject: b}}]}`:  Unknown,
	} {
		if got := parse(t, text).Apply(web); got != want {
			t.Errorf("%s gives %d, want %d", text, got, want)
		}
	}
}

func TestExpressions(t *testing.T) {
	f := parse(t, `{cesql: a, all: [{any: [{cesql: b}]}, {exact: {id: x}}], not: {not: {cesql: c}}}`)
	if got := f.Expressions(); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}
