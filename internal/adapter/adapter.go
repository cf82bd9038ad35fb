// Package adapter turns Consul's watches into CloudEvents. It knows nothing of Istio.
package adapter

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/internal/adapter/delivery"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/pod"
	"github.com/eventingconsul/eventing-consul/internal/serve"
	"github.com/eventingconsul/eventing-consul/internal/signing"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Run runs an adapter until the context ends. With no Lease to hold, it needs no cluster and serves no probes.
func Run(ctx context.Context) error {
	self := pod.FromEnv()
	config, err := configFromEnv(self)
	if err != nil {
		return err
	}
	if self.Lease == "" {
		newTerm(config, "", nil).Run(ctx)
		return nil
	}
	restConfig, err := pod.RESTConfig()
	if err != nil {
		return err
	}
	elector, err := self.Elector(restConfig, self.PodName, func(annotations map[string]string) lease.Term {
		return newTerm(config, self.Revision, annotations)
	})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return elector.Run(ctx) })
	group.Go(func() error { return serve.Probes(ctx, elector.Live, elector.Ready) })
	return group.Wait()
}

func configFromEnv(self pod.Self) (Config, error) {
	var watches sources.Watches
	if err := yaml.UnmarshalStrict([]byte(os.Getenv(pod.EnvWatches)), &watches); err != nil {
		return Config{}, fmt.Errorf("%s: %w", pod.EnvWatches, err)
	}
	watches = watches.WithDefaults()
	if err := watches.Check(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", pod.EnvWatches, err)
	}
	consulConfig, err := consul.NewConfig(watches.Consul, mountedSecret)
	if err != nil {
		return Config{}, err
	}
	sender, err := delivery.FromEnv()
	if err != nil {
		return Config{}, err
	}
	config := Config{
		Consul: consulConfig, Watches: watches, Send: sender.Send,
		Source: events.Source(cmp.Or(self.Namespace, "default"), cmp.Or(self.Name, "consul")),
		Keys:   func() (events.Keys, error) { return nil, nil },
	}
	if folder := os.Getenv(pod.EnvSigningKeys); folder != "" {
		config.Keys = (&signing.Folder{Path: folder}).Keys
	}
	return config, nil
}

func mountedSecret(name, key string) consul.Credential {
	return consul.Credential{
		File:   filepath.Join(os.Getenv(pod.EnvSecrets), name, key),
		Origin: fmt.Sprintf("the entry %q of the Secret %q", key, name),
	}
}
