package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/consul/api"
)

// readConsul gives the catalogs of the sources that can be read from here.
func (e *explainer) readConsul(ctx context.Context, feeding []*source, service string) (catalogs []catalog) {
	for _, s := range feeding {
		read, err := e.readSource(ctx, s, service)
		if err != nil {
			e.note("The Consul of %s can't be read from here, so its instances are not compared: %v", e.nameOf(s.Namespace, s.Name), hint(err))
			continue
		}
		catalogs = append(catalogs, read)
	}
	return catalogs
}

func (e *explainer) readSource(ctx context.Context, original *source, service string) (catalog, error) {
	s := original.DeepCopy()
	spec := &s.Spec.Consul
	if address := os.Getenv(api.HTTPAddrEnvName); address != "" {
		setAddresses(spec, address)
	}
	// Another address may be that of another datacenter's agent.
	spec.Datacenter = cmp.Or(spec.Datacenter, s.Status.Datacenter)
	e.edits.apply(s)
	reader, err := e.access.newAdapter(s, func(name, key string) ([]byte, error) {
		secret, err := e.Secrets.Get(ctx, s.Namespace, name)
		if err != nil {
			return nil, err
		}
		if len(secret.Data[key]) == 0 {
			return nil, fmt.Errorf("the Secret %q has no entry %q", name, key)
		}
		return secret.Data[key], nil
	}, nil)
	if err != nil {
		return catalog{}, err
	}
	if own := original.Spec.Consul.AllAddresses(); !slices.Equal(spec.AllAddresses(), own) {
		e.note("The Consul of %s was looked for at %s, in place of %s.", e.nameOf(s.Namespace, s.Name), reader.Status().Address, join(own))
	}
	read, err := reader.Read(ctx, service)
	return catalog{fullName(s), read}, err
}
