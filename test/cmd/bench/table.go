package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

// table has a row for each piece of work, and a column for each setting.
type table struct {
	broker        string
	rows, columns []string
	cells         map[[2]string]string
}

// column fills one of a table's.
type column struct {
	table *table
	name  string
}

func (t *table) addColumn(name string) column {
	t.columns = append(t.columns, name)
	return column{t, name}
}

// add records a figure beside its target.
func (c column) add(work, figure, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	c.note(work, fmt.Sprintf("%s (%s: %s)", figure, target, verdict))
}

// note records a figure that has no target.
func (c column) note(work, figure string) {
	log.Printf("%s, %s: %s", c.name, work, figure)
	if !slices.Contains(c.table.rows, work) {
		c.table.rows = append(c.table.rows, work)
	}
	c.table.cells[[2]string{work, c.name}] = figure
}

// addTimes records a latency as a multiple of the floor.
func (c column) addTimes(work, statistic string, got, floor time.Duration, limit float64) {
	ratio := float64(got) / float64(floor)
	c.add(work, fmt.Sprintf("%s %d ms, %.2f × the floor of %d ms", statistic, got.Milliseconds(), ratio, floor.Milliseconds()),
		fmt.Sprintf("≤ %g ×", limit), ratio <= limit)
}

func (t *table) print() {
	fmt.Printf("| Work | %s |\n|---|%s\n", strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
	for _, work := range t.rows {
		fmt.Print("| ", work)
		for _, name := range t.columns {
			fmt.Print(" | ", t.cells[[2]string{work, name}])
		}
		fmt.Println(" |")
	}
}

func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}
