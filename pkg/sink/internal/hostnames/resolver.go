// Package hostnames finds out which hostnames are only their machines' own names. An endpoint with an IP address costs
// no full push, and no look-up in each sidecar.
package hostnames

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	// patience is how long an event waits for a name that is new. After that, the verdict follows by itself.
	patience = 500 * time.Millisecond
	// refreshPeriod is about how long a cluster's DNS caches an answer anyway.
	refreshPeriod = 30 * time.Second
	lookUpTimeout = 10 * time.Second
	lookUpsAtOnce = 32
)

// LookUp is net.Resolver's LookupNetIP.
type LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)

// Resolver implements translate.Hostnames. It is safe for concurrent use.
//
// A name is unknown until a look-up has been answered, and then keeps its verdict until another is. So a DNS server
// that fails changes nothing.
type Resolver struct {
	lookUp LookUp
	// life bounds the look-ups, which may outlast the event that began them.
	life  context.Context
	turns *semaphore.Weighted
	// changed is raised when late has a name.
	changed clock.Signal

	mu    sync.Mutex
	names map[translate.MachineName]*entry
	// late holds those whose verdict has changed since a translation asked for it.
	late sets.Set[translate.MachineName]
}

type entry struct {
	// tried is closed when the first look-up has ended, well or not.
	tried   chan struct{}
	addedAt time.Time

	isKnown, isOwn, wasAsked bool
}

// New makes a resolver whose look-ups end with the context.
func New(ctx context.Context, lookUp LookUp) *Resolver {
	return &Resolver{
		lookUp:  lookUp,
		life:    ctx,
		turns:   semaphore.NewWeighted(lookUpsAtOnce),
		changed: clock.NewSignal(),
		names:   map[translate.MachineName]*entry{},
		late:    sets.New[translate.MachineName](),
	}
}

// IsOwn implements translate.Hostnames.
func (r *Resolver) IsOwn(name translate.MachineName) (isOwn, isKnown bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.entry(name)
	e.wasAsked = true
	return e.isOwn, e.isKnown
}

// Learn waits a moment for the names of these instances that are new. Without that, a new machine would turn its hosts
// to DNS resolution and back, for two full pushes.
func (r *Resolver) Learn(instances []events.Instance) {
	var timeout <-chan time.Time
	for _, tried := range r.begin(instances) {
		if timeout == nil {
			timeout = time.After(patience)
		}
		select {
		case <-tried:
		case <-timeout:
			return
		}
	}
}

func (r *Resolver) begin(instances []events.Instance) (pending []chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range instances {
		name, isCandidate := translate.MachineNameOf(&instances[i])
		if !isCandidate {
			continue
		}
		if e := r.entry(name); !e.isKnown && time.Since(e.addedAt) < patience {
			pending = append(pending, e.tried)
		}
	}
	return pending
}

// entry begins the first look-up of a name that is new. The caller holds r.mu.
func (r *Resolver) entry(name translate.MachineName) *entry {
	if r.names[name] == nil {
		e := &entry{tried: make(chan struct{}), addedAt: time.Now()}
		r.names[name] = e
		go func() {
			defer close(e.tried)
			r.resolve(name)
		}()
	}
	return r.names[name]
}

func (r *Resolver) resolve(name translate.MachineName) {
	if err := r.turns.Acquire(r.life, 1); err != nil {
		return // The leader has ended.
	}
	defer r.turns.Release(1)
	ctx, cancel := context.WithTimeout(r.life, lookUpTimeout)
	defer cancel()
	network := "ip4"
	if name.Address.Is6() {
		network = "ip6"
	}
	addresses, err := r.lookUp(ctx, network, name.Hostname)
	if failure, isDNS := errors.AsType[*net.DNSError](err); err != nil && (!isDNS || !failure.IsNotFound) {
		logging.FromContext(ctx).Debugw("A hostname can't be looked up", "hostname", name.Hostname, zap.Error(err))
		return
	}
	isOther := func(address netip.Addr) bool { return address.Unmap() != name.Address }
	r.record(name, len(addresses) > 0 && !slices.ContainsFunc(addresses, isOther))
}

func (r *Resolver) record(name translate.MachineName, isOwn bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.names[name]
	if e == nil {
		return
	}
	if e.wasAsked && (!e.isKnown || e.isOwn != isOwn) {
		r.late.Insert(name)
		r.changed.Raise()
	}
	e.isKnown = true
	e.isOwn = isOwn
}

// Run keeps the verdicts on the names in use up to date, and tells of those that change, until the context ends.
func (r *Resolver) Run(ctx context.Context, inUse func() sets.Set[translate.MachineName], changed func(sets.Set[translate.MachineName])) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() {
		for clock.Sleep(ctx, refreshPeriod) {
			r.refresh(ctx, inUse())
		}
	})
	for clock.Await(ctx, r.changed, time.Time{}) {
		changed(r.takeLate())
	}
}

func (r *Resolver) takeLate() sets.Set[translate.MachineName] {
	r.mu.Lock()
	defer r.mu.Unlock()
	late := r.late
	r.late = sets.New[translate.MachineName]()
	return late
}

// refresh leaves most turns to the names that are new.
func (r *Resolver) refresh(ctx context.Context, inUse sets.Set[translate.MachineName]) {
	r.mu.Lock()
	maps.DeleteFunc(r.names, func(name translate.MachineName, e *entry) bool {
		return !inUse.Has(name) && time.Since(e.addedAt) > refreshPeriod
	})
	r.mu.Unlock()
	names := inUse.UnsortedList()
	workqueue.ParallelizeUntil(ctx, lookUpsAtOnce/8, len(names), func(i int) { r.resolve(names[i]) })
}
