// Package program is what the programs share: how they start, what they serve, and the variables that the controller gives
// to the adapter and the sink.
package program

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

// CollectSooner trades a little CPU time for a quarter less memory, unless GOGC says otherwise. Most of what the adapter and
// the sink hold is a catalog at rest, and the stacks of its watches, which Go's default would leave room for twice.
func CollectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// Main runs the work of a program until it is told to stop. The description is for --help.
func Main(component, description string, work func(context.Context) error) {
	AddFlags(description)
	flag.Parse()
	// Knative's signals.NewContext is of a type of its own, so each context derived from it would cost a goroutine.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	if err := withTelemetry(ctx, component, work); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", component, err)
		os.Exit(1)
	}
}
