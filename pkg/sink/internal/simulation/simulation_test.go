//go:build simulation

package simulation

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const defaultSeeds = 500

var (
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many seeds TestPromises plays")
	firstSeed = flag.Uint64("from", 1, "the first seed that TestPromises plays")
	onlySeed  = flag.Uint64("seed", 0, "the one seed that TestPromises plays, logging its history")
)

// ingredients must each turn up in some history, or a pass would say nothing of them.
var ingredients = []string{
	"lost", "duplicated", "stale", "retry", "broker down", "parts joined", "second source", "filter change",
	"adapter restart", "sink restart", "write in the crash window", "clock skew", "wrong clock", "expired",
	"consul down", "instances hidden", "wipe", "holding", "edited by hand", "deleted by hand",
	"api server down", "watch lags", "relist", "answer lost", "conflict", "already exists", "not found",
	"endpoints switch", "handed over", "shared address",
	"claim", "moved", "paused", "sink handover", "adapter handover", "objects Removing", "objects None", "objects Writing", "served by MCP",
}

func replay(seed uint64) (history []string, v *violation) {
	w := newWorld(seed, intact)
	w.recording = true
	v = w.play()
	return w.history, v
}

func TestPromises(t *testing.T) {
	t.Parallel()
	if *onlySeed != 0 {
		history, v := replay(*onlySeed)
		t.Log("\n" + strings.Join(history, "\n"))
		if v != nil {
			t.Fatalf("seed %d %s", *onlySeed, v)
		}
		return
	}
	seen, failures := map[string]int{}, 0
	for seed := *firstSeed; seed <= *seeds; seed++ {
		w := newWorld(seed, intact)
		if v := w.play(); v != nil {
			t.Errorf("seed %d %s\nreplay: go test -tags simulation ./pkg/sink/internal/simulation -run TestPromises -seed %[1]d -v", seed, v)
			if failures++; failures == 10 {
				t.FailNow()
			}
		}
		for what, times := range w.seen {
			seen[what] += times
		}
	}
	t.Logf("%d seeds: %v", *seeds, seen)
	for _, what := range ingredients {
		if seen[what] == 0 && *seeds-*firstSeed+1 >= defaultSeeds {
			t.Errorf("no history had %q", what)
		}
	}
}

func TestSameSeedSameHistory(t *testing.T) {
	t.Parallel()
	var previous []string
	for seed := uint64(1); seed <= 10; seed++ {
		first, _ := replay(seed)
		second, _ := replay(seed)
		if !slices.Equal(first, second) {
			t.Fatalf("seed %d has two histories:\n%s", seed, cmp.Diff(first, second))
		}
		if slices.Equal(first, previous) {
			t.Fatalf("seed %d has the history of the seed before it", seed)
		}
		previous = first
	}
}

func TestMissingSafeguardIsCaught(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name     string
		sabotage sabotage
		breaks   promise
	}{
		{"no ordering check sets state back", noOrdering, keepsOrder},
		{"no ordering check removes endpoints", noOrdering, keepsHealthy},
		{"no repeats", noRepeats, converges},
		{"no restore", noRestore, keepsHealthy},
	} {
		t.Run(test.name, func(t *testing.T) {
			for seed := uint64(1); seed <= defaultSeeds; seed++ {
				if v := newWorld(seed, test.sabotage).play(); v != nil && v.broken == test.breaks {
					t.Logf("seed %d %s", seed, v)
					if v := newWorld(seed, intact).play(); v != nil {
						t.Errorf("with the safeguard too, seed %d %s", seed, v)
					}
					return
				}
			}
			t.Errorf("no seed broke %q", test.breaks)
		})
	}
}
