// Package sink keeps Istio's ServiceEntries and WorkloadEntries equal to what the events of ConsulSources say.
//
// Run is the program that does so for one IstioSink, NewController runs that program for each, and Preview shows
// what it would write. An event passes the receiver, the catalog, the desired state and the output, in that order.
package sink

import (
	"context"
	"fmt"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// Run runs a sink's pod until the context ends.
func Run(ctx context.Context) error {
	self := program.PodFromEnv()
	if self.Namespace == "" || self.Name == "" || self.Lease == "" {
		return fmt.Errorf("%s, %s and %s must be set: the controller runs a sink for each IstioSink", program.EnvNamespace, program.EnvName, program.EnvLease)
	}
	config, err := program.RESTConfig()
	if err != nil {
		return err
	}
	p, err := newProcess(ctx, config, self)
	if err != nil {
		return err
	}
	return p.run(ctx)
}
