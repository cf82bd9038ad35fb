package kubernetes

import (
	"fmt"
	"testing"
	"time"
)

func TestBurstsLeaveGaps(t *testing.T) {
	const istiodQuiet = 100 * time.Millisecond
	for _, test := range []struct {
		name         string
		every        time.Duration
		services     int
		longestBurst time.Duration
	}{
		{"steady churn", 50 * time.Millisecond, 1, 110 * time.Millisecond},
		{"a backlog", 10 * time.Millisecond, 20, longBurst},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			var began, last time.Time
			var longest time.Duration
			gaps := -1
			f.admit = func(Write) error {
				if f.now.Sub(last) > istiodQuiet {
					began, gaps = f.now, gaps+1
				}
				last, longest = f.now, max(longest, f.now.Sub(began))
				return nil
			}
			for round := range 10 * time.Second / test.every {
				for i := range test.services {
					f.give(fmt.Sprint(i), entry(fmt.Sprint(i), fmt.Sprint(round)))
				}
				if wrote := f.run(test.every); round == 0 && wrote == "" {
					t.Error("the first change wasn't written at once")
				}
			}
			if f.run(time.Second); gaps < 2 || f.Pending() != 0 {
				t.Errorf("%d gaps, and %d writes pending", gaps, f.Pending())
			}
			if longest < test.longestBurst/3 || longest > test.longestBurst {
				t.Errorf("the longest burst lasted %s, want up to %s and not far less", longest, test.longestBurst)
			}
		})
	}
}

func TestSlowAnswersDoNotProlongABurst(t *testing.T) {
	f := newFixture(t)
	began := f.now
	var unanswered []Write
	var starts []time.Duration
	for i := 0; f.now.Sub(began) < 2*shortBurst; i++ {
		f.give(fmt.Sprint(i), entry(fmt.Sprint(i), "1"))
		for _, write := range f.take() {
			unanswered, starts = append(unanswered, write), append(starts, f.now.Sub(began))
		}
		// One write is always under way.
		if len(unanswered) > 1 {
			f.answer(unanswered[0])
			unanswered = unanswered[1:]
		}
		f.now = f.now.Add(20 * time.Millisecond)
	}
	if got, want := fmt.Sprint(starts), "[0s 20ms 40ms 60ms 80ms]"; got != want {
		t.Errorf("writes began at %s, want %s", got, want)
	}
	for _, write := range unanswered {
		f.answer(write)
	}
	f.expect(time.Second, "create 5, create 6, create 7, create 8, create 9")
}

func TestGapsGrowWithIstiodsWork(t *testing.T) {
	start := time.Unix(1000, 0)
	for _, test := range []struct {
		neighbours, writes int
		want               time.Duration
	}{
		{0, 10, 125 * time.Millisecond},
		{6000, 10, 275 * time.Millisecond},
		{6000, 1000, 725 * time.Millisecond},
	} {
		var p pacer
		for range test.writes {
			p.start(start, false)
			p.answered(start, start, test.neighbours)
		}
		if opens := p.opens(start.Add(shortBurst)); opens.Sub(start) != test.want {
			t.Errorf("%d writes among %d objects: a gap of %s, want %s", test.writes, test.neighbours, opens.Sub(start), test.want)
		}
	}

	f := newFixture(t)
	for i := range 6000 {
		theirs := entry(fmt.Sprint(i), "1")
		theirs.Labels = nil
		f.see(theirs)
	}
	f.want(entry("a", "1"))
	f.run(time.Second)
	f.want(entry("a", "2"))
	f.answer(f.take()[0])
	f.want(entry("a", "3"))
	if opens := f.pacer.opens(f.now.Add(shortBurst)); opens.Sub(f.now).Round(time.Millisecond) != 140*time.Millisecond {
		t.Errorf("a change among the 6000 objects of a namespace: a gap of %s, want 140ms", opens.Sub(f.now))
	}
}

func TestABurstAfterAGapEndsSooner(t *testing.T) {
	var p pacer
	write := func(at time.Time) {
		p.start(at, false)
		p.answered(at, at, 0)
	}
	start := time.Unix(1000, 0)
	write(start)
	if later := start.Add(2 * steadyBurst); p.opens(later) != later {
		t.Error("a burst after a quiet spell took no further change")
	}
	second := p.opens(start.Add(shortBurst))
	write(second)
	if got := p.opens(second.Add(steadyBurst)).Sub(second); got != gap {
		t.Errorf("the burst after the gap lets the next write go after %s, want a whole gap", got)
	}
}

func TestAServiceWithNothingToWriteIsNoBacklog(t *testing.T) {
	f := newFixture(t)
	f.want(entry("a", "1"))
	f.Queue.Add("idle")
	for _, write := range f.take() {
		f.answer(write)
	}
	f.now = f.now.Add(shortBurst)
	if wait, _ := f.Opens(); wait != gap-shortBurst {
		t.Errorf("the next turn waits %v, and not for the rest of the gap", wait)
	}
}
