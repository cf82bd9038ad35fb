package consul

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// answerTimeout is longer than the 7 s for which Consul holds a request while it waits for a leader.
	answerTimeout = 15 * time.Second
	// streamsPerConnection stays under the 250 that Consul allows on HTTP/2.
	streamsPerConnection = 200
)

// Conn is a pool of connections to Consul, under the credentials of one moment.
type Conn struct {
	// Origin names the datacenter, even where the Config doesn't.
	Origin events.Origin

	config      Config
	secret      credentials
	transport   *http.Transport
	hangUp      context.CancelFunc
	client      *api.Client
	multiplexed atomic.Bool
}

// Connect reads the credentials, and finds out whether Consul speaks HTTP/2.
func Connect(ctx context.Context, config Config) (*Conn, error) {
	secret, err := config.readCredentials()
	if err != nil {
		return nil, err
	}
	c := &Conn{Origin: config.Origin, config: config, secret: secret}
	if err := c.open(ctx, config.MaxConnections); err != nil {
		return nil, err
	}
	if c.Multiplexed() {
		// On HTTP/2 this limit only makes dials wait their turn. Without it each waiting request dials,
		// and a thousand watches use up Consul's connections.
		c.Close()
		if err := c.open(ctx, 1); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Conn) open(ctx context.Context, maxConnections int) error {
	tlsConfig, err := c.config.tlsConfig(c.secret)
	if err != nil {
		return err
	}
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	c.hangUp = hangUp
	c.transport = &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialWithin(life),
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 5 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
		MaxConnsPerHost:     maxConnections,
		MaxIdleConnsPerHost: c.config.MaxConnections,
		IdleConnTimeout:     time.Minute,
	}
	c.client, err = api.NewClient(&api.Config{
		Address: c.config.Address.String(), Datacenter: c.config.Origin.Datacenter,
		Namespace: c.Origin.Namespace, Partition: c.Origin.Partition,
		HttpClient: &http.Client{
			Transport: roundTripper{c},
			// Consul redirects a//b to a/b, which is another service.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	if err != nil {
		return err
	}
	// This needs no permission, and lists the agent's own datacenter first.
	datacenters, err := get[[]string](ctx, c, "/v1/catalog/datacenters", Query{})
	if err == nil && len(datacenters.Value) == 0 {
		err = errNoLeader
	}
	if err != nil {
		c.Close()
		return err
	}
	if c.Origin.Datacenter == "" {
		c.Origin.Datacenter = datacenters.Value[0]
	}
	return nil
}

// Close ends every connection.
func (c *Conn) Close() { c.hangUp() }

// Multiplexed reports whether many queries share one connection.
func (c *Conn) Multiplexed() bool { return c.multiplexed.Load() }

// Capacity is how many queries may be open at once.
func (c *Conn) Capacity() int {
	if c.Multiplexed() {
		return c.config.MaxConnections * streamsPerConnection
	}
	return c.config.MaxConnections
}

// HasToken is false where requests are anonymous.
func (c *Conn) HasToken() bool { return c.secret.token != "" }

// Rotated reports whether the credentials have changed since Connect.
func (c *Conn) Rotated() bool {
	secret, err := c.config.readCredentials()
	return err != nil || secret != c.secret
}

type roundTripper struct{ *Conn }

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Header.Del("X-Consul-Token"); r.secret.token != "" {
		request.Header.Set("X-Consul-Token", r.secret.token)
	}
	response, err := cmp.Or[http.RoundTripper](r.config.Transport, r.transport).RoundTrip(request)
	if err == nil && response.ProtoMajor == 2 {
		r.multiplexed.Store(true)
	}
	return response, err
}

// Query says how to read. Its zero value is an immediate read, confirmed by the leader.
type Query struct {
	// After makes the read wait, for up to Wait, until the index passes it. Any server may answer.
	After uint64
	Wait  time.Duration
	// Filter is a Consul filter expression.
	Filter string
	// stale lets any server answer an immediate read.
	stale bool
}

// Reply is a value and the index that it was read at.
type Reply[T any] struct {
	Value T
	Index uint64
}

// get reads a path into a shape of our own, which spares decoding what isn't used.
func get[T any](ctx context.Context, c *Conn, path string, query Query) (Reply[T], error) {
	return call(ctx, c, query, func(options *api.QueryOptions) (value T, meta *api.QueryMeta, err error) {
		meta, err = c.client.Raw().Query(path, &value, options)
		return value, meta, err
	})
}

func call[T any](ctx context.Context, c *Conn, query Query, read func(*api.QueryOptions) (T, *api.QueryMeta, error)) (Reply[T], error) {
	// Consul adds up to a sixteenth to each wait.
	timed, cancel := context.WithTimeout(ctx, query.Wait+query.Wait/16+answerTimeout)
	defer cancel()
	stale := query.stale || query.After > 0
	options := (&api.QueryOptions{
		WaitIndex: query.After, WaitTime: query.Wait, Filter: query.Filter, AllowStale: stale, RequireConsistent: !stale,
	}).WithContext(timed)
	value, meta, err := read(options)
	switch {
	case ctx.Err() != nil:
		return Reply[T]{}, ctx.Err()
	case err != nil:
		return Reply[T]{}, c.explain(err)
	}
	// To wait for an index above 0 would be not to wait at all.
	return Reply[T]{Value: value, Index: max(meta.LastIndex, 1)}, nil
}
