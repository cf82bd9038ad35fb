// Command adapter sends the changes of one Consul datacenter to K_SINK as CloudEvents.
package main

import (
	"os"
	"runtime"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
)

const description = `The adapter watches one Consul datacenter and sends its changes as CloudEvents. The controller runs one for each
ConsulSource. It also runs without a cluster, configured by environment variables. These are the main ones:

  K_SINK              The URL to send events to. Required.
  CONSUL_HTTP_ADDR    Consul's address. CONSUL_HTTP_TOKEN, CONSUL_CACERT and the like work as in Consul's CLI.
  CONSUL_SOURCE_SPEC  What to watch, as in a ConsulSource's spec, such as {keys: [{prefix: app/}]}.
  SIGNING_KEYS_DIR    A directory in which each file is a signing key. An IstioSink refuses unsigned events.

Example:
  K_SINK=http://127.0.0.1:8080 CONSUL_HTTP_ADDR=127.0.0.1:8500 adapter`

func main() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // The work comes in crumbs, and waking a second thread costs more than most of them.
	}
	program.CollectSooner()
	program.Main("adapter", description, adapter.Run)
}
