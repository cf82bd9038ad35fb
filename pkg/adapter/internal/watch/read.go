package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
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
	s := &survey{client: client, watches: watches, selection: newSelection(watches.Services), only: only, services: map[string]Service{}}
	if err := s.readServices(ctx, progress); err != nil {
		return events.Origin{}, nil, err
	}
	if err := s.readQueries(ctx); err != nil {
		return events.Origin{}, nil, err
	}
	s.readNamedNodes(ctx)
	return client.Origin(), s.services, nil
}

// survey is the work of one Read.
type survey struct {
	client    *consul.Client
	watches   sources.Watches
	selection selection
	only      string

	mu       sync.Mutex
	services map[string]Service
}

func (s *survey) wants(name string, selected bool) bool {
	return name == s.only || s.only == "" && selected
}

func (s *survey) readServices(ctx context.Context, progress func(done, total int)) error {
	list, err := s.client.Services(ctx, consul.Query{})
	if err != nil {
		return err
	}
	isSelected := func(name string) bool {
		return *s.watches.Services.Enabled && s.selection.hasService(name, list.Value[name])
	}
	wanted := slices.DeleteFunc(slices.Collect(maps.Keys(list.Value)), func(name string) bool { return !s.wants(name, isSelected(name)) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for _, name := range wanted {
		group.Go(func() error {
			service, err := s.readService(ctx, oneReading{s.client, name, list.Value[name].Spelling}, isSelected(name))
			if reason := consul.ReasonOf(err); reason == consul.ReasonUnreadable || reason == consul.ReasonInstancesHidden {
				service.Err = err
			} else if err != nil {
				return err
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.services[name] = service
			progress(len(s.services), len(wanted))
			return nil
		})
	}
	return group.Wait()
}

func (s *survey) readService(ctx context.Context, from oneReading, selected bool) (service Service, err error) {
	reply, err := readSurely(ctx, from, from.name, s.selection.filter)
	if err != nil {
		return Service{}, err
	}
	if selected {
		service.Instances, service.Oversized = s.selection.keep(reply.Value)
	}
	if s.only != "" {
		reply, err = from.readLeader(ctx, "")
		service.Unselected = slices.DeleteFunc(reply.Value, func(instance events.Instance) bool {
			_, found := slices.BinarySearchFunc(service.Instances, instance, events.CompareInstances)
			return found
		})
	}
	return service, err
}

// readQueries adds the results of the prepared queries to the services.
func (s *survey) readQueries(ctx context.Context) error {
	spec := s.watches.Queries
	if s.only == "" && spec == nil || s.only != "" && (!strings.HasSuffix(s.only, events.QuerySuffix) || s.watches.Consul.Peer != "") {
		return nil
	}
	list, err := s.client.PreparedQueries(ctx)
	if err == nil && spec != nil {
		err = confirmQueriesShow(ctx, s.client, spec.Names, list.Value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", queriesWatch, err)
	}
	all, _ := selectQueries(nil, list.Value) // Only a status has a place for those that are skipped.
	var group errgroup.Group
	group.SetLimit(executionsAtOnce)
	for name, prepared := range all {
		selected := spec != nil && allows(spec.Names, prepared.Name)
		s.mu.Lock()
		other, taken := s.services[name]
		s.mu.Unlock()
		if selected && len(other.Instances) == 0 && len(other.Unselected) > 0 {
			taken = false // The source leaves that service out.
		}
		if taken || !s.wants(name, selected) {
			continue
		}
		group.Go(func() error {
			service := s.readQuery(ctx, prepared, selected)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.services[name] = service
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *survey) readQuery(ctx context.Context, prepared consul.PreparedQuery, selected bool) Service {
	reply, err := executeSurely(ctx, s.client, s.client.Execute, prepared, false)
	instances, oversized := selection{}.keep(flatten(reply.Value))
	query := strings.ToLower(prepared.Name)
	if !selected {
		return Service{Query: query, Unselected: instances, Err: err}
	}
	return Service{Query: query, Instances: instances, Oversized: oversized, Err: err}
}

// readNamedNodes reads the nodes only where some instance names one.
func (s *survey) readNamedNodes(ctx context.Context) {
	origin := s.client.Origin()
	readNodes := sync.OnceValues(func() (nodeAddresses, error) {
		reply, err := s.client.Nodes(ctx, consul.Query{})
		return addressesOf(reply.Value), err
	})
	for name, service := range s.services {
		if !namesAnyNode(service.Instances, origin) {
			continue
		}
		addresses, err := readNodes()
		if err != nil {
			service = Service{Query: service.Query, Err: fmt.Errorf("%s: %w", namedNodesWatch, err)}
		} else {
			service.Instances, _ = addresses.fill(service.Instances, origin)
		}
		s.services[name] = service
	}
}

// oneReading is a serviceReader with no watches.
type oneReading struct {
	client         *consul.Client
	name, spelling string
}

func (r oneReading) readLeader(ctx context.Context, filter string) (instancesReply, error) {
	for tries := 1; ; tries++ {
		// The client slows down for a rate limit, so that a few more tries get through.
		reply, err := r.client.Instances(ctx, r.spelling, consul.Query{Filter: filter})
		if consul.ReasonOf(err) != consul.ReasonRateLimited || tries == 5 {
			return reply, err
		}
		if !clock.Sleep(ctx, time.Duration(tries)*100*time.Millisecond) {
			return reply, err
		}
	}
}

func (r oneReading) isStillListed(ctx context.Context) (bool, error) {
	list, err := r.client.Services(ctx, consul.Query{})
	_, listed := list.Value[r.name]
	return listed, err
}
