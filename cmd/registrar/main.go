// Command registrar registers the pods of ServiceClaims in Consul, for one ConsulRegistrar.
package main

import (
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/registrar"
)

const description = `The registrar registers the pods of ServiceClaims in Consul, and keeps their health there up to date.

The controller runs one for each ConsulRegistrar, so create a ConsulRegistrar instead of starting this program yourself.
For its settings, run: kubectl explain consulregistrar.spec`

func main() {
	program.Main("registrar", description, registrar.Run)
}
