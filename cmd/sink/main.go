// Command sink receives the events of ConsulSources and writes Istio's objects, for one IstioSink.
package main

import (
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
)

const description = `The sink receives the events of ConsulSources, and keeps Istio's ServiceEntries and WorkloadEntries in sync with them.
The controller runs one for each IstioSink, so create an IstioSink instead of starting this program yourself.
For its settings, run: kubectl explain istiosink.spec`

func main() {
	program.CollectSooner()
	program.Main("sink", description, sink.Run)
}
