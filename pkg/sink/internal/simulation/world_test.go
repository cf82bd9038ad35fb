//go:build simulation

package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	resync      = 30 * time.Second
	gracePeriod = 5 * time.Second
	holdTimeout = 40 * time.Second
	// leaseRenewal is how often the sequence floor and the checkpoint are saved.
	leaseRenewal  = 2 * time.Second
	leaseDuration = 10 * time.Second
)

var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// sabotage takes one safeguard out, from outside the product, to show that the simulation notices.
type sabotage int

const (
	intact sabotage = iota
	noOrdering
	noRepeats
	noRestore
)

// world is one seed's history. It runs on one goroutine, and takes all its chances from random.
type world struct {
	profile
	sabotage sabotage
	random   *rand.Rand
	elapsed  time.Duration
	agenda   []appointment
	// faulty is true while things go wrong.
	faulty    bool
	faultsEnd time.Duration

	datacenters []*datacenter
	broker      broker
	api         apiServer
	sink        sinkPod
	judge       judge

	recording bool
	history   []string
	seen      map[string]int
	violation *violation
}

type appointment struct {
	at time.Duration
	do func()
}

func (w *world) after(delay time.Duration, do func()) {
	at := w.elapsed + max(delay, 0)
	// The agenda is sorted with the soonest last. Of two at one time, the first made goes first.
	place, _ := slices.BinarySearchFunc(w.agenda, at, func(a appointment, at time.Duration) int { return int(at - a.at) })
	w.agenda = slices.Insert(w.agenda, place, appointment{at, do})
}

// every repeats something for as long as it returns true.
func (w *world) every(period time.Duration, do func() bool) {
	w.after(period, func() {
		if do() {
			w.every(period, do)
		}
	})
}

func (w *world) runFor(span time.Duration) {
	end := w.elapsed + span
	for w.violation == nil && len(w.agenda) > 0 && w.agenda[len(w.agenda)-1].at <= end {
		next := w.agenda[len(w.agenda)-1]
		w.agenda, w.elapsed = w.agenda[:len(w.agenda)-1], next.at
		next.do()
	}
	w.elapsed = end
}

// alarm wakes a process once at the earliest time that it asked for.
type alarm struct {
	at  time.Duration
	set bool
}

func (w *world) setAlarm(a *alarm, delay time.Duration, wake func()) {
	if delay <= 0 {
		w.fail(hotLoop, "a process with nothing to do asks to be woken at once")
	}
	at := w.elapsed + delay
	if a.set && a.at <= at {
		return
	}
	*a = alarm{at, true}
	w.after(delay, func() {
		if a.set && a.at == at {
			a.set = false
			wake()
		}
	})
}

func (w *world) chance(probability float64) bool { return w.random.Float64() < probability }

// mishap is a chance that never comes while all is well.
func (w *world) mishap(probability float64) bool { return w.faulty && w.chance(probability) }

func (w *world) upTo(longest time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(longest) + 1))
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// note counts what happened, and adds it to the history.
func (w *world) note(what string, details ...any) {
	w.seen[what]++
	if w.recording {
		w.history = append(w.history, fmt.Sprintf("%9.4fs %s %v", w.elapsed.Seconds(), what, details))
	}
}

func (w *world) fail(broken promise, format string, args ...any) {
	if w.violation == nil {
		w.violation = &violation{broken, fmt.Sprintf("at %s: ", w.elapsed) + fmt.Sprintf(format, args...)}
	}
}
