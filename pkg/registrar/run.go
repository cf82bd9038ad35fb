// Package registrar registers the pods of ServiceClaims in Consul.
//
// It is level-triggered, and stores nothing. Whenever the plan, a pod or its node in Consul changes, a pass works out
// the instances that are wanted, reads those that Consul has, and writes the difference.
package registrar

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/plan"
)

// Run runs the registrar that the variables describe, until the context ends.
func Run(ctx context.Context) error {
	self := program.PodFromEnv()
	var settings plan.Settings
	if err := json.Unmarshal([]byte(os.Getenv(program.EnvRegistrar)), &settings); err != nil {
		return fmt.Errorf("%s: %w", program.EnvRegistrar, err)
	}
	config, err := consul.NewConfig(settings.Consul, consul.MountedSecret, consul.BearerToken(os.Getenv(program.EnvLoginToken)))
	if err != nil {
		return err
	}
	config.Errors = consulErrorsMetric
	restConfig, err := program.RESTConfig()
	if err != nil {
		return err
	}
	core, err := coreclient.NewForConfig(restConfig)
	if err != nil {
		return fmt.Errorf("making the API client: %w", err)
	}
	elector, err := self.Elector(restConfig, self.PodName, func(annotations map[string]string) lease.Session {
		return newSession(self, settings, config, core, annotations)
	})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	running := elector.Go(ctx, group)
	group.Go(func() error { return program.ServeProbes(running, elector.Live, elector.Ready) })
	return group.Wait()
}
