// Package adapter turns Consul's watches into CloudEvents. It knows nothing of Istio.
//
// Run is the program, which its variables configure. New makes an adapter for use within another program.
package adapter

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/delivery"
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
	// Destination is what messages call the place that Send delivers to.
	Destination string
}

// Credential is a secret value, or a file that holds one and may change. With neither, Consul is read without it.
type Credential struct {
	Value []byte
	File  string
	// Origin tells the user where it comes from, in error messages.
	Origin string
}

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

// Adapter is a watcher that tells what Consul has, and a sender that makes events of that.
type Adapter struct {
	config  Config
	consul  consul.Config
	watcher *watch.Watcher
	sender  *sender
	// changed is raised when a snapshot may differ from the last.
	changed broadcast.Signal
	// started means that everything has been read once.
	started atomic.Bool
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
	secrets := func(name, key string) consul.Credential {
		if config.Secrets == nil {
			return consul.Credential{Value: []byte{}, Origin: fmt.Sprintf("the Secret %q", name)}
		}
		return consul.Credential(config.Secrets(name, key))
	}
	bearerToken := consul.BearerToken(cmp.Or(config.BearerTokenFile, podTokenFile))
	consulConfig, err := consul.NewConfig(config.Watches.Consul, secrets, bearerToken)
	if err != nil {
		return nil, err
	}
	consulConfig.Errors = consulErrorsMetric
	consulConfig.Redactor = consul.Redactor{Keep: config.Watches.KeepMeta, Tags: config.Watches.Services.Tags}
	return newAdapter(config, consulConfig, watch.Memory{}), nil
}

func newAdapter(config Config, consulConfig consul.Config, last watch.Memory) *Adapter {
	a := &Adapter{config: config, consul: consulConfig}
	box := outbox.New(outbox.Config{
		Filter:    watch.SelectionHash(config.Watches),
		Resync:    config.Watches.ResyncPeriod.Duration,
		Inherited: slices.Collect(maps.Keys(last.For(consulConfig.Origin, config.Watches).Services)),
		Random:    rand.Float64,
	})
	a.sender = &sender{config: config, outbox: box, woken: clock.NewSignal(), changed: a.changed.Notify}
	a.watcher = watch.New(watch.Config{Consul: consulConfig, Watches: config.Watches, Last: last, Handler: a.sender, StatusChanged: a.changed.Notify})
	return a
}

// Run watches and sends until the context ends. It logs to the context's logger, and can be called once.
func (a *Adapter) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { a.watcher.Run(ctx) })
	a.lead(ctx)
}

// Status tells what the adapter sees. It is safe to call during Run.
func (a *Adapter) Status() Status { return statusOf(a.snapshot()) }

// Statuses gives the status whenever it may have changed, but only after a pause each time, until the context ends.
func (a *Adapter) Statuses(ctx context.Context, pause time.Duration) iter.Seq[Status] {
	return func(yield func(Status) bool) {
		for s := range a.snapshots(ctx, pause) {
			if !yield(statusOf(s)) {
				return
			}
		}
	}
}

func statusOf(s snapshot) Status {
	return Status{
		Address:    s.Address,
		Datacenter: s.Datacenter,
		Starting:   s.Starting,
		Err:        s.Err,
		Warnings:   s.Warnings,
		Problems:   slices.Concat(s.Problems, s.undeliverable()),
	}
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

// Datacenters lists the federated datacenters: first the one that the adapter watches, and then the others by name.
func (a *Adapter) Datacenters(ctx context.Context) ([]string, error) {
	client := consul.NewClient(a.consul)
	defer client.Close(ctx)
	if err := client.Connect(ctx); err != nil {
		return nil, err
	}
	all, err := client.Datacenters(ctx)
	if err != nil {
		return nil, err
	}
	own := client.Origin().Datacenter
	slices.Sort(all)
	return append([]string{own}, slices.DeleteFunc(all, func(name string) bool { return strings.EqualFold(name, own) })...), nil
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

// lead does what a standby doesn't, until the context ends: it sends, and logs the faults.
func (a *Adapter) lead(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() {
		var log faultLog
		for s := range a.snapshots(ctx, logPause) {
			log.update(ctx, s)
		}
	})
	a.sender.run(ctx)
}

// snapshots gives one whenever something may have changed, until the context ends. Each waits for a pause first, so that
// a burst of changes costs one snapshot, and a fault that ends at once shows in none.
func (a *Adapter) snapshots(ctx context.Context, pause time.Duration) iter.Seq[snapshot] {
	return func(yield func(snapshot) bool) {
		for clock.Sleep(ctx, pause) {
			changed := a.changed.Next()
			s := a.snapshot()
			if !yield(s) {
				return
			}
			clock.Await(ctx, changed, clock.Earliest(s.Until, s.failures.Until))
		}
	}
}

func (a *Adapter) snapshot() snapshot {
	s := snapshot{Status: a.watcher.Status(), destination: cmp.Or(a.config.Destination, delivery.UnnamedDestination)}
	s.stats, s.failures = a.sender.status()
	if !s.Starting && s.stats.Unread == 0 {
		a.started.Store(true)
	}
	s.started = a.started.Load()
	return s
}

func (a *Adapter) report() lease.Report {
	_, keysErr := a.config.Keys()
	return a.snapshot().report(keysErr)
}
