package catalog

import (
	"slices"
	"testing"
	"time"
)

// newSink gives an adapter at work, and a sink that has only just started.
func newSink(t *testing.T, size int) *adapter {
	a := newAdapter(t, size)
	a.Catalog = New(Checkpoint{})
	a.annotate("")
	return a
}

// untilComplete gives how long that took, or more than the limit.
func (a *adapter) untilComplete(limit time.Duration) time.Duration {
	began := a.now
	for !a.Missing().IsZero() && a.now.Sub(began) <= limit {
		a.run(time.Second)
	}
	return a.now.Sub(began)
}

func TestACatalogIsCompleteWithItsLastService(t *testing.T) {
	f := newFixture(t)
	f.apply(f.state("early", "a"))
	if got := f.Missing().Listings; !slices.Equal(got, []string{east}) {
		t.Fatalf("with no listing, %v are missing", got)
	}
	f.Restore(east, "restored", true)
	f.apply(f.listing("early", "restored", "late", "leaves", "empty"))
	f.apply(f.state("empty", ""))
	f.apply(f.listing("early", "restored", "late", "newcomer"))
	if got := f.Missing(); !slices.Equal(got.Services, []string{"late"}) || got.Listings != nil {
		t.Fatalf("%+v is missing, want only late", got)
	}
	f.apply(f.state("late", "a"))
	if !f.Missing().IsZero() {
		t.Errorf("%+v is missing", f.Missing())
	}
}

func TestWhatNeverArrivesDelaysCompletionByABound(t *testing.T) {
	for name, test := range map[string]struct {
		size  int
		lost  func(string) bool
		bound time.Duration
	}{
		"one service":                   {20, func(name string) bool { return name == names(1)[0] }, 150 * time.Second},
		"the listings, and all but one": {20, func(name string) bool { return name != names(1)[0] }, 4*time.Minute + 5*time.Second},
	} {
		a := newSink(t, test.size)
		a.lost = test.lost
		if took := a.untilComplete(test.bound); took < 2*time.Minute || took > test.bound {
			t.Errorf("with %s lost, the catalog was complete after %s, want from 2m to %s", name, took, test.bound)
		}
	}
}

func TestAnOutageCompletesNothing(t *testing.T) {
	for _, listings := range []bool{true, false} {
		a := newSink(t, 20)
		usual := func(name string) bool { return name == "" && !listings }
		a.lost = usual
		a.run(20 * time.Second)
		a.lost = func(string) bool { return true }
		if took := a.untilComplete(time.Hour); took <= time.Hour {
			t.Fatalf("silence completed the catalog after %s", took)
		}
		a.lost = usual
		a.untilComplete(10 * time.Minute)
		if !a.Missing().IsZero() || len(a.routed()) != 20 {
			t.Errorf("with listings %t, %+v is missing, and %d of 20 services are there", listings, a.Missing(), len(a.routed()))
		}
	}
}

func TestListingsAloneCompleteNothing(t *testing.T) {
	a := newSink(t, 20)
	a.lost = func(name string) bool { return name != "" }
	if took := a.untilComplete(time.Hour); took <= time.Hour {
		t.Errorf("an empty catalog was complete after %s", took)
	}
}
