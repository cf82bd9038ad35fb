package pod

import (
	"context"
	"flag"
	"fmt"
	"os"

	"knative.dev/pkg/signals"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	"github.com/eventingconsul/eventing-consul/internal/version"
)

// Main runs the work of a program until it is told to stop.
func Main(component string, work func(context.Context) error) {
	version.AddFlag()
	flag.Parse()
	if err := telemetry.Run(signals.NewContext(), component, work); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", component, err)
		os.Exit(1)
	}
}
