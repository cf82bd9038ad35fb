package problem

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"pg-replica", "pg-main", "web2", "web1"}
	for wanted, want := range map[string]string{"pg_main": "pg-main", "pgmain": "pg-main", "web": "web1", "orders": "", "": ""} {
		if got := nearest(wanted, names); got != want {
			t.Errorf("the nearest to %q is %q, want %q", wanted, got, want)
		}
	}
}
