package consul

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"knative.dev/pkg/logging"
)

const (
	// suspectAfter is how long an immediate read may take before its address is probed.
	suspectAfter = 5 * time.Second
	// probeTimeout is long enough for Consul to say that it has no leader.
	probeTimeout = 8 * time.Second
	// probePeriod is the least time between two searches for an address.
	probePeriod = 3 * time.Second
	// failBackPeriod is how often the addresses before the one in use are tried.
	failBackPeriod = 30 * time.Second
)

// addressHealth is what requests have shown of the address in use.
type addressHealth struct {
	// failures counts the immediate reads that have failed since the leader last answered.
	failures int
	slow     bool
	probedAt time.Time
	// listIndex is the last that the leader gave. Another cluster with the same name is likely to be below it.
	listIndex  uint64
	failedOver error
}

func (h *addressHealth) observe(r request, err error) {
	switch status := statusOf(err); {
	case r.After > 0 || status == http.StatusTooManyRequests || ReasonOf(err) == ReasonUnreadable:
	case err != nil:
		h.failures++
	case r.toLeader():
		h.failures = 0
	}
}

// suspectIfSlow has the address probed unless the function that it returns is called soon.
func (c *Client) suspectIfSlow(r request) (answered func() bool) {
	if r.After > 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(suspectAfter, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.health.slow = true
	}).Stop
}

// maintainAddress leaves an address that fails, and returns to an earlier one that works again.
func (c *Client) maintainAddress(ctx context.Context) {
	c.mu.Lock()
	all, at := c.config.Addresses, slices.Index(c.config.Addresses, c.pool.address)
	var candidates []*url.URL
	switch since := time.Since(c.health.probedAt); {
	case (c.health.failures > 1 || c.health.slow) && since > probePeriod:
		candidates = slices.Concat(all[at:at+1], all[:at], all[at+1:])
		c.health.failures, c.health.slow = 0, false
	case since > failBackPeriod:
		candidates = all[:at]
	}
	c.mu.Unlock()
	if len(candidates) > 0 {
		_ = c.chooseAddress(ctx, candidates) // It has logged and counted each failure, and the reads go on showing theirs.
	}
}

// chooseAddress moves to the first of the candidates that works. Where none does, it gives the first one's error.
func (c *Client) chooseAddress(ctx context.Context, candidates []*url.URL) (firstErr error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.health.probedAt = time.Now()
	}()
	for _, address := range candidates {
		multiplexed, datacenter, err := c.probe(ctx, address)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			return c.moveTo(ctx, address, multiplexed, datacenter, firstErr)
		}
		err = c.config.advise(address, err)
		c.errorLog.record(ctx, request{path: address.String()}, err)
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// probe finds out over a connection of its own whether an address works, and whether it speaks HTTP/2.
func (c *Client) probe(ctx context.Context, address *url.URL) (multiplexed bool, datacenter string, err error) {
	c.mu.Lock()
	with, certs, listIndex := credentials{origin: c.origin, token: c.token}, c.certs, c.health.listIndex
	isNew := c.pool != nil && c.pool.address != address
	c.mu.Unlock()
	if with.pool, err = newPool(c.config, address, certs, false); err != nil {
		return false, "", err
	}
	defer with.pool.close()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if c.config.login != nil {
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
	if len(c.config.Addresses) > 1 {
		list, err := exchange[struct{}](ctx, with, request{path: listPath})
		if err != nil {
			return false, "", fmt.Errorf("%s: %w", address, err)
		}
		if isNew && list.Index < listIndex {
			return false, "", Errorf(ReasonConsulError, "%s has an older catalog than the adapter has already read: check that it is in the same Consul cluster", address)
		}
	}
	return datacenters.http2, datacenters.Value[0], nil
}

// moveTo makes an address the one in use. The cause is why those before it were passed over, if they were.
func (c *Client) moveTo(ctx context.Context, address *url.URL, multiplexed bool, datacenter string, cause error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.pool
	if old != nil && old.address == address && old.multiplexed == multiplexed {
		return nil
	}
	next, err := newPool(c.config, address, c.certs, multiplexed)
	if err != nil {
		return err
	}
	c.origin.Datacenter = cmp.Or(c.origin.Datacenter, datacenter)
	c.usePool(next)
	if old != nil && (cause != nil || old.address == address) {
		c.closeDraining() // Its queries may hang.
	}
	logging.FromContext(ctx).Infow("Reading Consul", "address", address.String(), "http2", multiplexed)
	switch {
	case address == c.config.Addresses[0]:
		c.health.failedOver = nil
	case cause != nil:
		c.health.failedOver = Errorf(ReasonFailedOver, "the adapter has failed over from Consul's first address: %v", cause)
	}
	return nil
}
