package logonce

import (
	"slices"
	"testing"
)

func TestAFaultIsNewOnlyUntilItHasBegun(t *testing.T) {
	var faults Set[string]
	got := []bool{faults.End("a"), faults.Begin("a"), faults.Begin("a"), faults.End("a"), faults.Begin("a")}
	if want := []bool{false, true, false, true, true}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyTheFaultsThatDoNotLastEnd(t *testing.T) {
	var faults Set[string]
	faults.Begin("a")
	faults.Begin("b")
	if ended := faults.EndAllBut("b", "c"); !slices.Equal(ended, []string{"a"}) {
		t.Errorf("%q ended, want only a", ended)
	}
	got := []bool{faults.Begin("a"), faults.Begin("b"), faults.Begin("c")}
	if want := []bool{true, false, true}; !slices.Equal(got, want) {
		t.Errorf("a, b and c are new: %v, want %v", got, want)
	}
}
