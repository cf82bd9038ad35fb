// Command bench measures the bridge on the local stack against its targets, and prints a table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

var (
	allParts = []string{"small", "thousand", "huge"}
	allForms = []string{"workloadentries", "inline"}
)

// bench is the run for one value of the sink's endpoints setting.
type bench struct {
	endpoints string
	table     table
	// These are of 1,000 × 5, and what later steps are compared with.
	thousand firstSync
	resting  usage
}

func main() {
	parts, forms := allParts, allForms
	flag.Func("only", "the parts to run, of "+strings.Join(allParts, ",")+"; huge brings thousand with it", choose(&parts, allParts))
	flag.Func("endpoints", "the sink's settings to measure, of "+strings.Join(allForms, ","), choose(&forms, allForms))
	flag.Parse()
	if err := runAll(parts, forms); err != nil {
		log.Fatal(err)
	}
}

func choose(chosen *[]string, known []string) func(string) error {
	return func(text string) error {
		*chosen = strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
		for _, name := range *chosen {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
			}
		}
		return nil
	}
}

func runAll(parts, forms []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, form := range forms {
		b := bench{endpoints: form}
		err := b.run(ctx, parts)
		fmt.Printf("\nendpoints: %s, on %s/%s with %d cores\n\n", form, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
		b.table.print()
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) run(ctx context.Context, parts []string) error {
	// Each step gets a stack of its own.
	steps := map[string][]func(context.Context, *rig) error{
		"small":    {b.small},
		"thousand": {b.thousandServices, b.plainWriters},
		"huge":     {b.huge},
	}
	if slices.Contains(parts, "huge") {
		parts = append(slices.Clone(parts), "thousand")
	}
	for _, part := range allParts {
		if !slices.Contains(parts, part) {
			continue
		}
		for _, step := range steps[part] {
			if err := withRig(ctx, b.endpoints, step); err != nil {
				return fmt.Errorf("%s: %w", part, err)
			}
		}
	}
	return nil
}
