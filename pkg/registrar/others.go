package registrar

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	readsAtOnce = 8
	// A sweep of all services is followed by a rest, which bounds what a busy catalog costs Consul.
	shortestRest   = 250 * time.Millisecond
	restPerService = 20 * time.Millisecond
)

// others knows the claimed services' instances that no registrar has written, among which a pod may have its own.
//
// A watch for each service would use up Consul's connections. So a service is read before one of its pods is first
// registered, and all are read again after a change in the catalog.
type others struct {
	client *consul.Client
	node   string

	mu        sync.Mutex
	instances map[string][]events.Instance
	// readAt keeps a slow read from replacing a later one.
	readAt map[string]time.Time
}

func (o *others) current() map[string][]events.Instance {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.instances)
}

func (o *others) read(ctx context.Context, services sets.Set[string]) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for service := range services {
		group.Go(func() error {
			reply, err := o.client.Instances(ctx, service, consul.Query{Filter: fmt.Sprintf("Node.Node != %q", o.node)})
			if err != nil && consul.ReasonOf(err) != consul.ReasonUnreadable { // No pod registers under a name that no URL can hold.
				return err
			}
			o.set(service, reply)
			return nil
		})
	}
	return group.Wait()
}

func (o *others) set(service string, reply consul.Reply[[]events.Instance]) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if reply.Began.Before(o.readAt[service]) {
		return
	}
	o.readAt[service] = reply.Began
	o.instances[service] = slices.DeleteFunc(reply.Value, func(instance events.Instance) bool {
		_, isRegistered := registered.Parse(instance.ID)
		return isRegistered
	})
}

// sweep reads these services, forgets the rest, and tells how long to wait before the next.
func (o *others) sweep(ctx context.Context, services sets.Set[string]) (rest time.Duration, err error) {
	began := time.Now()
	err = o.read(ctx, services)
	o.mu.Lock()
	defer o.mu.Unlock()
	for service, at := range o.readAt {
		if !services.Has(service) && at.Before(began) {
			delete(o.readAt, service)
			delete(o.instances, service)
		}
	}
	return max(shortestRest, time.Duration(services.Len())*restPerService), err
}
