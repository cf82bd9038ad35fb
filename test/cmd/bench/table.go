package main

import (
	"fmt"
	"log"
	"slices"
	"time"
)

type table struct{ rows []string }

// add records a figure beside its target.
func (t *table) add(work, figure, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	t.row(work, figure, target, verdict)
}

// note records a figure that has no target.
func (t *table) note(work, figure string) { t.row(work, figure, "", "") }

func (t *table) row(work, figure, target, verdict string) {
	row := fmt.Sprintf("| %s | %s | %s | %s |", work, figure, target, verdict)
	log.Print(row)
	t.rows = append(t.rows, row)
}

// addTimes records a latency as a multiple of the floor.
func (t *table) addTimes(work, statistic string, got, floor time.Duration, limit float64) {
	ratio := float64(got) / float64(floor)
	t.add(work, fmt.Sprintf("%s %d ms, %.2f × the floor of %d ms", statistic, got.Milliseconds(), ratio, floor.Milliseconds()),
		fmt.Sprintf("≤ %g ×", limit), ratio <= limit)
}

func (t *table) print() {
	fmt.Println("| Work | Figure | Target | |\n|---|---|---|---|")
	for _, row := range t.rows {
		fmt.Println(row)
	}
}

func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}
