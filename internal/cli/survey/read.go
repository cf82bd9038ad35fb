// Package survey reads Consul once as an adapter would, and works out what a sink would make of it.
package survey

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/internal/adapter/watch"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const readsAtOnce = 16

// Catalog is what one source sees.
type Catalog struct {
	// Source is the source's namespace/name.
	Source   string
	Origin   events.Origin
	Services map[string]Service
}

// Service is one listed service.
type Service struct {
	Instances []events.Instance
	Oversized int
	// Unselected are the instances that the source leaves out. They are read only where one service was asked for.
	Unselected []events.Instance
	// Fault is why its instances can't be seen, which is not to say that it has none.
	Fault error
}

// ErrHidden is the fault of a service whose instances the token may not see.
var ErrHidden = &consul.Fault{Reason: consul.ReasonInstancesHidden, Message: "it is listed, but shows no instance: the token lacks node:read"}

// Read reads the services that a source selects, or only the one named.
func Read(ctx context.Context, config consul.Config, source *sources.ConsulSource, only string) (Catalog, error) {
	conn, err := consul.Connect(ctx, config)
	if err != nil {
		return Catalog{}, err
	}
	defer conn.Close()
	listed, err := conn.Services(ctx, consul.Query{})
	if err != nil {
		return Catalog{}, err
	}
	spec := source.Spec.WithDefaults().Services
	r := reader{conn: conn, selection: watch.Select(spec), withUnselected: only != ""}
	catalog := Catalog{Source: source.Namespace + "/" + source.Name, Origin: conn.Origin, Services: map[string]Service{}}

	var mu sync.Mutex
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for name, entry := range listed.Value {
		selected := *spec.Enabled && r.selection.HasService(name, entry)
		if wanted := name == only || only == "" && selected; !wanted {
			continue
		}
		group.Go(func() error {
			service, err := r.service(reading, entry.Spelling, selected)
			if consul.ReasonOf(err) == consul.ReasonUnreadable {
				service.Fault, err = err, nil
			}
			mu.Lock()
			defer mu.Unlock()
			catalog.Services[name] = service
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Catalog{}, err
	}
	return catalog, r.forgetDeparted(ctx, catalog)
}

type reader struct {
	conn           *consul.Conn
	selection      watch.Selection
	withUnselected bool
}

func (r reader) service(ctx context.Context, spelling string, selected bool) (Service, error) {
	if len(spelling) > events.MaxNameBytes {
		return Service{}, &consul.Fault{Reason: consul.ReasonUnreadable, Message: fmt.Sprintf("its name has over %d bytes", events.MaxNameBytes)}
	}
	filtered, err := r.conn.Instances(ctx, spelling, consul.Query{Filter: r.selection.Filter})
	all := filtered
	if err == nil && r.selection.Filter != "" && (len(filtered.Value) == 0 || r.withUnselected) {
		all, err = r.conn.Instances(ctx, spelling, consul.Query{})
	}
	if err != nil {
		return Service{}, err
	}
	if len(all.Value) == 0 {
		return Service{Fault: ErrHidden}, nil
	}
	var service Service
	if selected {
		service.Instances, service.Oversized = r.selection.Instances(slices.Clone(filtered.Value))
	}
	if r.withUnselected {
		service.Unselected = slices.DeleteFunc(all.Value, func(instance events.Instance) bool {
			_, found := slices.BinarySearchFunc(service.Instances, instance, events.CompareInstances)
			return found
		})
	}
	return service, nil
}

// forgetDeparted tells a service that left during the survey from one that is hidden. Only the list can.
func (r reader) forgetDeparted(ctx context.Context, catalog Catalog) error {
	listed, err := r.conn.Services(ctx, consul.Query{})
	if err != nil {
		return err
	}
	for name, service := range catalog.Services {
		if _, still := listed.Value[name]; !still && service.Fault != nil {
			delete(catalog.Services, name)
		}
	}
	return nil
}
