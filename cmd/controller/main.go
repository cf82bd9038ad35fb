// Command controller runs an adapter for each ConsulSource, and a sink for each IstioSink.
package main

import (
	"log"

	"knative.dev/pkg/injection"
	"knative.dev/pkg/signals"

	"github.com/eventingconsul/eventing-consul/internal/controller"
	"github.com/eventingconsul/eventing-consul/internal/version"
)

func main() {
	version.AddFlag()
	config := injection.ParseAndGetRESTConfigOrDie()
	if err := controller.Run(signals.NewContext(), config); err != nil {
		log.Fatal(err)
	}
}
