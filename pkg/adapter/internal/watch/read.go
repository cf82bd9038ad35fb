package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Service is one service, as it was at one reading.
type Service struct {
	Query     string
	Instances []events.Instance
	Oversized int
	// Unselected are the instances that the source leaves out. They are read only where one service was asked for.
	Unselected []events.Instance
	// Err is why its instances can't be seen, which is not to say that it has none.
	Err error
}

// Read reads once the services that a watcher would follow, or only the one named. It reads as a watcher's first pass does.
func Read(ctx context.Context, config consul.Config, watches sources.Watches, only string, progress func(done, total int)) (events.Origin, map[string]Service, error) {
	client := consul.NewClient(config)
	defer client.Close(ctx)
	if err := client.Connect(ctx); err != nil {
		return events.Origin{}, nil, err
	}
	list, err := client.Services(ctx, consul.Query{})
	if err != nil {
		return events.Origin{}, nil, err
	}
	selection, services := Select(watches.Services), map[string]Service{}
	var mu sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	isSelected := func(name string) bool {
		return *watches.Services.Enabled && selection.HasService(name, list.Value[name])
	}
	wanted := slices.DeleteFunc(slices.Collect(maps.Keys(list.Value)), func(name string) bool { return name != only && (only != "" || !isSelected(name)) })
	for _, name := range wanted {
		group.Go(func() error {
			service, err := readOnce(groupCtx, oneReading{client, name, list.Value[name].Spelling}, selection, isSelected(name), only != "")
			if reason := consul.ReasonOf(err); reason == consul.ReasonUnreadable || reason == consul.ReasonInstancesHidden {
				service.Err, err = err, nil
			}
			mu.Lock()
			defer mu.Unlock()
			services[name] = service
			progress(len(services), len(wanted))
			return err
		})
	}
	if err = group.Wait(); err == nil {
		err = readQueries(ctx, client, watches, only, services)
		readNamedNodes(ctx, client, services)
	}
	return client.Origin(), services, err
}

func readOnce(ctx context.Context, from oneReading, selection Selection, selected, withUnselected bool) (service Service, err error) {
	reply, err := readSurely(ctx, from, from.name, selection.Filter)
	if err != nil {
		return Service{}, err
	}
	if selected {
		service.Instances, service.Oversized = selection.Instances(reply.Value)
	}
	if withUnselected {
		reply, err = from.read(ctx, "")
		service.Unselected = slices.DeleteFunc(reply.Value, func(instance events.Instance) bool {
			_, found := slices.BinarySearchFunc(service.Instances, instance, events.CompareInstances)
			return found
		})
	}
	return service, err
}

// oneReading is a serviceReader with no watches.
type oneReading struct {
	client         *consul.Client
	name, spelling string
}

func (r oneReading) read(ctx context.Context, filter string) (instancesReply, error) {
	for tries := 1; ; tries++ {
		// The client slows down for a rate limit, so that a few more tries get through.
		reply, err := r.client.Instances(ctx, r.spelling, consul.Query{Filter: filter})
		if consul.ReasonOf(err) != consul.ReasonRateLimited || tries == 5 || !sleep(ctx, time.Duration(tries)*100*time.Millisecond) {
			return reply, err
		}
	}
}

func (r oneReading) isStillListed(ctx context.Context) (bool, error) {
	list, err := r.client.Services(ctx, consul.Query{})
	_, listed := list.Value[r.name]
	return listed, err
}
