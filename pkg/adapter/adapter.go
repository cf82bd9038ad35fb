// Package adapter turns Consul's watches into CloudEvents. It knows nothing of Istio.
//
// Run is the program, which its variables configure. New makes an adapter for use within another program.
package adapter

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/watch"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// podTokenFile is where Kubernetes mounts a pod's own token.
const podTokenFile = "/var/run/secrets/kubernetes.io/serviceaccount/token"

// Config is what an Adapter needs.
type Config struct {
	// Watches says which Consul to watch, and for what. What it leaves out comes from Consul's usual variables,
	// such as CONSUL_HTTP_ADDR.
	Watches sources.Watches
	// Secrets finds an entry of a Secret that Watches names.
	Secrets func(name, key string) Credential
	// BearerTokenFile holds the token to log in with, where Watches has a login. The default is the pod's own.
	BearerTokenFile string
	// Source is the events' source attribute.
	Source string
	// Keys gives the keys to sign with. Without it, events are unsigned.
	Keys func() (events.Keys, error)
	// Send delivers one event. It is called from many goroutines. Read doesn't need it.
	Send func(context.Context, event.Event) error
}

// Credential is a secret value, or a file that holds one and may change. With neither, Consul is read without it.
type Credential struct {
	Value []byte
	File  string
	// Origin tells the user where it comes from, in error messages.
	Origin string
}

// Adapter is a watcher that fills an outbox, and a loop that empties it.
type Adapter struct {
	config  Config
	consul  consul.Config
	watcher *watch.Watcher
	changed chan struct{}

	mu     sync.Mutex
	outbox *outbox.Outbox
	// started means that everything has been read once.
	started bool
}

// New checks the configuration. It doesn't contact Consul.
func New(config Config) (*Adapter, error) {
	config.Watches = config.Watches.WithDefaults()
	if err := config.Watches.Check(); err != nil {
		return nil, err
	}
	if config.Keys == nil {
		config.Keys = func() (events.Keys, error) { return nil, nil }
	}
	consulConfig, err := consul.NewConfig(config.Watches.Consul, func(name, key string) consul.Credential {
		if config.Secrets == nil {
			return consul.Credential{Value: []byte{}, Origin: fmt.Sprintf("the Secret %q", name)}
		}
		return consul.Credential(config.Secrets(name, key))
	}, consul.Credential{File: cmp.Or(config.BearerTokenFile, podTokenFile), Origin: "the ServiceAccount's token to log in with"})
	if err != nil {
		return nil, err
	}
	consulConfig.Redactor = consul.Redactor{Keep: config.Watches.KeepMeta, Tags: config.Watches.Services.Tags}
	return newAdapter(config, consulConfig, 0, watch.Memory{}), nil
}

// newAdapter makes an adapter whose sequences are above the floor.
func newAdapter(config Config, consulConfig consul.Config, floor events.Sequence, inherited watch.Memory) *Adapter {
	a := &Adapter{config: config, consul: consulConfig, changed: make(chan struct{}, 1), outbox: outbox.New(outbox.Config{
		Filter: watch.SelectionHash(config.Watches), Resync: config.Watches.ResyncPeriod.Duration, Floor: floor, Random: rand.Float64,
		Inherited: slices.Collect(maps.Keys(inherited.For(consulConfig.Origin, config.Watches).Services)),
	})}
	a.watcher = watch.New(consulConfig, config.Watches, inherited, handler{a})
	return a
}

// Run watches and sends until the context ends. It logs to the context's logger, and can be called once.
func (a *Adapter) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.logStatus(ctx) })
	work.Go(func() { a.watcher.Run(ctx) })
	a.deliver(ctx)
}

// unlockAndWake ends a change of the outbox, and has deliver look at it.
func (a *Adapter) unlockAndWake() {
	a.mu.Unlock()
	select {
	case a.changed <- struct{}{}:
	default:
	}
}
