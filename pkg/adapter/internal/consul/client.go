package consul

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// LongestWait bounds Query.Wait.
const LongestWait = 150 * time.Second

// Client reads one datacenter. It outlasts every fault: it follows rotated credentials, renews its login,
// slows down when Consul says so, and fails over to another address.
type Client struct {
	config   Config
	throttle throttle
	errorLog errorLog

	mu sync.Mutex
	// origin keeps the datacenter that answered first, so that no failover can lead to another.
	origin events.Origin
	// pool is nil until Connect has succeeded. Those that it replaced drain until their last query has ended.
	pool     *pool
	draining map[*pool]time.Time
	certs    certificates
	token    string
	// credentialsErr fails every request, since one without the credentials would see an empty catalog.
	credentialsErr error
	login          loginState
	health         addressHealth
	// unavailableSince is when the list first got 503, if no immediate read has succeeded since.
	unavailableSince time.Time
	// lastListed is some service that the token could read.
	lastListed string
}

// NewClient makes a client. It doesn't contact Consul.
func NewClient(config Config) *Client {
	return &Client{config: config, origin: config.Origin, draining: map[*pool]time.Time{}, throttle: throttle{turn: semaphore.NewWeighted(1)}}
}

// Connect finds an address that answers, and logs in if the configuration says so. It can be tried again.
func (c *Client) Connect(ctx context.Context) error {
	errorsMetric.Add(ctx, 0, ReasonConsulError) // A counter that first shows at 1 has no increase to alert on.
	c.refreshCredentials()
	if err := locked(c, func() error { return c.credentialsErr }); err != nil {
		return err
	}
	if err := c.chooseAddress(ctx, c.config.Addresses); err != nil || c.config.login == nil {
		return err
	}
	return c.logIn(ctx)
}

// Maintain looks after the credentials and the address until the context ends. It follows Connect.
func (c *Client) Maintain(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	for _, chore := range []func(context.Context){c.maintainPools, c.maintainLogin, c.maintainAddress} {
		work.Go(func() {
			for tick := time.Tick(time.Second); ; {
				select {
				case <-ctx.Done():
					return
				case <-tick:
					chore(ctx)
				}
			}
		})
	}
}

func (c *Client) maintainPools(context.Context) {
	c.refreshCredentials()
	c.mu.Lock()
	defer c.mu.Unlock()
	for p, since := range c.draining {
		if p.closeIdle(); time.Since(since) > timeoutFor(LongestWait) {
			p.close()
			delete(c.draining, p)
		}
	}
}

// usePool sends new requests through a pool, and lets the old one drain. The caller holds c.mu.
func (c *Client) usePool(p *pool) {
	if c.pool != nil {
		c.draining[c.pool] = time.Now()
	}
	c.pool = p
}

// closeDraining ends the queries of all old pools. The caller holds c.mu.
func (c *Client) closeDraining() {
	for p := range c.draining {
		p.close()
	}
	clear(c.draining)
}

// Interrupt ends every open query with ErrInterrupted.
func (c *Client) Interrupt() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh, err := newPool(c.config, c.pool.address, c.certs, c.pool.multiplexed)
	if err == nil {
		c.usePool(fresh)
		c.closeDraining()
	}
	return err
}

// Close logs out, and ends every connection. It works with a context that has ended.
func (c *Client) Close(ctx context.Context) {
	if c.config.login != nil {
		c.logOut(ctx, locked(c, func() string { return c.token }))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closeDraining(); c.pool != nil {
		c.pool.close()
	}
}

// Origin names the datacenter once Connect has succeeded, even where the Config doesn't.
func (c *Client) Origin() events.Origin { return locked(c, func() events.Origin { return c.origin }) }

// Address is the one in use, or the first to try.
func (c *Client) Address() string {
	return locked(c, func() string { return cmp.Or(c.pool, &pool{address: c.config.Addresses[0]}).address.String() })
}

// Multiplexed reports whether many queries share one connection. It follows Connect.
func (c *Client) Multiplexed() bool { return locked(c, func() bool { return c.pool.multiplexed }) }

// Capacity is how many queries may be open at once. It follows Connect.
func (c *Client) Capacity() int {
	if c.Multiplexed() {
		return c.config.MaxConnections * streamsPerConnection
	}
	return c.config.MaxConnections
}

// HasToken is false where requests are anonymous.
func (c *Client) HasToken() bool { return locked(c, func() bool { return c.token != "" }) }

// Warnings tells why the client works in a slower or less safe way than usual.
func (c *Client) Warnings() (warnings []error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, warning := range []error{c.throttle.warning(time.Now()), c.health.failedOver, c.login.err} {
		if warning != nil {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// IsPacedOut reports whether an error is one of a rate limit that slowing down is about to meet.
func (c *Client) IsPacedOut(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Reason == ReasonRateLimited && c.throttle.isHelping(time.Now())
}

func locked[T any](c *Client, read func() T) T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return read()
}
