package adapter

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/delivery"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Run runs the adapter that the variables describe, until the context ends.
// With no Lease to hold, it needs no cluster and serves no probes.
func Run(ctx context.Context) error {
	self := program.PodFromEnv()
	configured, err := fromEnv(self)
	if err != nil {
		return err
	}
	pod := &candidate{config: configured.config, consul: configured.consul, revision: self.Revision, release: os.Getenv(program.EnvRelease)}
	if self.Lease == "" {
		pod.begin(ctx, nil).Run(ctx)
		return nil
	}
	restConfig, err := program.RESTConfig()
	if err != nil {
		return err
	}
	elector, err := self.Elector(restConfig, self.PodName, func(annotations map[string]string) lease.Session { return pod.begin(ctx, annotations) })
	if err != nil {
		return err
	}
	elector.Prepare = func(ctx context.Context, ready func()) { pod.prepare(ctx, elector.Annotations(), ready) }
	group, ctx := errgroup.WithContext(ctx)
	running := elector.Go(ctx, group)
	group.Go(func() error { return program.ServeProbes(running, elector.Live, elector.Ready) })
	return group.Wait()
}

func fromEnv(self program.Pod) (*Adapter, error) {
	config := Config{Secrets: mountedSecret, Source: events.Source(cmp.Or(self.Namespace, "default"), cmp.Or(self.Name, "consul"))}
	config.BearerTokenFile = os.Getenv(program.EnvLoginToken)
	if err := yaml.UnmarshalStrict([]byte(os.Getenv(program.EnvWatches)), &config.Watches); err != nil {
		return nil, fmt.Errorf("%s: %w", program.EnvWatches, err)
	}
	if err := config.Watches.WithDefaults().Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", program.EnvWatches, err)
	}
	sender, err := delivery.FromEnv()
	if err != nil {
		return nil, err
	}
	config.Send = sender.Send
	config.Destination = sender.Destination
	if folder := os.Getenv(program.EnvSigningKeys); folder != "" {
		config.Keys = (&program.KeyFolder{Path: folder}).Keys
	}
	return New(config)
}

func mountedSecret(name, key string) Credential { return Credential(consul.MountedSecret(name, key)) }
