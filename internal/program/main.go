// Package program is what the programs share: how they start, what they serve, and the variables that the controller gives
// to the adapter and the sink.
package program

import (
	"context"
	"flag"
	"fmt"
	"os"

	"knative.dev/pkg/signals"
)

// Main runs the work of a program until it is told to stop.
func Main(component string, work func(context.Context) error) {
	AddVersionFlag()
	flag.Parse()
	if err := withTelemetry(signals.NewContext(), component, work); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", component, err)
		os.Exit(1)
	}
}
