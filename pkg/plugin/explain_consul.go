package plugin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/consul/api"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
)

// consulReader reads Consul from this machine, as the sources in the cluster would.
type consulReader struct{ *explainer }

// readFor gives the catalogs of the sources that can be read from here. They hold the service,
// and those that its objects depend on.
func (r consulReader) readFor(ctx context.Context, feeding []*source, m *mesh) []catalog {
	var catalogs []catalog
	byName := map[string]*source{}
	for _, s := range feeding {
		byName[fullName(s)] = s
		catalogs = append(catalogs, catalog{Source: fullName(s), Catalog: adapter.Catalog{Services: map[string]adapter.Service{}}})
	}
	read := sets.New[string]()
	for unread := []string{m.service}; len(unread) > 0; {
		var readable []catalog
		for _, c := range catalogs {
			s := byName[c.Source]
			if err := r.readServices(ctx, s, unread, m.service, &c); err != nil {
				r.doubt("Consul can't be read from this machine for ConsulSource %s, so its instances are not compared: %v", r.nameOf(s.Namespace, s.Name), hint(err))
				continue
			}
			readable = append(readable, c)
		}
		catalogs = readable
		comparison, err := m.preview([]*mesh{m}, catalogs)
		if err != nil {
			break // compare reports it.
		}
		unread = sets.List(sets.New(comparison.Planned[m.service].Follows...).Difference(read.Insert(unread...)))
	}
	return catalogs
}

// readServices fails where a service other than the one asked about is hidden, since what depends on it can't be judged.
func (r consulReader) readServices(ctx context.Context, s *source, services []string, asked string, into *catalog) error {
	for _, name := range services {
		read, err := r.readSource(ctx, s, name)
		if err != nil {
			return err
		}
		if err := read.Services[name].Err; err != nil && name != asked {
			return fmt.Errorf("%q depends on %q: %w", asked, clip(name), err)
		}
		into.Origin = read.Origin
		maps.Copy(into.Services, read.Services)
	}
	return nil
}

func (r consulReader) readSource(ctx context.Context, s *source, service string) (adapter.Catalog, error) {
	reader, err := r.readerOf(ctx, s)
	if err != nil {
		return adapter.Catalog{}, err
	}
	return reader.Read(ctx, service)
}

func (r consulReader) readAll(ctx context.Context, s *source, progress func(done, total int)) (adapter.Catalog, error) {
	reader, err := r.readerOf(ctx, s)
	if err != nil {
		return adapter.Catalog{}, err
	}
	return reader.ReadAll(ctx, progress)
}

func (r consulReader) readerOf(ctx context.Context, original *source) (*adapter.Adapter, error) {
	s := original.DeepCopy()
	spec := &s.Spec.Consul
	if address := os.Getenv(api.HTTPAddrEnvName); address != "" {
		setAddresses(spec, address)
	}
	// Another address may be that of another datacenter's agent.
	spec.Datacenter = cmp.Or(spec.Datacenter, s.Status.Datacenter)
	r.edits.apply(s)
	reader, err := r.access.newAdapter(s, secretsOf(ctx, r.Cluster, s.Namespace), nil)
	if err != nil {
		return nil, err
	}
	if own := original.Spec.Consul.AllAddresses(); !slices.Equal(spec.AllAddresses(), own) {
		r.note("For ConsulSource %s, this command used the Consul address %s instead of %s.", r.nameOf(s.Namespace, s.Name), reader.Status().Address, join(own))
	}
	return reader, nil
}
