// Package sink keeps Istio's ServiceEntries and WorkloadEntries equal to what the events of ConsulSources say.
//
// Run is the program that does so for one IstioSink, NewController runs that program for each, and Preview shows
// what it would write. An event passes the receiver, the catalog, the desired state and the output, in that order.
package sink

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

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

const readyPoll = 20 * time.Millisecond

// await polls until a condition holds. It is false if the context ends first.
func await(ctx context.Context, period time.Duration, holds func() bool) bool {
	return wait.PollUntilContextCancel(ctx, period, true, func(context.Context) (bool, error) { return holds(), nil }) == nil
}
