package manual

import (
	"slices"
	"testing"
)

func TestExchanges(t *testing.T) {
	got := Exchanges("$ first\none\ntwo\n$ second\n")
	if want := []Exchange{{"first", "one\ntwo"}, {"second", ""}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShownOutputMatches(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"NAME   AGE\nweb    9s\n", "NAME AGE\n\nweb 2m3s", true},
		{"web-... True\n", "web-abc True\n", true},
		{"first\n...\nlast\n", "first\nsecond\nthird\nlast\n", true},
		{"at 2027-01-05T03:12:07.214Z\n", "at 2026-12-30T00:00:00Z\n", true},
		{"web True\n", "web False\n", false},
		{"web 2 9s\n", "web 3 9s\n", false},
		{"web\n", "web\ndb\n", false},
		{"web\ndb\n", "db\n", false},
		{"web-... True\n", "web-abc\ndb True\n", false},
		{"a.b\n", "axb\n", false},
		{"", "error\n", false},
	} {
		if got := (Exchange{Output: c.shown}).Matches(c.printed); got != c.want {
			t.Errorf("%q against %q gives %t", c.shown, c.printed, got)
		}
	}
}
