package xds

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Condition looks at the view after each response. It must be quick, and must not call the Client.
type Condition func(*View) bool

// HasEndpoints holds when a host is known, and its endpoints are exactly these address:port pairs.
func HasEndpoints(host string, want ...string) Condition {
	want = slices.Sorted(slices.Values(want))
	return func(v *View) bool { return v.HasHost(host) && slices.Equal(v.Addresses(host), want) }
}

// LacksHost holds when a host has no cluster at all.
func LacksHost(host string) Condition {
	return func(v *View) bool { return !v.HasHost(host) }
}

// Expectation is a Condition that is being watched for.
type Expectation struct {
	client    *Client
	condition Condition
	met       chan time.Time
}

// Expect starts to watch for a condition. Call it before making a change, to time that exactly.
func (c *Client) Expect(condition Condition) *Expectation {
	e := &Expectation{client: c, condition: condition, met: make(chan time.Time, 1)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expected[e] = true
	c.check(e)
	return e
}

func (c *Client) check(e *Expectation) {
	if e.condition(&c.view) {
		e.met <- c.view.Updated
		delete(c.expected, e)
	}
}

// Wait returns the time at which the response that met the condition arrived. Call it once.
func (e *Expectation) Wait(ctx context.Context) (time.Time, error) {
	var err error
	select {
	case arrived := <-e.met:
		return arrived, nil
	case <-e.client.failed:
		err = e.client.Err()
	case <-ctx.Done():
		err = ctx.Err()
	}
	if !e.Cancel() {
		return <-e.met, nil
	}
	return time.Time{}, err
}

// Cancel stops watching, and reports whether the condition had never held.
func (e *Expectation) Cancel() bool {
	e.client.mu.Lock()
	defer e.client.mu.Unlock()
	pending := e.client.expected[e]
	delete(e.client.expected, e)
	return pending
}

// WaitUntil waits for a condition, and returns the time of the response after which it first held.
func (c *Client) WaitUntil(ctx context.Context, condition Condition) (time.Time, error) {
	return c.Expect(condition).Wait(ctx)
}

// Err tells why the stream has ended, after which the view never changes. It is nil until then.
func (c *Client) Err() error {
	select {
	case <-c.failed:
		return fmt.Errorf("the ADS stream ended: %w", c.err)
	default:
		return nil
	}
}

// View returns a copy of what the sidecar knows now.
func (c *Client) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view.clone()
}
