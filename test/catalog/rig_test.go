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
	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/adapter"
	client "github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// patience is under the time after which each service is read again anyway, which would hide a missed change.
const patience = 60 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a Consul, an adapter's pipeline, and the state that its events add up to.
type rig struct {
	*consul.Agent
	t        *testing.T
	token    *consul.Token
	pipeline *adapter.Pipeline
	relay    *relay

	mu       sync.Mutex
	services map[string]events.Update
	listing  events.Update
}

func newRig(t *testing.T, options consul.Options) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t}
	var err error
	r.Agent, err = consul.Start(t.Context(), t.TempDir(), options)
	r.must(err)
	t.Cleanup(r.Stop)
	if options.ACL {
		r.token, err = r.NewToken(t.Context(), consul.ReadCatalog)
		r.must(err)
	}
	return r
}

// follow starts a pipeline, which runs until stop or the end of the test.
func (r *rig) follow(services sources.ServiceWatch) (stop func()) {
	r.t.Helper()
	spec, secrets := sources.Consul{MaxConnections: maxConnections}, map[string][]byte{}
	target := r.HTTPAddress
	if r.TLS {
		target, secrets["ca"] = r.HTTPSAddress, r.CA.Cert
		spec.TLS = &sources.TLS{CACert: &sources.SecretKey{Key: "ca"}}
	}
	if r.ACL {
		spec.Token, secrets["token"] = &sources.SecretKey{Key: "token"}, []byte(r.token.Secret)
	}
	r.relay = startRelay(r.t, target)
	spec.Address = r.relay.address
	config, err := client.NewConfig(spec, func(_, key string) client.Credential { return client.Credential{Value: secrets[key]} })
	r.must(err)

	r.services, r.listing = map[string]events.Update{}, events.Update{}
	pipeline := adapter.NewPipeline(adapter.Config{
		Consul: config, Source: events.Source("test", "consul"), Send: r.receive,
		Watches: sources.Watches{Consul: spec, Services: services, ResyncPeriod: &metav1.Duration{Duration: time.Second}},
		Keys:    func() (events.Keys, error) { return nil, nil },
	}, 0)
	r.pipeline = pipeline
	ctx, cancel := context.WithCancel(logging.WithLogger(r.t.Context(), zap.NewNop().Sugar()))
	var running sync.WaitGroup
	running.Go(func() { pipeline.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) receive(_ context.Context, e event.Event) error {
	update, err := events.Decode(&e)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil:
		r.t.Errorf("a sink would refuse the event %s: %v", e, err)
	case update.Service == nil:
		r.listing = update
	case update.Sequence > r.services[update.Service.Name].Sequence:
		r.services[update.Service.Name] = update
	}
	return nil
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
	r.t.Helper()
	r.eventually(func() error { return differs(name, want, r.seen()[name]) })
}

func (r *rig) waitNames(want ...string) {
	r.t.Helper()
	r.eventually(func() error {
		return differs("the services", slices.Sorted(slices.Values(want)), slices.Sorted(maps.Keys(r.seen())))
	})
}

// nextListing waits for a listing that is made from now on.
func (r *rig) nextListing() (names []string) {
	r.t.Helper()
	now := events.SequenceAt(time.Now())
	r.eventually(func() error {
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

// waitDoubt waits for a reason of doubt, or for none.
func (r *rig) waitDoubt(reason string) {
	r.t.Helper()
	r.eventually(func() error {
		doubt := r.pipeline.Watcher.Status().Doubt
		if doubt == nil && reason == "" || doubt != nil && client.ReasonOf(doubt) == reason {
			return nil
		}
		return fmt.Errorf("the doubt is %v, want the reason %q", doubt, reason) //nolint:errorlint // It may be nil.
	})
}

func (r *rig) eventually(check func() error) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	r.must(poll.Until(ctx, check))
}

func (r *rig) register(instances ...consul.Instance) {
	r.t.Helper()
	r.must(r.Register(r.t.Context(), instances...))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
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
