package consul

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clock"
)

const (
	// slowAfter is how long an immediate read may take before its address is probed.
	slowAfter = 5 * time.Second
	// probeTimeout is long enough for Consul to say that it has no leader.
	probeTimeout = 8 * time.Second
	// probePeriod is the least time between two searches for an address.
	probePeriod = 3 * time.Second
	// failBackPeriod is how often the addresses before the one in use are tried.
	failBackPeriod = 30 * time.Second
)

// failover chooses the link's address.
//
// After two failed reads or a slow one, the address in use is probed, and after it the others.
// The first that works is used. While that isn't the first address, those before it are tried now and then.
// It never moves to an address whose catalog is older than the one that has been read.
type failover struct {
	config   Config
	link     *link
	errorLog *errorLog
	woken    clock.Signal

	mu sync.Mutex
	// failures counts the immediate reads that have failed since the leader last answered.
	failures int
	slow     bool
	probedAt time.Time
	// listIndex is the last that the leader gave. Another cluster with the same name is likely to be below it.
	listIndex  uint64
	failedOver error
}

func (f *failover) run(ctx context.Context) {
	for ctx.Err() == nil {
		candidates, next := f.takeDue(time.Now())
		if len(candidates) == 0 {
			clock.Await(ctx, f.woken, next)
		} else if err := f.choose(ctx, candidates); err != nil {
			logging.FromContext(ctx).Debugw("No other address of Consul works", zap.Error(err))
		}
	}
}

// takeDue gives the addresses to probe now, or else the time to ask again.
func (f *failover) takeDue(now time.Time) (candidates []*url.URL, next time.Time) {
	all := f.config.Addresses
	at := slices.Index(all, f.link.route().pool.address)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.failures > 1 || f.slow:
		candidates = slices.Concat(all[at:at+1], all[:at], all[at+1:])
		next = f.probedAt.Add(probePeriod)
	case at > 0:
		candidates = all[:at]
		next = f.probedAt.Add(failBackPeriod)
	default:
		return nil, time.Time{}
	}
	if now.Before(next) {
		return nil, next
	}
	f.failures = 0
	f.slow = false
	return candidates, time.Time{}
}

func (f *failover) observe(r request, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case r.After > 0 || statusOf(err) == http.StatusTooManyRequests || ReasonOf(err) == ReasonUnreadable:
	case err != nil:
		f.failures++
		f.woken.Raise()
	case r.ToLeader():
		f.failures = 0
	}
}

// probeIfSlow has the address probed unless the function that it returns is called soon.
func (f *failover) probeIfSlow(r request) (answered func()) {
	if r.After > 0 {
		return func() {}
	}
	timer := time.AfterFunc(slowAfter, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.slow = true
		f.woken.Raise()
	})
	return func() { timer.Stop() }
}

func (f *failover) noteListIndex(index uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listIndex = index
}

func (f *failover) warning() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failedOver
}

// choose moves to the first of the candidates that works. It logs and counts each failure. Where none works, it gives the first.
func (f *failover) choose(ctx context.Context, candidates []*url.URL) (firstErr error) {
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.probedAt = time.Now()
	}()
	for _, address := range candidates {
		err := f.try(ctx, address, firstErr)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			return nil
		}
		err = f.config.advise(address, err)
		f.errorLog.record(ctx, request{path: address.String()}, err)
		if firstErr == nil {
			firstErr = err
		}
	}
	return firstErr
}

// try moves to an address if it works. The cause is why those before it were passed over, if they were.
func (f *failover) try(ctx context.Context, address *url.URL, cause error) error {
	multiplexed, datacenter, err := f.probe(ctx, address)
	if err != nil {
		return err
	}
	moved, err := f.link.moveTo(address, multiplexed, datacenter, cause != nil)
	if !moved {
		return err
	}
	logging.FromContext(ctx).Infow("Reading Consul", "address", address.String(), "http2", multiplexed)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case address == f.config.Addresses[0]:
		f.failedOver = nil
	case cause != nil:
		f.failedOver = Errorf(ReasonFailedOver, "the pod has failed over from Consul's first address: %v", cause)
	}
	f.config.WarningsChanged()
	return nil
}

// probe finds out over a connection of its own whether an address works, and whether it speaks HTTP/2.
func (f *failover) probe(ctx context.Context, address *url.URL) (multiplexed bool, datacenter string, err error) {
	f.mu.Lock()
	listIndex := f.listIndex
	f.mu.Unlock()
	with := f.link.route()
	isNew := with.pool != nil && with.pool.address != address
	with.pool, err = f.link.newPool(address)
	if err != nil {
		return false, "", err
	}
	defer with.pool.close()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if f.config.login != nil {
		with.token = "" // It may have expired while no address worked.
	}

	// This needs no permission, and lists the agent's own datacenter first.
	datacenters, err := exchange[[]string](ctx, with, request{path: "/v1/catalog/datacenters"})
	if err == nil && len(datacenters.Value) == 0 {
		err = errNoLeader
	}
	if err != nil {
		return false, "", err
	}
	if len(f.config.Addresses) > 1 {
		list, err := exchange[struct{}](ctx, with, request{path: listPath})
		if err != nil {
			return false, "", fmt.Errorf("%s: %w", address, err)
		}
		if isNew && list.Index < listIndex {
			return false, "", Errorf(ReasonConsulError, "%s has an older catalog than the pod has already read: check that it is in the same Consul cluster", address)
		}
	}
	return datacenters.http2, datacenters.Value[0], nil
}
