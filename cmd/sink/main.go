// Command sink receives the events of ConsulSources and writes Istio's objects, for one IstioSink.
package main

import (
	"github.com/eventingconsul/eventing-consul/internal/pod"
	"github.com/eventingconsul/eventing-consul/internal/sink"
)

func main() {
	pod.Main("sink", sink.Run)
}
