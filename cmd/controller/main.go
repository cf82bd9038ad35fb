// Command controller runs an adapter for each ConsulSource and a sink for each IstioSink, and judges ServiceClaims.
package main

import (
	"log"

	"knative.dev/pkg/injection"
	"knative.dev/pkg/signals"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

func main() {
	program.AddVersionFlag()
	config := injection.ParseAndGetRESTConfigOrDie()
	if err := run(signals.NewContext(), config); err != nil {
		log.Fatal(err)
	}
}
