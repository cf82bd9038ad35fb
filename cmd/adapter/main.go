// Command adapter sends the changes of one Consul datacenter to K_SINK as CloudEvents.
package main

import (
	"os"
	"runtime"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/adapter"
)

func main() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // The work comes in crumbs, and waking a second thread costs more than most of them.
	}
	program.CollectSooner()
	program.Main("adapter", adapter.Run)
}
