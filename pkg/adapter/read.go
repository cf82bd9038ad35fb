package adapter

import (
	"context"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/watch"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Catalog is what a source sees at one reading.
type Catalog struct {
	Origin events.Origin
	// Services are by lower-cased name.
	Services map[string]Service
}

// Service is one listed service.
type Service struct {
	// Query is the name of the prepared query whose results these are, if they are.
	Query     string
	Instances []events.Instance
	// Oversized counts the instances that are too big for an event.
	Oversized int
	// Unselected are the instances that the source leaves out. They are read only where one service was asked for.
	Unselected []events.Instance
	// Err is why its instances can't be seen, which is not to say that it has none.
	Err error
}

// Read reads the selected services and prepared queries once, by the rules that Run follows. Where only isn't empty, it reads the service
// of that lower-cased name alone, selected or not.
func (a *Adapter) Read(ctx context.Context, only string) (Catalog, error) {
	return a.read(ctx, only, func(int, int) {})
}

// ReadAll is Read for all services. It calls progress after each, from one goroutine at a time.
func (a *Adapter) ReadAll(ctx context.Context, progress func(done, total int)) (Catalog, error) {
	return a.read(ctx, "", progress)
}

func (a *Adapter) read(ctx context.Context, only string, progress func(done, total int)) (Catalog, error) {
	origin, services, err := watch.Read(ctx, a.consul, a.config.Watches, only, progress)
	if err != nil {
		return Catalog{}, err
	}
	catalog := Catalog{Origin: origin, Services: make(map[string]Service, len(services))}
	for name, service := range services {
		catalog.Services[name] = Service(service)
	}
	return catalog, nil
}
