package v1alpha1

import "testing"

func TestGlobMatches(t *testing.T) {
	for _, test := range []struct {
		glob Glob
		name string
		want bool
	}{
		{"web", "web", true},
		{"web", "web-2", false},
		{" WEB-* ", "web-Admin", true},
		{"*", "a/b", true},
		{"db-?", "db-é", true},
		{"db-?", "db-10", false},
		{"[ab]", "a", false},
		{"[ab]", "[ab]", true},
		{`a\`, `a\`, true},
	} {
		if got := test.glob.Matches(test.name); got != test.want {
			t.Errorf("%q matches %q: %t", test.glob, test.name, got)
		}
	}
}
