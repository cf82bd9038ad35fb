// Command sink receives the events of ConsulSources and writes Istio's objects, for one IstioSink.
package main

import (
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
)

func main() {
	program.CollectSooner()
	program.Main("sink", sink.Run)
}
