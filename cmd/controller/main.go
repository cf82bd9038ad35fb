// Command controller runs the pods of each ConsulSource, IstioSink and ConsulRegistrar, and judges ServiceClaims.
package main

import (
	"log"

	"knative.dev/pkg/injection"
	"knative.dev/pkg/signals"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

const description = `The controller runs the pods of each ConsulSource, IstioSink and ConsulRegistrar, and accepts or refuses ServiceClaims.
It is configured by environment variables. These are the main ones:

  ADAPTER_IMAGE               The image of the adapters' pods.
  SINK_IMAGE                  The image of the sinks' pods.
  REGISTRAR_IMAGE             The image of the registrars' pods.
  SYSTEM_NAMESPACE            The controller's own namespace, which has its ConfigMaps.
  KNATIVE_EVENTING_NAMESPACE  The namespace of Knative Eventing, which has its feature flags and trust bundles.
  ISTIO_NAMESPACE             The namespace of istiod, which has the mesh config. The default is istio-system.`

func main() {
	program.AddFlags(description)
	config := injection.ParseAndGetRESTConfigOrDie()
	if err := run(signals.NewContext(), config); err != nil {
		log.Fatal(err)
	}
}
