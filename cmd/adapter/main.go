// Command adapter sends the changes of one Consul datacenter to K_SINK as CloudEvents.
package main

import (
	"github.com/eventingconsul/eventing-consul/internal/adapter"
	"github.com/eventingconsul/eventing-consul/internal/pod"
)

func main() {
	pod.Main("adapter", adapter.Run)
}
