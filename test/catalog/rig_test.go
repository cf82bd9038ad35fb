// Package catalog tests how the adapter follows the services of a real Consul, with no cluster.
package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// maxConnections is the least that a source may be given.
const maxConnections = 40

// rig keeps the state that an adapter's events add up to.
type rig struct {
	*adapterrig.Rig
	relay *relay

	mu       sync.Mutex
	services map[string]events.Update
	listing  events.Update
	// shrunk holds the services that an event has taken an instance from, if only for a moment.
	shrunk sets.Set[string]
}

func newRig(t *testing.T, options consul.Options) *rig {
	t.Helper()
	return &rig{Rig: adapterrig.New(t, options, consul.ReadCatalog), shrunk: sets.New[string]()}
}

// follow starts an adapter that reaches Consul through a new relay, and forgets what an earlier one sent.
func (r *rig) follow(services sources.ServiceWatch) {
	r.T.Helper()
	target := r.HTTPAddress
	if r.TLS {
		target = r.HTTPSAddress
	}
	r.relay = startRelay(r.T, target)
	r.services, r.listing = map[string]events.Update{}, events.Update{}
	r.StartAdapter(sources.Watches{
		Consul:       sources.Consul{Address: r.relay.address, MaxConnections: maxConnections},
		Services:     services,
		ResyncPeriod: &metav1.Duration{Duration: time.Second},
	}, r.receive)
}

func (r *rig) receive(_ context.Context, e event.Event) error {
	update, err := events.Decode(&e)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil:
		r.T.Errorf("a sink would refuse the event %s: %v", e, err)
	case update.Service == nil:
		r.listing = update
	case update.Sequence > r.services[update.Service.Name].Sequence:
		if before := r.services[update.Service.Name].Service; before != nil && len(update.Service.Instances) < len(before.Instances) {
			r.shrunk.Insert(update.Service.Name)
		}
		r.services[update.Service.Name] = update
	}
	return nil
}

func (r *rig) shrunkServices() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return sets.List(r.shrunk)
}

// seen gives each service's instances as "address on node-address: health".
func (r *rig) seen() map[string][]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := map[string][]string{}
	for name, update := range r.services {
		for _, i := range update.Service.Instances {
			all[name] = append(all[name], fmt.Sprintf("%s on %s: %s", i.Address, i.Node.Address, i.Health))
		}
	}
	delete(all, "consul")
	return all
}

func (r *rig) waitService(name string, want ...string) {
	r.T.Helper()
	r.Eventually(func() error { return differs(name, want, r.seen()[name]) })
}

func (r *rig) waitNames(want ...string) {
	r.T.Helper()
	r.Eventually(func() error {
		return differs("the services", slices.Sorted(slices.Values(want)), slices.Sorted(maps.Keys(r.seen())))
	})
}

// nextListing waits for a listing that is made from now on.
func (r *rig) nextListing() (names []string) {
	r.T.Helper()
	now := events.SequenceAt(time.Now())
	r.Eventually(func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.listing.Sequence < now {
			return fmt.Errorf("no listing since %s", now.Time())
		}
		names = r.listing.Listing.Services
		return nil
	})
	return names
}

func (r *rig) waitDoubtReason(reason string) {
	r.T.Helper()
	r.WaitStatus("doubt for the reason "+reason, func(s adapter.Status) bool { return s.Err != nil && adapter.ReasonOf(s.Err) == reason })
}

func (r *rig) register(instances ...consul.Instance) {
	r.T.Helper()
	r.Must(r.Register(r.T.Context(), instances...))
}

func differs(what string, want, got []string) error {
	if !slices.Equal(want, got) {
		return fmt.Errorf("%s (-want +got): %s", what, cmp.Diff(want, got))
	}
	return nil
}

func instance(service string, n int, tags ...string) consul.Instance {
	return consul.Instance{Service: service, Address: fmt.Sprintf("192.0.2.%d", n), Port: 8080, Tags: tags}
}

// passing is how seen shows an instance that is as it was registered.
func passing(i consul.Instance) string { return i.Address + " on " + i.Address + ": passing" }
