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

// bench carries from one part to the next the figures that later ones are compared with.
type bench struct {
	table table
	// thousand is the first sync of 1,000 × 5.
	thousand firstSync
}

func main() {
	only := flag.String("only", "small,thousand,huge", "the parts to run; huge is compared with thousand")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var b bench
	err := b.run(ctx, strings.Split(*only, ","))
	stop()
	fmt.Printf("\n%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	b.table.print()
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context, only []string) error {
	for _, part := range []struct {
		name string
		// Each step gets a stack of its own.
		steps []func(context.Context, *rig) error
	}{
		{"small", []func(context.Context, *rig) error{b.small}},
		{"thousand", []func(context.Context, *rig) error{b.thousandServices, b.plainWriters}},
		{"huge", []func(context.Context, *rig) error{b.huge}},
	} {
		if !slices.Contains(only, part.name) {
			continue
		}
		for _, step := range part.steps {
			if err := withRig(ctx, step); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}
